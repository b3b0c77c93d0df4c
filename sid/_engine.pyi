"""The Rust engine. Spans are half-open, in code points. Callers check arguments first."""

from collections.abc import Sequence
from typing import final

__all__ = [
    "Index",
    "LoneSurrogate",
    "best_passages",
    "best_window",
    "best_windows",
    "languages",
    "narrow",
]

class LoneSurrogate(ValueError): ...

def languages() -> list[str]: ...
def best_window(query: str, text: str, size: int, stride: int, language: str) -> tuple[int, int]:
    """The run of `size` words that scores highest."""

def best_windows(
    query: str, texts: Sequence[str], size: int, stride: int, language: str
) -> list[tuple[int, int]]:
    """The same for each text."""

def narrow(query: str, text: str, limit: int, language: str) -> tuple[int, int]:
    """The `limit` characters around the best match."""

def best_passages(
    query: str, texts: Sequence[str], budget: int, language: str
) -> list[list[tuple[int, int]]]:
    """For each ranked text, its share of the `budget` best words, as whole sentences."""

@final
class Index:
    """The analysis of one text, which answers queries without reading it again."""

    def __new__(cls, text: str, language: str) -> Index: ...
    def best_window(self, query: str, size: int, stride: int) -> tuple[int, int]: ...
    @property
    def nbytes(self) -> int: ...
