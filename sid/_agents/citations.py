"""Finds the references in an answer, and checks each against what was shown."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from sid._agents.hits import Hit
from sid._format.ranges import parse_rendered_model_facing_id, resolve_range
from sid._spans import Span, covers, merged
from sid.id_stream import IdStream
from sid.stores._family import Family

_D = TypeVar("_D")
_BRACKETS = re.compile(r"[\[【]([^\[\]【】]*)[\]】]")


@dataclass(frozen=True)
class Citation(Generic[_D]):
    """A reference in an answer, and what it points at."""

    reference: str
    id: str
    # `shown`: some agent of the conversation was shown the range (for a bare id, any part).
    # `unshown`: the text is real, but no agent was shown all of it.
    # `bad_range`: the document is real, but has no such range. `unknown`: there is no such id.
    status: Literal["shown", "unshown", "bad_range", "unknown"]
    document: _D | None = None
    span: Span | None = None
    text: str | None = None
    # Whether the citing agent's own history still displays it.
    in_context: bool = False

    @property
    def valid(self) -> bool:
        return self.status == "shown"


def id_pattern(stream: IdStream) -> str:
    return rf"(?<![\w#])[{re.escape(stream.alphabet)}]{{{stream.length}}}(?!\w)"


def resolve_citations(
    answer: str,
    family: Family,
    in_context: Mapping[str, Sequence[Span]],
    original: Callable[[Hit], _D],
) -> list[Citation[_D]]:
    """Each distinct reference, in order. A bare number is one only if bracketed or known."""
    pattern = re.compile(id_pattern(family.id_stream) + r"(?:#-?\d*(?:[:-]-?\d+)?)?", re.ASCII)
    bracketed = {
        reference
        for inside in _BRACKETS.findall(answer)
        if not pattern.sub("", inside).strip(" ,;^")
        for reference in pattern.findall(inside)
    }
    ids = {reference: reference.partition("#")[0] for reference in pattern.findall(answer)}
    records = family.find(set(ids.values()))
    shown_to_any = family.shown(records)

    citations: list[Citation[_D]] = []
    for reference, id_ in ids.items():
        if id_ not in records:
            if reference != id_ or reference in bracketed:
                citations.append(Citation(reference, id_, "unknown"))
            continue
        hit = Hit.of(records[id_])
        try:
            _, asked = parse_rendered_model_facing_id(reference)
            start, end = resolve_range(asked or (0, len(hit.text)), len(hit.text), "strict", id_)
        except ValueError:
            citations.append(Citation(reference, id_, "bad_range", original(hit)))
            continue
        own = in_context.get(id_, ())
        shown = _includes(merged([*own, *shown_to_any[id_]]), asked)
        citations.append(
            Citation(
                reference,
                id_,
                "shown" if shown else "unshown",
                original(hit),
                (start, end),
                hit.text[start:end],
                _includes(own, asked),
            )
        )
    return citations


def _includes(spans: Sequence[Span], asked: Span | None) -> bool:
    return covers(spans, asked) if asked else bool(spans)
