"""The result of a read: a range of one document, or its best passages."""

from sid._checks import check_query, well_formed
from sid._conversation.outline import LONG_DOCUMENT_CHARS, render_outline
from sid._conversation.result import Result
from sid._conversation.searching import is_blind
from sid._errors import ToolCallError
from sid._format import rendering
from sid._format.ranges import resolve_range
from sid._hits import fields_of, text_of
from sid._presenting.cap import Selection, fill
from sid._presenting.presenter import Presenter
from sid._selection import Passages
from sid._spans import Span
from sid.stores import Record

MAX_READ_CHARS = 10_000
_PASSAGE_WORDS = 600
_NO_ROOM = "No text fits in the limit on a result's tokens."


def read_result(
    record: Record, asked: Span | None, query: str | None, presenter: Presenter
) -> Result:
    length = len(text_of(record))
    try:
        span = resolve_range(asked or (0, length), length, "lenient", record.id)
    except ValueError as error:
        raise ToolCallError(f"{error}. Use a range within 0:{length}.") from None
    if query and not query.isspace():
        return _best_passages(record, span, well_formed(check_query(query)), presenter)
    return _page(record, span, presenter)


def _page(record: Record, span: Span, presenter: Presenter) -> Result:
    start, wanted_end = span

    def render(end: int) -> str:
        view = rendering.view(record.id, text_of(record), fields_of(record), [(start, end)])
        rest = rendering.ranged_id(record.id, end, wanted_end)
        return f"{view}\nTo continue, read {rest}." if end < wanted_end else view

    end = min(wanted_end, start + MAX_READ_CHARS)
    if (share := presenter.fullness(text := render(end))) > 1:
        guess = int((end - start) / share)
        fullest = fill(1, end - start, guess, lambda n: render(start + n), presenter.fullness)
        if fullest is None:
            raise ToolCallError(_NO_ROOM)
        end, text = start + fullest[0], fullest[1]
    return Result(text, [record], {record.id: [(start, end)]})


def _best_passages(record: Record, span: Span, query: str, presenter: Presenter) -> Result:
    text, offset = text_of(record), span[0]
    part = text[slice(*span)]
    embed = presenter.selector.embed if isinstance(presenter.selector, Passages) else None
    presenter = presenter.with_selector(presenter.selector if embed else Passages())
    presenter = presenter.with_snippet_size(_PASSAGE_WORDS, 1)
    if is_blind(query, [part], presenter):
        return _no_match(record, span, presenter)

    def spans_in(selection: Selection) -> list[Span]:
        return [(offset + start, offset + end) for spans in selection for start, end in spans]

    def render(selection: Selection) -> str:
        return rendering.view(record.id, text, fields_of(record), spans_in(selection))

    if not (selection := presenter.select(query, [part], render)):
        raise ToolCallError(_NO_ROOM)
    return Result(render(selection), [record], {record.id: spans_in(selection)})


def _no_match(record: Record, span: Span, presenter: Presenter) -> Result:
    """A part that takes one read is given whole, and a longer one as an outline."""
    if span[1] - span[0] > LONG_DOCUMENT_CHARS:
        outline = render_outline(record.id, text_of(record))
        if presenter.fits(text := f"No passage has the query's words.\n{outline}"):
            return Result(text, [record])
    return _page(record, span, presenter)
