"""The step from a search's hits to views."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sid._agents.hits import TEXT_FIELD, Hit
from sid._checks import brief_repr, check_language, check_list, check_query, well_formed
from sid._format.ranges import resolve_range
from sid._sdk.views import DocumentView
from sid._selection.selectors import ONE_SHOT_BUDGET, Passages, Selector
from sid._spans import Span, merged
from sid.document_cache import MIN_SEEN_OVERLAP_DEFAULT, DocumentCache
from sid.stores._family import Draft, Record

DEFAULT_DISPLAY_FIELDS = ("title",)


class Shown(NamedTuple):
    record: Record
    view: str


class Presenter:
    """Holds the options that every adapter takes, and nothing that grows."""

    def __init__(
        self,
        selector: Selector | None,
        display_fields: Iterable[str] | None,
        language: str,
        default_budget: int = ONE_SHOT_BUDGET,
    ) -> None:
        if selector is not None and (
            isinstance(selector, type) or not isinstance(selector, Selector)
        ):
            raise TypeError(
                f"selector must be an object like sid.Passages(), got {brief_repr(selector)}"
            )
        self.selector = Passages(default_budget) if selector is None else selector
        fields = DEFAULT_DISPLAY_FIELDS if display_fields is None else display_fields
        self.display_fields = check_list("display_fields", fields)
        self.language = check_language(language)

    def replacements(
        self, query: str, hits: Sequence[Hit], cache: DocumentCache | None
    ) -> Iterator[tuple[int, str | None]]:
        """For a post-processor: the index and view of each hit to keep.

        A hit without text has no view. A second copy of a hit is left out.
        """
        shown = self.show(query, hits, DocumentCache() if cache is None else cache)
        for index, hit in enumerate(hits):
            if index in shown:
                yield index, shown[index].view
            elif not hit.has_text:
                yield index, None

    def show(
        self,
        query: str,
        hits: Sequence[Hit],
        cache: DocumentCache,
        may_name: Callable[[str, str], bool] = lambda _id, _text: True,
    ) -> dict[int, Shown]:
        """The view of each distinct hit with text, by index, masked by and recorded in `cache`.

        `may_name(id, text)` says whether a new document may take an id that the family has free.
        """
        distinct: dict[str, tuple[int, dict[str, Any]]] = {}
        for index, hit in enumerate(hits):
            if hit.has_text:
                data_id, document = hit.identify(self.display_fields)
                distinct.setdefault(data_id, (index, document))
        texts = [document[TEXT_FIELD] for _, document in distinct.values()]

        def candidate_ids(data_id: str, text: str) -> Iterator[str]:
            derived = cache.model_facing_id_stream.derived(data_id)
            return (candidate for candidate in derived if may_name(candidate, text))

        drafts = {
            index: Draft(
                data_id, document, hits[index].origin(), candidate_ids(data_id, text), spans
            )
            for (data_id, (index, document)), text, spans in zip(
                distinct.items(), texts, self._select(query, texts), strict=True
            )
        }
        ids = cache._family.claim(list(drafts.values()))
        return {
            index: render(draft.record(model_facing_id), draft.shown, cache)
            for (index, draft), model_facing_id in zip(drafts.items(), ids, strict=True)
        }

    def _select(self, query: str, texts: list[str]) -> list[list[Span]]:
        query = well_formed(check_query(query))
        if not texts:
            return []
        selected = list(self.selector.select(query, texts, language=self.language))
        name = type(self.selector).__name__
        if len(selected) != len(texts):
            raise ValueError(f"{name} gave {len(selected)} lists of spans for {len(texts)} texts")
        return [
            merged(resolve_range(span, len(text), "strict", f"{rank} of {name}") for span in spans)
            for rank, (text, spans) in enumerate(zip(texts, selected, strict=True))
        ]


def render(record: Record, spans: Sequence[Span], cache: DocumentCache) -> Shown:
    """One element for each span. Only the first carries the fields."""
    fields = [field for field in record.document if field != TEXT_FIELD]
    views: list[DocumentView] = [
        cache._masked_view(record, TEXT_FIELD, span, [] if i else fields, MIN_SEEN_OVERLAP_DEFAULT)
        for i, span in enumerate(spans)
    ]
    for view in views:
        cache.update_seen(view)
    views = views or [DocumentView(record.data_id, record.id, record.document, fields)]
    return Shown(record, "\n".join(view.render_xml() for view in views))
