"""Works out what each agent was shown of each document, and what each turn cost."""

import html
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sid._checks import check_list
from sid._format.masking import mask_repeats
from sid._format.parsing import ParsedView, parse_views
from sid._report.model import Coverage, DocumentFigures, Turn
from sid._report.page import render_page
from sid._spans import Span, gaps, merged
from sid.document_cache import DocumentCache
from sid.stores._family import Record


class Transcript(NamedTuple):
    """A history as `mask_repeats` takes it, and the fork that holds its documents."""

    texts: Sequence[str]
    verbatim: Collection[int]
    cache: DocumentCache
    mask: bool = True
    restarts: Collection[int] = ()


Agent = DocumentCache | Transcript | Sequence[str]


@dataclass(frozen=True, repr=False)
class Report:
    """The figures behind the page. In a notebook, it displays as the page."""

    documents: list[DocumentFigures]
    turns: list[Turn]
    # Unless a tokenizer was given, a token is taken to be four bytes.
    tokens_are_estimates: bool

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON for logs, without the documents' text."""
        data = asdict(self)
        for document in data["documents"]:
            document["length"] = len(document.pop("text"))
        return data

    def to_html(self) -> str:
        """A whole page, with no scripts and nothing to fetch."""
        return render_page(self.documents, self.turns, self.tokens_are_estimates)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def __repr__(self) -> str:
        sent = sum(turn.sent_tokens for turn in self.turns)
        plain = sum(turn.plain_tokens for turn in self.turns)
        tokens = f" sent_tokens={sent} plain_tokens={plain}" if self.turns else ""
        return f"<Report documents={len(self.documents)} turns={len(self.turns)}{tokens}>"


def report(
    agents: Agent | Mapping[str, Agent],
    *,
    cache: DocumentCache | None = None,
    count_tokens: Callable[[str], int] | None = None,
) -> Report:
    """Report on one agent, or several by name.

    An agent is a fork, or the texts of its prompt, whose documents `cache` holds. Only texts
    have turns: a fork keeps no log.
    """
    tally = _Tally(count_tokens or (lambda text: -(-len(text.encode(errors="replace")) // 4)))
    for name, agent in (agents if isinstance(agents, Mapping) else {"agent": agents}).items():
        if isinstance(agent, DocumentCache):
            tally.add_fork(name, agent)
        elif isinstance(agent, Transcript):
            tally.add_transcript(name, agent)
        elif cache is None:
            raise TypeError("to report on texts, pass the cache= that holds their documents")
        else:
            tally.add_transcript(name, Transcript(check_list("texts", agent), (), cache))
    return Report(tally.documents(), tally.turns, count_tokens is None)


class _Tally:
    def __init__(self, count_tokens: Callable[[str], int]) -> None:
        self.turns: list[Turn] = []
        self._count_tokens = count_tokens
        self._agents: list[str] = []
        self._titles: dict[tuple[str, str], str] = {}
        self._spans: dict[tuple[str, str, str], tuple[list[Span], list[Span]]] = {}

    def add_fork(self, agent: str, fork: DocumentCache) -> None:
        self._agents.append(agent)
        for record in filter(None, map(fork._family.get, fork.documents)):
            for field, text in record.document.items():
                if shown := fork._seen.get((record.data_id, field)):
                    self._add(agent, record, text, shown, fork._masked.get((record.data_id, field)))

    def add_transcript(self, agent: str, transcript: Transcript) -> None:
        self._agents.append(agent)
        texts, verbatim, cache, mask, restarts = transcript
        sent = mask_repeats(texts, verbatim=verbatim, restarts=restarts) if mask else texts
        views = [list(parse_views(text)) for text in sent]
        records = cache._family.find({view.id for own in views for view in own})
        for index, (message, own) in enumerate(zip(sent, views, strict=True)):
            hits = {}
            for view in own:
                if (record := records.get(view.id)) and (text := _text_behind(view, record)):
                    hits[view.id] = text
                    self._add(agent, record, text, view.displayed_spans, view.markers)
            if hits:
                # With plain hits there would have been nothing more to read.
                plain = 0 if index in verbatim else self._count_tokens("\n\n".join(hits.values()))
                tool: Literal["read", "search"] = "read" if index in verbatim else "search"
                self.turns.append(Turn(agent, tool, list(hits), self._count_tokens(message), plain))

    def _add(
        self, agent: str, record: Record, text: str, shown: Sequence[Span], masked: Sequence[Span]
    ) -> None:
        self._titles[record.id, text] = str(record.document.get("title") or "")
        all_shown, all_masked = self._spans.setdefault((record.id, text, agent), ([], []))
        all_shown += shown
        all_masked += masked

    def documents(self) -> list[DocumentFigures]:
        return [
            DocumentFigures(
                id_, title, text, {a: self._coverage(id_, text, a) for a in self._agents}
            )
            for (id_, text), title in self._titles.items()
        ]

    def _coverage(self, model_facing_id: str, text: str, agent: str) -> Coverage:
        shown, masked = map(merged, self._spans.get((model_facing_id, text, agent), ([], [])))
        return Coverage(shown, masked, gaps(merged(shown + masked), 0, len(text)))


def _text_behind(view: ParsedView, record: Record) -> str | None:
    texts = (value for value in record.document.values() if isinstance(value, str))
    return next(filter(view.agrees_with, texts), None)
