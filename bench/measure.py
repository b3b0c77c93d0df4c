"""Answers kept and tokens spent, judged by the text that a model would receive."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from langchain_core.documents import Document

import sid
from bench.corpus import Turn
from examples import library
from sid._format.parsing import parse_views
from sid._spans import merged
from sid_langchain import SidCompressor

count_tokens = functools.lru_cache(maxsize=20_000)(library.count_tokens)


class Outcome(NamedTuple):
    turn: Turn
    kept: bool
    tokens: int


class Score(NamedTuple):
    percent_kept: float
    times_fewer_tokens: float
    tokens_per_search: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Score":
        kept = [outcome.kept for outcome in outcomes if outcome.turn.is_answerable]
        tokens = sum(outcome.tokens for outcome in outcomes)
        plain = sum(count_tokens(outcome.turn.plain_hits) for outcome in outcomes)
        return cls(100 * sum(kept) / len(kept), plain / tokens, tokens / len(outcomes))

    def __str__(self) -> str:
        return f"{self.percent_kept:.1f}%, {self.times_fewer_tokens:.2f}×"


def halves(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    """All, the tuning half, and the held-out half."""
    return [
        [outcome for outcome in outcomes if outcome.turn.is_held_out in wanted]
        for wanted in ((False, True), (False,), (True,))
    ]


def as_documents(turn: Turn) -> list[Document]:
    return [Document(hit.text, metadata={"source": hit.source}) for hit in turn.hits]


def one_shot_views(turn: Turn, selector: sid.Selector | None) -> str:
    views = SidCompressor(selector=selector).compress_documents(as_documents(turn), turn.query)
    return "\n\n".join(view.page_content for view in views)


def judge(turn: Turn, prompt: Iterable[str]) -> Outcome:
    """Whether the prompt displays the answer in one of this turn's hits; its last text's cost."""
    texts = list(prompt)
    views = [view for text in texts for view in parse_views(text)]
    latest = {view.id for view in parse_views(texts[-1])}
    kept = any(
        turn.is_answered_by(
            hit,
            merged(
                span
                for view in views
                if view.id in latest and view.agrees_with(hit.text)
                for span in view.displayed_spans
            ),
        )
        for hit in turn.hits
    )
    return Outcome(turn, kept, count_tokens(texts[-1]))
