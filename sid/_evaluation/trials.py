"""One setting tried on search after search, and what it kept and cost."""

import dataclasses
import statistics
import time
from collections.abc import Sequence

from sid._checks import brief_repr, well_formed
from sid._conversation.chains import views_for_chain
from sid._evaluation.evidence import Evidence, Shown
from sid._evaluation.model import Miss, Score
from sid._evaluation.settings import Setting
from sid._format.parsing import ParsedView, parse_views
from sid._format.ranges import resolve_range
from sid._hits import Hit
from sid._presenting.presenter import Presenter
from sid._spans import Span, merged


def plain_text(hits: Sequence[Hit]) -> str:
    return "\n\n".join(hit.text for hit in hits)


class Trial:
    def __init__(
        self, name: str, setting: Setting, shared: Presenter, partial_credit: bool
    ) -> None:
        if not (setting.plain or setting.compress or setting.max_tokens):
            setting = dataclasses.replace(setting, max_tokens=shared.max_tokens)
        self._presenter = shared.with_selector(setting.selector)
        self._presenter.max_tokens, self._presenter.can_read = setting.max_tokens, setting.agent
        self._name, self._setting, self._partial_credit = name, setting, partial_credit
        self._kept: list[float] = []
        self._tokens: list[int] = []
        self._seconds: list[float] = []
        self._misses: list[Miss] = []

    def add(self, index: int, query: str, hits: Sequence[Hit], evidence: Evidence) -> None:
        started = time.perf_counter()
        text, shown = self._show(query, hits[: self._setting.k])
        self._seconds.append(time.perf_counter() - started)
        self._tokens.append(self._presenter.tokens_in(text))
        shown = _in_views(text, hits) if shown is None else _for_copies_too(shown, hits)
        kept, lost = evidence.judge(shown, self._partial_credit)
        if kept is not None:
            self._kept.append(kept)
            if lost:
                self._misses.append(Miss(self._name, index, query, lost, kept, text))

    def _show(self, query: str, hits: Sequence[Hit]) -> tuple[str, Shown | None]:
        """The text for the model, and its ranges of the hits unless its views say them."""
        if self._setting.plain:
            return plain_text(hits), [[(0, len(hit.text))] for hit in hits]
        if self._setting.compress is None:
            return views_for_chain(query, hits, self._presenter).text, None
        match reply := self._setting.compress(query, list(hits)):
            case (str(text), [*shown]) if len(shown) == len(hits):
                return text, [
                    [resolve_range(span, len(hit.text), "strict", self._name) for span in spans]
                    for hit, spans in zip(hits, shown, strict=True)
                ]
        raise TypeError(
            f"compress must give a text, and a list of ranges for each of the {len(hits)} hits, "
            f"got {brief_repr(reply)}"
        )

    def score(self, plain_tokens: int) -> Score:
        tokens = sum(self._tokens)
        return Score(
            name=self._name,
            setting=self._setting,
            kept=statistics.fmean(self._kept) if self._kept else None,
            tokens=statistics.fmean(self._tokens),
            times_fewer=plain_tokens / tokens if tokens else None,
            milliseconds=1000 * statistics.median(self._seconds),
            misses=self._misses,
        )


def _in_views(text: str, hits: Sequence[Hit]) -> Shown:
    """Read back from the text itself, so that only what a model would have is counted."""
    by_length: dict[int, list[ParsedView]] = {}
    for view in parse_views(text):
        by_length.setdefault(view.doc_length, []).append(view)
    return [
        merged(
            span
            for view in by_length.get(len(own), ())
            if view.agrees_with(own)
            for span in view.displayed_spans
        )
        for own in (well_formed(hit.text) for hit in hits)
    ]


def _for_copies_too(shown: Shown, hits: Sequence[Hit]) -> Shown:
    """What is displayed of one hit is displayed of every hit with the same text."""
    by_text: dict[str, list[Span]] = {}
    for hit, spans in zip(hits, shown, strict=False):
        by_text.setdefault(hit.text, []).extend(spans)
    return [merged(by_text.get(hit.text, ())) for hit in hits]
