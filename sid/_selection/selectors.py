"""Selectors: which parts of a search's hits the model is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from sid import _engine
from sid._checks import (
    check_language,
    check_list,
    check_query,
    check_size,
    check_text,
)
from sid._sdk.windows import SNIPPET_SIZE_DEFAULT
from sid._spans import Span

ONE_SHOT_BUDGET = 1000
AGENT_BUDGET = 480


@runtime_checkable
class Selector(Protocol):
    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        """For each text, best first, the ranges of it to show."""


@dataclass(frozen=True)
class Passages:
    """The best whole sentences, within one budget of words for all the hits."""

    budget: int = ONE_SHOT_BUDGET

    def __post_init__(self) -> None:
        object.__setattr__(self, "budget", check_size("budget", self.budget))

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        return _engine.best_passages(query, _checked(query, texts, language), self.budget, language)


@dataclass(frozen=True)
class Windows:
    """The window of `apply_snippet`, one for each hit: for models that were trained on it."""

    size: int = SNIPPET_SIZE_DEFAULT

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", check_size("size", self.size))

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        spans = _engine.snippets(query, _checked(query, texts, language), self.size, language)
        return [[(start, end)] if end else [] for start, end in spans]


@dataclass(frozen=True)
class WholeText:
    """Everything: nothing is lost, and only masking saves tokens."""

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        return [[(0, len(text))] if text else [] for text in _checked(query, texts, language)]


def _checked(query: str, texts: Sequence[str], language: str) -> list[str]:
    check_query(query)
    check_language(language)
    return list(map(check_text, check_list("texts", texts)))
