"""Answers kept and tokens saved when each search stands alone."""

from collections.abc import Iterator
from pathlib import Path

import sid
from bench import corpus
from bench.corpus import Turn
from bench.fts5 import Fts5
from bench.measure import Outcome, Score, count_tokens, halves, judge, one_shot_views
from bench.tables import print_table

HALVES = ["Tuning half", "Held-out half"]


def snippets(turns: list[Turn], selector: sid.Selector, language: str) -> list[Outcome]:
    outcomes = []
    for turn in turns:
        (hit,) = turn.hits
        (spans,) = selector.select(turn.query, [hit.text], language=language)
        tokens = sum(count_tokens(hit.text[start:end]) for start, end in spans)
        outcomes.append(Outcome(turn, turn.is_answered_by(hit, spans), tokens))
    return outcomes


def snippet_rows(data: Path) -> Iterator[list[str]]:
    for folder in corpus.sets(data, having="questions.jsonl"):
        turns, language = corpus.questions(folder), corpus.language_of(folder)
        window, fts5, passages = (
            snippets(turns, selector, language)
            for selector in (sid.Windows(), Fts5(), sid.Passages(budget=50))
        )
        scores = map(Score.of, [window, fts5, *halves(passages)])
        yield [folder.name, *(f"{s.percent_kept:.1f}% ({s.tokens_per_search:.0f})" for s in scores)]


def one_shot(conversations: list[list[Turn]], selector: sid.Selector | None) -> list[Outcome]:
    turns = [turn for conversation in conversations for turn in conversation]
    return [judge(turn, [one_shot_views(turn, selector)]) for turn in turns]


def one_shot_rows(data: Path) -> Iterator[list[object]]:
    for name, conversations in corpus.replays(data).items():
        window, fts5, ours = (one_shot(conversations, s) for s in (sid.Windows(), Fts5(), None))
        scores = [Score.of(outcomes) for outcomes in (window, fts5, *halves(ours))]
        plain = scores[0].tokens_per_search * scores[0].times_fewer_tokens
        yield [name, f"100%, {plain:,.0f} tokens", *scores]


if __name__ == "__main__":
    folder = corpus.arguments(__doc__).parse_args().data
    print_table(
        "Snippet: answers kept in 50 words of the whole document (mean tokens of text)",
        ["Set", "Window", "SQLite FTS5", "`Passages(50)`", *HALVES],
        snippet_rows(folder),
    )
    print_table(
        "One-shot: answers kept, and times fewer tokens than the plain hits",
        ["Replay", "Plain hits", "Window", "SQLite FTS5", "Default", *HALVES],
        one_shot_rows(folder),
    )
