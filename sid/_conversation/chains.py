"""Views for a post-processor, which replaces each hit with its view."""

from collections.abc import Sequence

from sid._conversation.history import History
from sid._conversation.result import Result
from sid._conversation.searching import search_result
from sid._format.parsing import parse_views
from sid._hits import Hit
from sid._presenting.presenter import Presenter
from sid.document_cache import DocumentCache
from sid.stores import TEXT_FIELD, MemoryFamily


def views_for_chain(
    query: str, hits: Sequence[Hit], presenter: Presenter, cache: DocumentCache | None = None
) -> Result:
    """Outside any conversation. With a `cache`, it masks by that fork's ledger, and adds to it."""
    if cache is None:
        return search_result(query, hits, MemoryFamily(), History(), presenter)
    result = search_result(
        query,
        hits,
        cache._family,
        History(),
        presenter,
        seen=lambda record: cache._seen.get((record.data_id, TEXT_FIELD)),
    )
    data_ids = {record.id: record.data_id for record in result.records}
    for view in parse_views(result.text):
        cache._seen.add((data_ids[view.id], TEXT_FIELD), view.displayed_spans)
        cache._masked.add((data_ids[view.id], TEXT_FIELD), view.markers)
    return result


def replacements(hits: Sequence[Hit], result: Result) -> list[tuple[int, str | None]]:
    """The index and view of each hit to keep. One without text stays, and has no view."""
    return [
        (index, result.views.get(index))
        for index, hit in enumerate(hits)
        if index in result.views or not hit.has_text
    ]
