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
from sid._selection.embedding import Embedder
from sid._selection.pins import Pins, checked_pins, with_edges
from sid._selection.spending import limits
from sid._spans import Span


@runtime_checkable
class Selector(Protocol):
    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        """For each text, best first, the ranges of it to show."""


@dataclass(frozen=True)
class Passages:
    """The sentences, rows and records that best answer a query, each with what governs it.

    Args:
        budget: The most words to show for all the hits. Without one, a sharp match is cut hard,
            a vague one little, and a query that points nowhere cuts nothing up to 12,000 words.
        embed: A function from a list of texts to their vectors, a LangChain `Embeddings` or a
            LlamaIndex `BaseEmbedding`. With it, meaning counts as well as words.
    """

    budget: int | None = None
    embed: Any = field(default=None, kw_only=True, hash=False)
    # These are arguments so that `dataclasses.replace` keeps them.
    _is_for_agent: bool = field(default=False, kw_only=True, repr=False)
    _embedder: Embedder | None = field(default=None, kw_only=True, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.budget is not None:
            object.__setattr__(self, "budget", check_size("budget", self.budget))
        if self.embed is not (self._embedder.model if self._embedder else None):
            embedder = None if self.embed is None else Embedder(self.embed)
            object.__setattr__(self, "_embedder", embedder)

    def for_agent(self) -> "Passages":
        """The default for a model that can read on, which cuts more. A budget is left as it is."""
        return replace(self, _is_for_agent=True) if self.budget is None else self

    def select(
        self,
        query: str,
        texts: Sequence[str],
        *,
        language: str | None = None,
        pins: Pins | None = None,
    ) -> list[list[Span]]:
        """For each text, the ranges of it to show, in reading order.

        Args:
            query: What was asked.
            texts: The hits, best first.
            language: The language of all the texts. By default each one's is detected.
            pins: For each text, ranges that are known to match. They get the budget first.
        """
        texts = checked_texts(query, texts, language)
        pins, near = checked_pins(pins, texts), []
        if self._embedder:
            near = self._embedder.similarities(query, self._candidates(texts))
        return self._best(query, texts, language, pins, near)

    async def aselect(
        self,
        query: str,
        texts: Sequence[str],
        *,
        language: str | None = None,
        pins: Pins | None = None,
    ) -> list[list[Span]]:
        """The same as `select`, with the same arguments, but it awaits `embed`."""
        texts = checked_texts(query, texts, language)
        pins, near = checked_pins(pins, texts), []
        if self._embedder:
            near = await self._embedder.asimilarities(query, self._candidates(texts))
        return self._best(query, texts, language, pins, near)

    def _candidates(self, texts: list[str]) -> list[str]:
        usual, _ = limits(self.budget, self._is_for_agent)
        found = zip(texts, _engine.candidates(texts, usual.ceiling), strict=True)
        return [text[start:end] for text, spans in found for start, end in spans]

    def _best(
        self, query: str, texts: list[str], language: str | None, pins: Pins, near: list[float]
    ) -> list[list[Span]]:
        usual, if_aimless = limits(self.budget, self._is_for_agent)
        chosen = _engine.best_passages(query, texts, language, usual, if_aimless, pins, near)
        return list(map(with_edges, chosen, pins, texts)) if pins else chosen


@dataclass(frozen=True)
class Windows:
    """The window of `apply_snippet`, one for each hit: for models that were trained on it."""

    size: int = SNIPPET_SIZE_DEFAULT

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", check_size("size", self.size))

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        texts = checked_texts(query, texts, language)
        spans = _engine.snippets(query, texts, self.size, language)
        return [[(start, end)] if end else [] for start, end in spans]


@dataclass(frozen=True)
class WholeText:
    """Everything: nothing is lost, and only masking saves tokens."""

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        return [[(0, len(text))] if text else [] for text in checked_texts(query, texts, language)]


def checked_texts(query: str, texts: Sequence[str], language: str | None) -> list[str]:
    check_query(query)
    if language is not None:
        check_language(language)
    return list(map(check_text, check_list("texts", texts)))
