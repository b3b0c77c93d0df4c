"""The Rust engine. Spans are half-open, in code points. Callers check arguments first."""

from collections.abc import Sequence
from typing import final

__all__ = ["Index", "LoneSurrogate", "best_passages", "best_window", "languages", "snippets"]

class LoneSurrogate(ValueError): ...

def languages() -> list[str]: ...
def best_window(query: str, text: str, size: int, stride: int, language: str) -> tuple[int, int]:
    """The run of `size` words that scores highest."""

def snippets(query: str, texts: Sequence[str], size: int, language: str) -> list[tuple[int, int]]:
    """For each text, its best window, cut down if it has over 80 characters for each word."""

def best_passages(
    query: str, texts: Sequence[str], budget: int, language: str
) -> list[list[tuple[int, int]]]:
    """For each ranked text, its share of the `budget` best words, as whole sentences."""

@final
class Index:
    """The analysis of one text, which answers queries without reading it again."""

    def __new__(cls, text: str, language: str) -> Index: ...
    def snippet(self, query: str, size: int) -> tuple[int, int] | None:
        """What `snippets` gives, or None where the window would have to be cut down."""

    @property
    def nbytes(self) -> int: ...
