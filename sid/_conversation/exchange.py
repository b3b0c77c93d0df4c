"""One agent's side of a conversation whose history is kept by someone else."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from sid._checks import MAX_QUERY_CHARS, brief_repr
from sid._citations import Citation, Source, read_reference, resolve_citations
from sid._conversation.history import History
from sid._conversation.reading import read_result
from sid._conversation.result import Result, Shown, joined
from sid._conversation.searching import search_result
from sid._conversation.tools import SearchCall, Tool
from sid._errors import ToolCallError
from sid._format.parsing import parse_views
from sid._format.viewed import viewed_ids
from sid._hits import Hit, hit_of, text_of
from sid._presenting.presenter import Presenter
from sid._spans import merged
from sid.document_cache import DocumentCache
from sid.stores import TEXT_FIELD, Family, Record

_D = TypeVar("_D")


class Exchange:
    """Turns hits and calls into results, and texts back into what they display.

    This is the part of `Conversation` that an adapter builds on. It holds nothing of its own, and
    making a result does not count as showing it: the adapter says what reached a model.

    Args:
        family: The conversation's documents and ids.
        history: What has been worked out from the conversation's texts.
        presenter: The options for views.
    """

    def __init__(self, family: Family, history: History, presenter: Presenter) -> None:
        self.family = family
        self.history = history
        self.presenter = presenter

    def observe(self, texts: Iterable[str]) -> None:
        """Keep the ids that these texts mention from going to other documents."""
        self.history.observe(texts, self.family.id_stream)

    def search(
        self,
        call: SearchCall,
        hits: Sequence[Hit],
        *,
        also_display: Sequence[str] = (),
        preamble: str = "",
    ) -> Result:
        """The views of the hits, after `preamble`, with the fields `also_display` on each."""
        hits, presenter = hits[: call.limit], self.presenter
        if call.snippet_size:
            presenter = presenter.with_snippet_size(call.snippet_size, len(hits))
        return self._made(
            search_result(
                call.query,
                hits,
                self.family,
                self.history,
                presenter,
                also_display=also_display,
                preamble=preamble,
            )
        )

    def read(self, reference: object, query: object = None) -> Result:
        """Raises `ToolCallError`."""
        try:
            model_facing_id, asked = read_reference(reference, self.family.id_stream)
        except ValueError as error:
            raise ToolCallError(f"{error}. Give an id as text, with or without a range.") from None
        if query is not None and (not isinstance(query, str) or len(query) > MAX_QUERY_CHARS):
            raise ToolCallError("Give the query as a few words of text, or leave it out.")
        if (record := self.find([model_facing_id]).get(model_facing_id)) is None:
            raise ToolCallError(
                f"There is no document with the id {brief_repr(model_facing_id)}. Use an id "
                "exactly as a search result gave it, or search again."
            )
        return self._made(read_result(record, asked, query, self.presenter))

    def report(self, references: object) -> Result:
        """The documents named, in order: ranges and repeats collapse, unknown ids are dropped."""
        if not isinstance(references, (list, tuple)):
            raise ToolCallError('Give the ids as a list of strings, like ["004218", "731950"].')
        ids: dict[str, None] = {}
        for reference in references:
            bare = reference.partition("#")[0] if isinstance(reference, str) else reference
            with contextlib.suppress(ValueError):
                ids[read_reference(bare, self.family.id_stream)[0]] = None
        found = self.find(ids)
        records = [found[id_] for id_ in ids if id_ in found]
        listed = ", ".join(record.id for record in records) or "none"
        return Result(f"Helpful documents: {listed}", records)

    def answer(self, tool: Tool[Any], arguments: Mapping[str, Any]) -> Result:
        """The result of a tool that needs no retriever."""
        if tool.kind == "read":
            return self.read(arguments.get("id"), arguments.get("query"))
        return self.report(arguments.get("ids"))

    def _made(self, result: Result) -> Result:
        self.history.observe_own(result)
        return result

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        """The records of those ids that are known and have text."""
        found = self.family.find(ids) if ids else {}
        return {id_: record for id_, record in found.items() if text_of(record)}

    def displayed(self, texts: Iterable[str], ids: Collection[str] | None = None) -> Shown:
        """What the intact views in these texts display of the family's documents, or of `ids`."""
        wanted = (text for text in texts if ids is None or not viewed_ids(text).isdisjoint(ids))
        views = [v for text in wanted for v in parse_views(text) if ids is None or v.id in ids]
        records = self.find({view.id for view in views})
        return joined(
            *(
                {view.id: view.displayed_spans}
                for view in views
                if view.id in records and view.agrees_with(text_of(records[view.id]))
            )
        )

    def newly_sent(self, prompt: Iterable[str]) -> Shown:
        """What a prompt displays in the texts that no earlier prompt had."""
        own, others = self.history.take_unsent(prompt)
        return joined(*own, self.displayed(others))

    def citations(
        self,
        answer: object,
        original: Callable[[Hit], _D],
        *,
        shown: Sequence[Shown] = (),
        sent: Sequence[str] = (),
        context: Sequence[str] = (),
    ) -> list[Citation[_D]]:
        """The references in an answer.

        Args:
            answer: A text, or a structured answer.
            original: Makes the framework's own object from a hit.
            shown: Ranges that have reached a model, beside those that the family has noted.
            sent: Texts that have reached a model.
            context: The texts of the citing agent's history.
        """

        def look_up(ids: Collection[str]) -> dict[str, Source[_D]]:
            records = self.find(ids)
            if not records:
                return {}
            parts = [self.family.shown(records), self.displayed(sent, records), *shown]
            in_context = self.displayed(context, records)
            sources = {}
            for id_, record in records.items():
                hit = hit_of(record)
                spans = merged((a, b) for part in parts for a, b in part.get(id_, ()))
                own = in_context.get(id_, ())
                sources[id_] = Source(original(hit), hit.text, hit.metadata, spans, own)
            return sources

        return resolve_citations(answer, look_up, self.family.id_stream)

    def cache(self, context: Iterable[str]) -> DocumentCache:
        """The family as a `DocumentCache` whose ledger is what these texts display."""
        cache = DocumentCache(self.presenter.language or "english")
        cache._join(self.family)
        displayed = self.displayed(context)
        for id_, record in self.find(displayed).items():
            cache._seen.add((record.data_id, TEXT_FIELD), displayed[id_])
        return cache
