"""Shrinks a selection until its result is within a cap."""

from collections.abc import Callable
from typing import TypeVar

from sid._spans import Span

_T = TypeVar("_T")
Selection = list[list[Span]]

# Below this many words for each, hits say too little to be worth their markup.
_LEAST_WORDS_EACH = 25
# A hit's words and markup take about this many tokens then.
_LEAST_TOKENS_EACH = 60
_FULL_ENOUGH = 0.93
_ENOUGH_TRIES = 5


def shrink(
    hits: int,
    cap: int,
    select: Callable[[int, int], Selection],
    fullness: Callable[[Selection], float],
) -> Selection:
    """A selection that nearly fills the cap, and leaves out the last hits if it must.

    Args:
        hits: How many there are.
        cap: In tokens.
        select: `select(count, words)` spends that many words on the first `count` hits.
        fullness: The share of the cap that a selection's result takes.
    """
    most_hits = fill(
        1, hits, cap // _LEAST_TOKENS_EACH, lambda n: select(n, n * _LEAST_WORDS_EACH), fullness
    )
    count, least = most_hits or (1, [])
    fewest_words = count * _LEAST_WORDS_EACH + 1 if least else 1
    fullest = fill(fewest_words, cap, cap // 3, lambda words: select(count, words), fullness)
    return fullest[1] if fullest else least


def fill(
    low: int, high: int, guess: int, make: Callable[[int], _T], fullness: Callable[[_T], float]
) -> tuple[int, _T] | None:
    """A size whose product fits and is nearly full, and that product; or `None` if none fits."""
    best, tries = None, 0
    while low <= high and (best is None or tries < _ENOUGH_TRIES):
        size = min(max(guess, low), high)
        share, tries = fullness(made := make(size)), tries + 1
        if share > 1:
            high = size - 1
        else:
            best, low = (size, made), size + 1
            if share >= _FULL_ENOUGH:
                break
        # Tokens grow about as the size does, so this takes a third of the tries of halving.
        guess = int(size * (1 + _FULL_ENOUGH) / 2 / max(share, 0.1))
        if tries >= _ENOUGH_TRIES or not low <= guess <= high + size:
            guess = (low + high) // 2
    return best
