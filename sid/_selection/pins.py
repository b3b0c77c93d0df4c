"""Ranges that a retriever knows to match."""

import operator
from collections.abc import Sequence

from sid._checks import brief_repr
from sid._spans import Span, merged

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


def _checked_pin(pin: Span, length: int) -> Span:
    try:
        start, end = map(operator.index, pin)
    except (TypeError, ValueError):
        raise TypeError(f"a pin must be a start and an end, got {brief_repr(pin)}") from None
    if not 0 <= start < end <= length:
        raise ValueError(f"the pin {start}:{end} is not a range of its {length:,} characters")
    return start, end
