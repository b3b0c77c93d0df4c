"""Checks each reference of an answer against what was shown."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sid._citations.answers import references_in
from sid._citations.model import Citation, Excerpts, Place, Source
from sid._format.grammar import Reference
from sid._spans import Span, covers
from sid.id_stream import IdStream

_D = TypeVar("_D")
_GAP = " … "


def resolve_citations(
    answer: object,
    look_up: Callable[[Collection[str]], Mapping[str, Source[_D]]],
    id_stream: IdStream,
    numbered: Mapping[str, Reference] | None = None,
) -> list[Citation[_D]]:
    """A citation for each distinct reference, in the order of their first places.

    Args:
        answer: A string, or a dict, list, dataclass or pydantic model, or one of those as JSON.
        look_up: From ids to the sources of those that are known. It is called once.
        id_stream: Says what an id looks like.
        numbered: What `[1]` and so on stand for, if the prompt numbered its sources.
    """
    found = [
        (_by_number(reference, numbered), place)
        for reference, place in references_in(answer, id_stream)
    ]
    sources = look_up({reference.id for reference, _ in found} - {""})
    places: dict[str, tuple[Reference, dict[Place, None]]] = {}
    for reference, place in found:
        if reference.sure or reference.id in sources:
            places.setdefault(str(reference), (reference, {}))[1][place] = None
    return [
        replace(_check(reference, sources.get(reference.id)), places=tuple(own))
        for reference, own in places.values()
    ]


def _by_number(reference: Reference, numbered: Mapping[str, Reference] | None) -> Reference:
    if not reference.numbered:
        return reference
    if numbered:
        return numbered.get(reference.id, Reference(reference.id))
    return Reference("", unreadable=reference.id, sure=reference.sure)


def _check(reference: Reference, source: Source[_D] | None) -> Citation[_D]:
    if source is None:
        return Citation(str(reference), reference.id, "unknown" if reference.id else "unreadable")
    known = Citation(
        str(reference), reference.id, "unreadable", source.document, metadata=source.metadata
    )
    if reference.unreadable:
        return known
    asked = reference.span
    start, end = span = asked or (0, len(source.text))
    if not 0 <= start < end <= len(source.text):
        return replace(known, status="bad_range")

    shown = _includes(source.shown, asked)
    quoted = [asked] if asked else source.shown
    quote = _GAP.join(source.text[low:high] for low, high in quoted) if shown else None
    return replace(
        known,
        status="shown" if shown else "unshown",
        span=span,
        text=quote if isinstance(source.text, Excerpts) else source.text[start:end],
        in_context=_includes(source.in_context, asked),
        quote=quote,
    )


def _includes(spans: Sequence[Span], asked: Span | None) -> bool:
    return covers(spans, asked) if asked else bool(spans)
