"""Shrinks a selection until its result is within a cap."""

from collections.abc import Callable
from typing import TypeVar

from sid._spans import Span

_T = TypeVar("_T")
Selection = list[list[Span]]

# Below this many words for each, hits say too little to be worth their markup.
_LEAST_WORDS_EACH = 25


def shrink(
    hits: int,
    most_words: int,
    select: Callable[[int, int], Selection],
    fits: Callable[[Selection], bool],
) -> Selection:
    """The fullest selection that fits, which leaves out the last hits if it must.

    `select(count, words)` spends that many words on the first `count` hits.
    """
    count, least = largest(1, hits, lambda n: select(n, n * _LEAST_WORDS_EACH), fits) or (1, [])
    fewest_words = count * _LEAST_WORDS_EACH + 1 if least else 1
    fullest = largest(fewest_words, most_words, lambda words: select(count, words), fits)
    return fullest[1] if fullest else least


def largest(
    low: int, high: int, make: Callable[[int], _T], fits: Callable[[_T], bool]
) -> tuple[int, _T] | None:
    """A size near the largest whose product fits, and that product. It has been checked."""
    best = None
    # Closing the last few percent would take half of the tries.
    while low <= high and (best is None or high - low >= low // 32):
        size = (low + high + 1) // 2
        if fits(made := make(size)):
            best, low = (size, made), size + 1
        else:
            high = size - 1
    return best
