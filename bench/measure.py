"""Evidence kept and tokens spent, judged by the text that a model would receive."""

import functools
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from langchain_core.documents import Document

import sid
from bench.corpus import Chunk, Search, Span, Turn
from examples import library
from sid._format.parsing import parse_views
from sid._spans import merged

count_tokens = functools.lru_cache(maxsize=20_000)(library.count_tokens)


class Outcome(NamedTuple):
    # The share of the evidence, or None if the plain hits had none.
    kept: float | None
    tokens: int
    plain_tokens: int


class Score(NamedTuple):
    percent_kept: float
    times_fewer_tokens: float
    tokens_per_search: float

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Score":
        kept, tokens, plain = zip(*outcomes, strict=True)
        percent = 100 * statistics.fmean(share for share in kept if share is not None)
        return cls(percent, sum(plain) / sum(tokens), statistics.fmean(tokens))

    @classmethod
    def across(cls, scores: Iterable["Score"]) -> "Score":
        """Every set counts the same."""
        kept, times, tokens = zip(*scores, strict=True)
        return cls(statistics.mean(kept), statistics.geometric_mean(times), statistics.mean(tokens))

    def __str__(self) -> str:
        return f"{self.percent_kept:.1f}%, {self.times_fewer_tokens:.2f}×"


def share_kept(search: Search, shown: Sequence[Sequence[Span]]) -> float | None:
    return as_question(search).kept(shown, partial_credit=not search.is_all_or_nothing)


def displayed(hits: Sequence[Chunk], prompt: Iterable[str]) -> list[list[Span]]:
    views = [view for text in prompt for view in parse_views(text)]
    return [
        merged(span for v in views if v.agrees_with(hit.text) for span in v.displayed_spans)
        for hit in hits
    ]


def as_documents(search: Search | Turn) -> list[Document]:
    return [Document(hit.text, metadata={"source": hit.source}) for hit in search.hits]


def as_hits(search: Search | Turn) -> list[sid.Hit]:
    return [sid.Hit(hit.text, {"source": hit.source}) for hit in search.hits]


def as_question(search: Search) -> sid.Question:
    return sid.Question(search.query, evidence=search.evidence, hits=as_hits(search))


def in_chain(selector: sid.Selector | None) -> sid.Setting:
    return sid.Setting(selector)


def in_agent(selector: sid.Selector | None) -> sid.Setting:
    return sid.Setting(selector, agent=True)


def score(searches: Sequence[Search], use: Callable, selector: sid.Selector | None = None) -> Score:
    """Each search by itself, `in_chain` or `in_agent`."""
    result = sid.evaluate(
        None,
        map(as_question, searches),
        settings=[use(selector)],
        partial_credit=not searches[0].is_all_or_nothing,
        count_tokens=count_tokens,
    )[0]
    return Score(100 * result.kept, result.times_fewer, result.tokens)


def score_conversations(conversations: Iterable[list[Turn]], play: Callable) -> Score:
    """`play` gives the prompt after each turn. An answer counts once any plain hit has held it."""
    outcomes = []
    for turns in conversations:
        hits: list[Chunk] = []
        for turn, prompt in zip(turns, play(turns), strict=True):
            hits += [hit for hit in turn.hits if hit.source == turn.source and hit not in hits]
            so_far = turn._replace(hits=hits).search()
            kept = share_kept(so_far, displayed(hits, prompt))
            plain = count_tokens(turn.search().plain_hits)
            outcomes.append(Outcome(kept, count_tokens(prompt[-1]), plain))
    return Score.of(outcomes)


def percent_in_snippets(
    turns: Iterable[Turn], selector: sid.Selector, language: str | None
) -> float:
    """Answers kept of whole documents, with no markup."""
    shares = [
        share_kept(
            turn.search(), selector.select(turn.query, [turn.hits[0].text], language=language)
        )
        for turn in turns
    ]
    return 100 * statistics.fmean(shares)
