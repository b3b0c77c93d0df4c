"""Ranges that a retriever knows to match."""

import operator
from collections.abc import Sequence

from sid._checks import brief_repr
from sid._spans import Span, gaps, merged, within

Pins = Sequence[Sequence[Span]]


def checked_pins(pins: Pins | None, texts: list[str]) -> Pins:
    if pins is None:
        return []
    if len(pins) != len(texts):
        raise ValueError(f"pins has {len(pins)} lists of ranges for {len(texts)} texts")
    return [
        merged(_checked_pin(pin, len(text)) for pin in own)
        for own, text in zip(pins, texts, strict=True)
    ]


def with_edges(spans: list[Span], pins: Sequence[Span], text: str) -> list[Span]:
    """Adds the pins of which only white space is missing, as passages begin and end with none."""

    def is_shown(pin: Span) -> bool:
        return all(text[start:end].isspace() for start, end in gaps(within(spans, *pin), *pin))

    return merged([*spans, *filter(is_shown, pins)])


def _checked_pin(pin: Span, length: int) -> Span:
    try:
        start, end = map(operator.index, pin)
    except (TypeError, ValueError):
        raise TypeError(f"a pin must be a start and an end, got {brief_repr(pin)}") from None
    if not 0 <= start < end <= length:
        raise ValueError(f"the pin {start}:{end} is not a range of its {length:,} characters")
    return start, end
