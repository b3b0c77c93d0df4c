"""Arithmetic on sorted lists of half-open ranges."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def insert(spans: list[Span], start: int, end: int) -> None:
    """Add a range in place, merging it with those that it touches."""
    if not spans or spans[-1][1] < start:
        spans.append((start, end))
        return
    first = bisect_left(spans, (start,))
    if first and spans[first - 1][1] >= start:
        first -= 1
    past = bisect_left(spans, (end + 1,), first)
    if past > first:
        start, end = min(start, spans[first][0]), max(end, spans[past - 1][1])
    spans[first:past] = [(start, end)]


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        insert(result, start, end)
    return result


def within(spans: Sequence[Span], start: int, end: int) -> list[Span]:
    """The parts of `spans` that lie between `start` and `end`."""
    first = max(bisect_left(spans, (start,)) - 1, 0)
    near = spans[first : bisect_left(spans, (end,), first)]
    return [(max(low, start), min(high, end)) for low, high in near if high > start]


def covers(spans: Sequence[Span], span: Span) -> bool:
    return within(spans, *span) == [span]


def gaps(inside: Iterable[Span], start: int, end: int) -> list[Span]:
    """What remains of a range once the ranges `inside` it are taken out."""
    result = []
    for low, high in (*inside, (end, end)):
        if low > start:
            result.append((start, low))
        start = high
    return result


def split_by_seen(
    span: Span, seen: Sequence[Span], min_seen_overlap: int
) -> tuple[list[Span], list[Span]]:
    """The parts of `span` to display, and the parts to replace with markers."""
    repeats = within(seen, *span)
    if repeats != [span]:
        repeats = [(start, end) for start, end in repeats if end - start >= min_seen_overlap]
    return gaps(repeats, *span), repeats
