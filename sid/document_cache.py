"""One agent's fork: the family's documents and ids, and its own ledger of what it has seen."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

from sid._checks import (
    SUPPORTED_LANGUAGES,
    brief_repr,
    check_count,
    check_language,
    check_list,
    check_size,
)
from sid._engine import LoneSurrogate
from sid._format.ranges import RangeMode, check_range_mode, resolve_range
from sid._sdk.ledger import Ledger
from sid._sdk.mappings import Documents, SeenLedger, record_of
from sid._sdk.views import DocumentView, DocumentViewWithSnippet
from sid._sdk.windows import SNIPPET_SIZE_DEFAULT, WindowFinder, bm25_snippet_with_stride
from sid._spans import Span, split_by_seen
from sid.id_stream import IdStream
from sid.stores._family import Family, Record, Store
from sid.stores._memory import MemoryFamily

__all__ = [
    "MIN_SEEN_OVERLAP_DEFAULT",
    "SNIPPET_SIZE_DEFAULT",
    "SUPPORTED_LANGUAGES",
    "DocumentCache",
    "bm25_snippet_with_stride",
]

MIN_SEEN_OVERLAP_DEFAULT = 100

_Cache = TypeVar("_Cache", bound="DocumentCache")


class DocumentCache:
    """Gives documents short ids, and renders views that mask what this fork has been shown.

    Documents stay in memory, unless `store` and the name of a `family` in it are given.
    """

    def __init__(
        self,
        language: str = "english",
        range_mode: RangeMode = "lenient",
        *,
        store: Store | None = None,
        family: str | None = None,
    ) -> None:
        self.language = check_language(language)
        self.range_mode = check_range_mode(range_mode)
        if store is not None and family is not None:
            self._join(store.family(family))
        elif store is None and family is None:
            self._join(MemoryFamily())
        else:
            raise TypeError("store and family go together: give both or neither")

    def _join(self, family: Family) -> None:
        self._family = family
        self._windows = WindowFinder()
        self._seen, self._masked = Ledger(), Ledger()
        self.documents: Mapping[Hashable, dict[str, Any]] = Documents(family)

    @property
    def seen_ledger(self) -> Mapping[Hashable, list[Span]]:
        """For each `data_id`, the sorted, merged ranges that this fork has been shown."""
        return SeenLedger(self._family, self._seen)

    @property
    def model_facing_id_stream(self) -> IdStream:
        return self._family.id_stream

    @model_facing_id_stream.setter
    def model_facing_id_stream(self, stream: IdStream) -> None:
        self._family.id_stream = stream

    def add_document(self, data_id: Hashable, document: Mapping[str, Any]) -> str:
        """Store a copy and return its id. A known `data_id` keeps its id and its document."""
        return self._family.add(data_id, document)

    def add_documents(self, documents: Mapping[Any, Mapping[str, Any]]) -> list[str]:
        """Add all of the documents, by `data_id`, or none. A store does it in one transaction."""
        return self._family.add_all(documents)

    def contains(self, data_id: Hashable) -> bool:
        return self._family.get(data_id) is not None

    __contains__ = contains

    def contains_model_facing_id(self, model_facing_id: str) -> bool:
        return bool(self._family.find([model_facing_id]))

    def to_data_id(self, model_facing_id: str) -> Hashable:
        return self._found(model_facing_id).data_id

    def to_model_facing_id(self, data_id: Hashable) -> str:
        return record_of(self._family, data_id).id

    def get_document(self, data_id: Hashable) -> dict[str, Any]:
        """The stored record itself: changing it would make markers false."""
        return record_of(self._family, data_id).document

    def get_document_from_model_facing_id(self, model_facing_id: str) -> dict[str, Any]:
        return self._found(model_facing_id).document

    def _found(self, model_facing_id: str) -> Record:
        if record := self._family.find([model_facing_id]).get(model_facing_id):
            return record
        raise KeyError(
            f"model_facing_id {brief_repr(model_facing_id)} not found in the document cache"
        )

    def snippet_fn(self, query: str, content: str, snippet_size: int, language: str) -> Span:
        """The span for `apply_snippet` to show. A subclass may choose it another way."""
        return self._windows.best(query, content, snippet_size, language)

    def apply_snippet(
        self,
        data_id: Hashable,
        snippet_field: str,
        query: str,
        snippet_size: int = SNIPPET_SIZE_DEFAULT,
        min_seen_overlap: int = MIN_SEEN_OVERLAP_DEFAULT,
        display_fields: Iterable[str] | None = None,
        language: str | None = None,
    ) -> DocumentViewWithSnippet:
        """A view of the best window, with markers for what this fork has seen of it."""
        record = record_of(self._family, data_id)
        text = _text_of(record, snippet_field)
        fields = _fields_of(record, display_fields)
        if snippet_field not in fields:
            raise ValueError(
                f"snippet field {brief_repr(snippet_field)} must be in display_fields "
                f"for document {brief_repr(data_id)}"
            )
        if snippet_size is not SNIPPET_SIZE_DEFAULT:
            snippet_size = check_size("snippet_size", snippet_size)
        if min_seen_overlap is not MIN_SEEN_OVERLAP_DEFAULT:
            min_seen_overlap = check_count("min_seen_overlap", min_seen_overlap)
        language = self.language if language is None else check_language(language)
        try:
            span = self.snippet_fn(query, text, snippet_size, language)
        except LoneSurrogate as error:
            raise ValueError(f"cannot search document {brief_repr(data_id)}: {error}") from None
        span = resolve_range(span, len(text), "strict", data_id)
        return self._masked_view(record, snippet_field, span, fields, min_seen_overlap)

    def get_single_span_document_view(
        self,
        data_id: Hashable,
        snippet_field: str | None = None,
        snippet_display_span: Span | None = None,
        display_fields: Iterable[str] | None = None,
    ) -> DocumentView:
        """A view of one range, or the whole text, unmasked. With no field, it has no text."""
        record = record_of(self._family, data_id)
        fields = _fields_of(record, display_fields)
        if snippet_field is None:
            if display_fields is None:
                raise TypeError("display_fields is required for a view without a snippet_field")
            view = DocumentView(data_id, record.id, record.document, fields)
        else:
            span = (0, len(_text_of(record, snippet_field)))
            if snippet_display_span is not None:
                span = resolve_range(snippet_display_span, span[1], self.range_mode, data_id)
            view = DocumentViewWithSnippet(
                data_id, record.id, record.document, snippet_field, [], [span], fields
            )
        view._family_token = self._family.token
        return view

    def _masked_view(
        self, record: Record, field: str, span: Span, fields: list[str], min_seen_overlap: int
    ) -> DocumentViewWithSnippet:
        seen = self._seen.get((record.data_id, field))
        displayed, repeats = split_by_seen(span, seen, min_seen_overlap) if seen else ([span], [])
        view = DocumentViewWithSnippet(
            record.data_id, record.id, record.document, field, repeats, displayed, fields
        )
        view._family_token = self._family.token
        return view

    def resolve_char_range(self, data_id: Hashable, snippet_field: str, char_range: Span) -> Span:
        """Check a model's range, and in lenient mode cut it to the document."""
        text = _text_of(record_of(self._family, data_id), snippet_field)
        return resolve_range(char_range, len(text), self.range_mode, data_id)

    def update_seen(self, document_view: DocumentView) -> None:
        """Record that this fork's model has been shown a view."""
        view = document_view
        if view._family_token != self._family.token and not self._could_have_made(view):
            raise ValueError(
                f"the view of {brief_repr(view.data_id)} belongs to another cache family"
            )
        if isinstance(view, DocumentViewWithSnippet):
            self._seen.add((view.data_id, view.snippet_field), view.snippet_display_spans)
            if view.snippet_seen_spans:
                self._masked.add((view.data_id, view.snippet_field), view.snippet_seen_spans)

    def _could_have_made(self, view: DocumentView) -> bool:
        """For a view that was built by hand."""
        record = None if view._family_token else self._family.get(view.data_id)
        return record is not None and record.id == view.model_facing_id

    def fork(self: _Cache, n_forks: int, inherit_seen: bool = True) -> list[_Cache]:
        """Caches that share this one's documents and ids, each with a ledger of its own.

        For an agent that starts with an empty context, pass `inherit_seen=False`.
        """
        forks = [copy.copy(self) for _ in range(check_count("n_forks", n_forks))]
        for fork in forks:
            fork._seen = self._seen.fork() if inherit_seen else Ledger()
            fork._masked = self._masked.fork() if inherit_seen else Ledger()
        return forks

    def __repr__(self) -> str:
        return f"{type(self).__name__}(language={self.language!r}, range_mode={self.range_mode!r})"


def _text_of(record: Record, field: str) -> str:
    if field not in record.document:
        raise KeyError(f"document {brief_repr(record.data_id)} has no field {brief_repr(field)}")
    text = record.document[field]
    if not isinstance(text, str) or not text:
        found = brief_repr(text) if isinstance(text, str) else type(text).__name__
        raise TypeError(
            f"snippet field {brief_repr(field)} of document {brief_repr(record.data_id)} must be a "
            f"non-empty string, got {found}"
        )
    return text


def _fields_of(record: Record, display_fields: Iterable[str] | None) -> list[str]:
    if display_fields is None:
        return list(record.document)
    return check_list("display_fields", display_fields)
