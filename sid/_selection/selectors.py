"""Selectors: which parts of a search's hits the model is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, runtime_checkable

from sid import _engine
from sid._checks import (
    check_language,
    check_list,
    check_query,
    check_size,
    check_text,
)
from sid._sdk.windows import SNIPPET_SIZE_DEFAULT
from sid._spans import Span, merged

ONE_SHOT_BUDGET = 1000
AGENT_BUDGET = 480


@runtime_checkable
class Selector(Protocol):
    def select(
        self, query: str, texts: Sequence[str], *, language: str | None = "english"
    ) -> list[list[Span]]:
        """For each text, best first, the ranges of it to show."""


@dataclass(frozen=True)
class Passages:
    """The best whole sentences, within one budget of words for all the hits."""

    budget: int | None = None
    embed: Any = field(default=None, kw_only=True)
    _is_for_agent: bool = field(default=False, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if self.budget is not None:
            object.__setattr__(self, "budget", check_size("budget", self.budget))

    def for_agent(self) -> "Passages":
        return replace(self, _is_for_agent=True) if self.budget is None else self

    def select(
        self,
        query: str,
        texts: Sequence[str],
        *,
        language: str | None = None,
        pins: Sequence[Sequence[Span]] | None = None,
    ) -> list[list[Span]]:
        budget = self.budget or (AGENT_BUDGET if self._is_for_agent else ONE_SHOT_BUDGET)
        texts = _checked(query, texts, language)
        chosen = _engine.best_passages(query, texts, budget, language or "english")
        if pins is None:
            return chosen
        return [merged([*own, *pinned]) for own, pinned in zip(chosen, pins, strict=True)]

    async def aselect(
        self,
        query: str,
        texts: Sequence[str],
        *,
        language: str | None = None,
        pins: Sequence[Sequence[Span]] | None = None,
    ) -> list[list[Span]]:
        return self.select(query, texts, language=language, pins=pins)


@dataclass(frozen=True)
class Windows:
    """The window of `apply_snippet`, one for each hit: for models that were trained on it."""

    size: int = SNIPPET_SIZE_DEFAULT

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", check_size("size", self.size))

    def select(
        self, query: str, texts: Sequence[str], *, language: str | None = "english"
    ) -> list[list[Span]]:
        texts = _checked(query, texts, language)
        spans = _engine.snippets(query, texts, self.size, language or "english")
        return [[(start, end)] if end else [] for start, end in spans]


@dataclass(frozen=True)
class WholeText:
    """Everything: nothing is lost, and only masking saves tokens."""

    def select(
        self, query: str, texts: Sequence[str], *, language: str | None = "english"
    ) -> list[list[Span]]:
        return [[(0, len(text))] if text else [] for text in _checked(query, texts, language)]


def _checked(query: str, texts: Sequence[str], language: str | None) -> list[str]:
    check_query(query)
    if language is not None:
        check_language(language)
    return list(map(check_text, check_list("texts", texts)))
