"""Checks each reference of an answer against what was shown."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from sid._citations.model import Citation, Source, Status
from sid._format.ranges import parse_rendered_model_facing_id, resolve_range
from sid._format.references import id_pattern
from sid._spans import covers
from sid.id_stream import IdStream

_D = TypeVar("_D")


def resolve_citations(
    answer: object,
    look_up: Callable[[Collection[str]], Mapping[str, Source[_D]]],
    id_stream: IdStream,
) -> list[Citation[_D]]:
    """Each distinct reference, in order. `look_up` is called once."""
    text = str(answer)
    found = re.findall(id_pattern(id_stream) + r"(?:#-?\d*(?:[:-]-?\d+)?)?", text, re.ASCII)
    ids = {reference: reference.partition("#")[0] for reference in found}
    sources = look_up(set(ids.values()))
    return [
        _check(reference, id_, sources.get(id_))
        for reference, id_ in ids.items()
        if id_ in sources or reference != id_ or f"[{id_}]" in text
    ]


def _check(reference: str, id_: str, source: Source[_D] | None) -> Citation[_D]:
    if source is None:
        return Citation(reference, id_, "unknown")
    length = len(source.text)
    try:
        _, asked = parse_rendered_model_facing_id(reference)
        start, end = resolve_range(asked or (0, length), length, "strict", id_)
    except ValueError:
        return Citation(reference, id_, "bad_range", source.document, metadata=source.metadata)
    shown, in_context = (
        covers(spans, asked) if asked else bool(spans)
        for spans in (source.shown, source.in_context)
    )
    status: Status = "shown" if shown else "unshown"
    text = source.text[start:end]
    return Citation(
        reference, id_, status, source.document, (start, end), text, in_context, (), source.metadata
    )
