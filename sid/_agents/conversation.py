"""One agent's place in a conversation, and what its tools do."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from sid._agents.citations import Citation, resolve_citations
from sid._agents.hits import TEXT_FIELD, Hit
from sid._agents.presenter import Presenter, render
from sid._agents.tools import MAX_READ_CHARS
from sid._checks import MAX_QUERY_CHARS, brief_repr
from sid._errors import ToolCallError
from sid._format.parsing import parse_views
from sid._format.ranges import parse_rendered_model_facing_id, resolve_range
from sid._spans import Span, merged
from sid.document_cache import DocumentCache
from sid.stores._family import Family, Record

_D = TypeVar("_D")


class ToolResult(NamedTuple):
    text: str
    records: list[Record]


def check_model_query(query: object) -> None:
    if not isinstance(query, str) or not query.strip() or len(query) > MAX_QUERY_CHARS:
        raise ToolCallError("Give the query as a few words of text that say what to look for.")


class Conversation:
    """The family's documents, and the texts of this agent's history, oldest first.

    It is made anew for each call: the history is the only ledger there is.
    """

    def __init__(self, family: Family, history: Sequence[str]) -> None:
        self.family = family
        self.history = history

    def search(self, presenter: Presenter, query: str, hits: Sequence[Hit]) -> ToolResult:
        """Whole views: masking waits for the model call, when the prompt is known."""
        shown = presenter.show(query, hits, self._new_fork(), self._may_name).values()
        text = "\n".join(item.view for item in shown) or "No documents matched. Try other words."
        return ToolResult(text, [item.record for item in shown])

    def _may_name(self, model_facing_id: str, text: str) -> bool:
        """An id that the family has lost may be reused only by the document that had it."""
        mentions = [message for message in self.history if model_facing_id in message]
        views = [v for message in mentions for v in parse_views(message) if v.id == model_facing_id]
        if views:
            return all(view.agrees_with(text) for view in views)
        return not (mentions or self.family.reserves(model_facing_id))

    def read(self, reference: str) -> ToolResult:
        try:
            model_facing_id, asked = parse_rendered_model_facing_id(reference)
        except ValueError as error:
            raise ToolCallError(f"{error}. Give an id as text, with or without a range.") from None
        record = self._find([model_facing_id]).get(model_facing_id)
        if record is None:
            raise ToolCallError(
                f"There is no document with the id {brief_repr(model_facing_id)}. Use an id "
                "exactly as a search result gave it, or search again."
            )
        length = len(record.document[TEXT_FIELD])
        try:
            start, wanted_end = resolve_range(asked or (0, length), length, "lenient", record.id)
        except ValueError as error:
            raise ToolCallError(f"{error}. Use a range within 0:{length}.") from None

        end = min(wanted_end, start + MAX_READ_CHARS)
        spans = [(start, end)]
        self.family.claim([record.draft(_only(record.id), spans)])
        text = render(record, spans, self._new_fork()).view
        if end < wanted_end:
            text += f"\nTo continue, read {record.id}#{end}:{wanted_end}."
        return ToolResult(text, [record])

    def report(self, references: Iterable[str]) -> ToolResult:
        """The documents named, in order: ranges and repeats collapse, unknown ids are dropped."""
        if not isinstance(references, (list, tuple)):
            raise ToolCallError('Give the ids as a list of strings, like ["004218", "731950"].')
        ids: dict[str, None] = {}
        for reference in references:
            with contextlib.suppress(ValueError):
                ids[parse_rendered_model_facing_id(str(reference).partition("#")[0])[0]] = None
        found = self._find(list(ids))
        records = [found[id_] for id_ in ids if id_ in found]
        listed = ", ".join(record.id for record in records) or "none"
        return ToolResult(f"Helpful documents: {listed}", records)

    def citations(self, answer: str, original: Callable[[Hit], _D]) -> list[Citation[_D]]:
        return resolve_citations(answer, self.family, self.displayed_by_id(), original)

    def displayed_by_id(self) -> dict[str, list[Span]]:
        return {record.id: spans for record, spans in self._displayed()}

    def fork(self, language: str = "english") -> DocumentCache:
        """The family as a `DocumentCache` whose ledger is what this history displays."""
        cache = self._new_fork(language)
        for record, spans in self._displayed():
            cache._seen.add((record.data_id, TEXT_FIELD), spans)
        return cache

    def _displayed(self) -> list[tuple[Record, list[Span]]]:
        views = [view for message in self.history for view in parse_views(message)]
        records = self._find({view.id for view in views})
        spans: dict[str, list[Span]] = {}
        for view in views:
            if view.id in records and view.agrees_with(records[view.id].document[TEXT_FIELD]):
                spans.setdefault(view.id, []).extend(view.displayed_spans)
        return [(records[id_], merged(own)) for id_, own in spans.items()]

    def _find(self, ids: Iterable[str]) -> dict[str, Record]:
        """Only documents with text: others can be added through the agent's cache."""
        found = self.family.find(list(ids))
        return {id_: record for id_, record in found.items() if Hit.of(record).has_text}

    def _new_fork(self, language: str = "english") -> DocumentCache:
        cache = DocumentCache(language)
        cache._join(self.family)
        return cache


def _only(model_facing_id: str) -> Iterator[str]:
    yield model_facing_id
    raise ToolCallError("That document has just been deleted. Search again.")
