"""The result of a search: whole views, since masking waits until the prompt is known."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence

from sid._checks import check_query, well_formed
from sid._conversation.history import History
from sid._conversation.naming import name_all
from sid._conversation.outline import LONG_DOCUMENT_CHARS, render_outline
from sid._conversation.result import Result
from sid._format import rendering
from sid._hits import Hit, fields_of, text_of
from sid._presenting.candidates import MAX_FIELD_CHARS
from sid._presenting.cap import Selection
from sid._presenting.presenter import Presenter
from sid._selection import Passages, points_somewhere
from sid._spans import Span
from sid.document_cache import MIN_SEEN_OVERLAP_DEFAULT
from sid.stores import TEXT_FIELD, Family, Record

NO_HITS = "No documents matched. Try other words."
_OPENING_WORDS = 150
_PREAMBLE_SHARE = 1 / 3


def search_result(
    query: str,
    hits: Sequence[Hit],
    family: Family,
    history: History,
    presenter: Presenter,
    *,
    also_display: Sequence[str] = (),
    preamble: str = "",
    seen: Callable[[Record], Sequence[Span]] = lambda _: (),
) -> Result:
    """`preamble` goes before the views, and `seen` gives the ranges to replace with markers."""
    if not presenter.fits(preamble, _PREAMBLE_SHARE):
        # As a document, it can be cut and still be read in full. A cursor must not be cut.
        hits = [Hit(preamble, {"title": "The rest of the reply"}), *hits]
        short = "\n".join(line for line in preamble.split("\n") if len(line) <= MAX_FIELD_CHARS)
        preamble = short if presenter.fits(short, _PREAMBLE_SHARE) else ""
    candidates = presenter.candidates(hits, also_display)
    records = name_all(candidates, family, history, presenter)
    texts = [candidate.text for candidate in candidates]

    def views_of(selection: Selection) -> list[str]:
        return [
            rendering.view(r.id, text_of(r), fields_of(r), spans, seen(r), MIN_SEEN_OVERLAP_DEFAULT)
            for r, spans in zip(records, selection, strict=False)
        ]

    def text_around(views: list[str]) -> str:
        if not presenter.can_read:
            return "\n\n".join(views)
        left_out = len(records) - len(views)
        notice = f"{left_out} more did not fit. Try a narrower query." if left_out else ""
        return "\n".join(filter(None, [preamble, *views, notice])) or NO_HITS

    query = well_formed(check_query(query))
    pins = [candidate.hit.pins for candidate in candidates]
    outlines = [] if any(pins) else _outlines(query, records, history, presenter)
    if outlines:
        query, presenter = "", _for_openings(presenter, len(records))
    selection = presenter.select(query, texts, lambda own: text_around(views_of(own)), pins)
    if records and not selection and any(map(fields_of, records)):
        # Text matters more than fields, if there is room for only one.
        records = [dataclasses.replace(r, document={TEXT_FIELD: text_of(r)}) for r in records]
        selection = presenter.select(query, texts, lambda own: text_around(views_of(own)), pins)
    views = views_of(selection)
    text = text_around(views)
    if outlines and presenter.fits(longer := "\n".join([text, *outlines])):
        text = longer
    return Result(
        text if presenter.fits(text) else "",
        records[: len(selection)],
        {record.id: spans for record, spans in zip(records, selection, strict=False)},
        {c.rank: view for c, view in zip(candidates, views, strict=False)},
    )


def _outlines(
    query: str, records: Sequence[Record], history: History, presenter: Presenter
) -> list[str]:
    """One for each long document that is new, if the query is of no use in any of the hits."""
    long = [
        record
        for record in records
        if len(text_of(record)) > LONG_DOCUMENT_CHARS and not history.has_viewed(record.id)
    ]
    if not (long and presenter.can_read and is_blind(query, map(text_of, records), presenter)):
        return []
    return [render_outline(record.id, text_of(record), len(long)) for record in long]


def is_blind(query: str, texts: Iterable[str], presenter: Presenter) -> bool:
    """Whether `Passages` would have nothing to choose by."""
    selector = presenter.selector
    if not isinstance(selector, Passages) or (selector.embed is not None and query.strip()):
        return False
    return not any(points_somewhere(query, text, presenter.language) for text in texts)


def _for_openings(presenter: Presenter, hits: int) -> Presenter:
    selector = presenter.selector
    has_budget = isinstance(selector, Passages) and selector.budget is not None
    return (
        presenter if has_budget or hits > 2 else presenter.with_snippet_size(_OPENING_WORDS, hits)
    )
