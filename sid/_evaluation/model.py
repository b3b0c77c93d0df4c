"""The rows of an evaluation."""

from dataclasses import dataclass, field

from sid._evaluation.settings import Setting


@dataclass(frozen=True)
class Miss:
    """A question whose hits had the answer, and the text that a setting sent without it."""

    setting: str
    # The question's place among those that were given.
    index: int
    query: str
    # Each piece that is not displayed whole, as a hit has it.
    lost: list[str]
    kept: float
    view: str = field(repr=False)


@dataclass(frozen=True)
class NotRetrieved:
    """An answer, or one piece of it, that none of its question's hits has."""

    index: int
    query: str
    alternatives: list[str]


@dataclass(frozen=True)
class Score:
    """One setting's figures."""

    name: str
    setting: Setting = field(repr=False)
    # The share of the retrieved answers, or `None` if there are none.
    kept: float | None
    # The mean for a search.
    tokens: float
    # Than the plain hits, or `None` if nothing was sent.
    times_fewer: float | None
    # The median for a search, without the retriever's own time.
    milliseconds: float
    misses: list[Miss] = field(repr=False)
