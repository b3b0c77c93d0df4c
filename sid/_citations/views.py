"""The citations of a chain's answer, for which the views in its prompt are all there is to know."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from sid._citations.model import Citation, Excerpts, Source
from sid._citations.resolving import resolve_citations
from sid._format.grammar import Reference
from sid._format.parsing import ParsedView, parse_views
from sid._spans import Span, merged, within
from sid.id_stream import IdStream

_D = TypeVar("_D")


@dataclass(frozen=True)
class Given(Generic[_D]):
    """A document as a model was given it."""

    document: _D
    view: str
    metadata: Mapping[str, Any]
    # The document's whole text, where that is at hand.
    text: str | None = None
    # Its number in a prompt that numbers its sources.
    number: int | None = None


def cite_views(
    answer: object, given: Iterable[Given[_D]], id_stream: IdStream | None = None
) -> list[Citation[_D]]:
    """The citations of an answer to a prompt that held these views.

    Args:
        answer: A string, or a structured answer.
        given: The documents of the prompt.
        id_stream: Says what an id looks like, if it is not six digits.
    """
    by_id: dict[str, list[tuple[Given[_D], ParsedView]]] = {}
    numbered: dict[str, Reference] = {}
    plain: dict[str, Source[_D]] = {}
    for each in given:
        views = list(parse_views(each.view))
        for view in views:
            by_id.setdefault(view.id, []).append((each, view))
        if each.number is None:
            continue
        number = str(each.number)
        numbered[number] = _reference(views[0]) if views else Reference(number)
        if not views and each.text:
            whole = [(0, len(each.text))]
            plain[number] = Source(each.document, each.text, each.metadata, whole, whole)

    def look_up(ids: Iterable[str]) -> dict[str, Source[_D]]:
        return plain | {id_: _source(by_id[id_]) for id_ in ids if id_ in by_id}

    citations = resolve_citations(answer, look_up, id_stream or IdStream(), numbered)
    return [_from_its_document(citation, by_id.get(citation.id, ())) for citation in citations]


def _reference(view: ParsedView) -> Reference:
    spans = view.displayed_spans
    return Reference(view.id, (spans[0][0], spans[-1][1]) if spans else None)


def _source(views: Sequence[tuple[Given[_D], ParsedView]]) -> Source[_D]:
    first, length = views[0][0], views[0][1].doc_length
    pieces = [piece for _, view in views for piece in view.displayed]
    text = Excerpts(length, pieces) if first.text is None else first.text
    # The results of two searches can use one id for two documents. Then it vouches for neither.
    is_one_document = all(view.doc_length == len(text) for _, view in views) and all(
        text[start : start + len(piece)] == piece for start, piece in pieces
    )
    spans = (span for _, view in views for span in view.displayed_spans)
    shown: list[Span] = merged(spans) if is_one_document else []
    return Source(first.document, text, first.metadata, shown, shown)


def _from_its_document(
    citation: Citation[_D], views: Sequence[tuple[Given[_D], ParsedView]]
) -> Citation[_D]:
    """Of several documents with one id, the first that displays any of the cited text."""
    for given, view in views if citation.valid else ():
        if citation.span and within(view.displayed_spans, *citation.span):
            return replace(citation, document=given.document, metadata=given.metadata)
    return citation


def split_view(view: str) -> list[tuple[str, str]]:
    """Each element of a view, and the text that it displays."""
    return [
        (view[slice(*parsed.position)], " … ".join(text for _, text in parsed.displayed))
        for parsed in parse_views(view)
    ]
