"""How many words `Passages` shows."""

import functools
from typing import NamedTuple


class Spending(NamedTuple):
    """The likeliest words are shown first, until the rest are unlikely and enough is shown."""

    # The most words for all the hits.
    ceiling: float
    # A passage is unlikely if, at its rate, all the evidence would take more words than this.
    patience: float
    # The share of the expected evidence that is enough. At 1, nothing is cut below the ceiling.
    enough: float


# In a chain, what is cut is lost.
CHAIN = Spending(ceiling=12_000, patience=13_300, enough=0.93)
# An agent can read on.
AGENT = Spending(ceiling=1000, patience=4300, enough=0.5)


@functools.lru_cache(maxsize=64)
def limits(budget: int | None, is_for_agent: bool) -> tuple[Spending, Spending]:
    """For a query that points somewhere, and for one that does not."""
    usual = AGENT if is_for_agent else CHAIN
    ceiling = budget or usual.ceiling
    usual = Spending(ceiling, usual.patience, usual.enough)
    return usual, usual if is_for_agent else Spending(ceiling, usual.patience, 1)
