"""Calls a selector, and checks what it chose."""

import dataclasses
from collections.abc import Sequence

from sid._format.ranges import resolve_range
from sid._presenting.cap import Selection
from sid._selection import Passages, Selector, Windows
from sid._spans import Span, merged, within
from sid._threads import callers_loop, run_on


def choose(
    selector: Selector,
    query: str,
    texts: Sequence[str],
    language: str | None,
    pins: Sequence[Sequence[Span]] = (),
) -> Selection:
    """For each text, sorted ranges that lie within it."""
    name = type(selector).__name__
    pins = _checked(pins, texts, "a hit's pins") if any(pins) else []
    if isinstance(selector, Passages):
        return _passages(selector, query, texts, language, pins or None)
    chosen = list(selector.select(query, texts, language=language or "english"))
    if len(chosen) != len(texts):
        raise ValueError(f"{name} gave {len(chosen)} lists of spans for {len(texts)} texts")
    if pins:
        chosen = [[*spans, *pinned] for spans, pinned in zip(chosen, pins, strict=True)]
    return _checked(chosen, texts, name)


def _passages(
    selector: Passages,
    query: str,
    texts: Sequence[str],
    language: str | None,
    pins: Sequence[Sequence[Span]] | None,
) -> Selection:
    if selector.embed is None or (loop := callers_loop()) is None:
        return selector.select(query, texts, language=language, pins=pins)
    return run_on(loop, selector.aselect(query, texts, language=language, pins=pins))


def _checked(chosen: Sequence[Sequence[Span]], texts: Sequence[str], name: str) -> Selection:
    return [
        merged(resolve_range(span, len(text), "strict", f"{rank} of {name}") for span in spans)
        for rank, (text, spans) in enumerate(zip(texts, chosen, strict=True))
    ]


def with_budget(selector: Selector, words: int, hits: int) -> Selector:
    """A selector like this one that spends about `words` on all of `hits`."""
    if isinstance(selector, Windows):
        return Windows(max(words // max(hits, 1), 1))
    if isinstance(selector, Passages):
        return dataclasses.replace(selector, budget=words)
    return Passages(words)


def common(first: Selection, second: Selection) -> Selection:
    """What both chose, for as many texts as both have."""
    return [
        [part for span in spans for part in within(allowed, *span)]
        for spans, allowed in zip(first, second, strict=False)
    ]
