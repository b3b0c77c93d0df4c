"""The Rust engine. Spans are half-open, in code points. Callers check arguments first."""

from collections.abc import Sequence
from typing import final

__all__ = [
    "Index",
    "LoneSurrogate",
    "best_passages",
    "best_window",
    "candidates",
    "features",
    "languages",
    "outline",
    "points_somewhere",
    "snippets",
]

# Ceiling, patience and enough: see `sid._selection.spending`.
_Spending = tuple[float, float, float]

class LoneSurrogate(ValueError): ...

def languages() -> list[str]: ...
def best_window(query: str, text: str, size: int, stride: int, language: str) -> tuple[int, int]:
    """The run of `size` words that scores highest."""

def snippets(query: str, texts: Sequence[str], size: int, language: str) -> list[tuple[int, int]]:
    """For each text, its best window, cut down if it has over 80 characters for each word."""

def best_passages(
    query: str,
    texts: Sequence[str],
    language: str | None,
    usual: _Spending,
    if_aimless: _Spending,
    pins: Sequence[Sequence[tuple[int, int]]],
    similarities: Sequence[float],
    weights: Sequence[float] | None = None,
) -> list[list[tuple[int, int]]]:
    """For each ranked text, the passages to show.

    `pins` are ordered and apart. `similarities` is empty, or has a number for each of `candidates`.
    """

def candidates(texts: Sequence[str], ceiling: float) -> list[list[tuple[int, int]]]:
    """For each text, the ranges that `best_passages` scores under this ceiling."""

def features(
    query: str, texts: Sequence[str], ceiling: float, similarities: Sequence[float]
) -> list[list[float]]:
    """What the weights are fitted to: a row for each of `candidates`."""

def outline(text: str) -> list[tuple[int, str, int, int]]:
    """Each section's level, title, start and end."""

def points_somewhere(query: str, text: str, language: str | None) -> bool: ...

@final
class Index:
    """The analysis of one text, which answers queries without reading it again."""

    def __new__(cls, text: str, language: str) -> Index: ...
    def snippet(self, query: str, size: int) -> tuple[int, int] | None:
        """What `snippets` gives, or None where the window would have to be cut down."""

    @property
    def nbytes(self) -> int: ...
