"""Evidence kept and tokens saved: on the hard sets, the replays, whole pages and snippets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import sid
from bench import corpus
from bench.fts5 import Fts5
from bench.measure import Score, in_agent, in_chain, percent_in_snippets, score, score_conversations
from bench.models import wordllama
from bench.replay import through_core
from bench.tables import print_table

# From a corpus's name, and an embedding model or None, to the default selector for it.
Default = Callable[[str, Callable | None], sid.Passages]


def hard_rows(data: Path, default: Default) -> Iterator[list[object]]:
    long, short = corpus.hard_sets(data, "long"), corpus.hard_sets(data, "short")
    uses = {
        "Chain, long": (long, in_chain, None, None),
        "Chain, short": (short, in_chain, None, None),
        "Agent, long": (long, in_agent, None, None),
        "`Passages(700)`, long": (long, in_chain, 700, None),
        "The same with `embed`": (long, in_chain, 700, wordllama()),
        "Chain, long, with `embed`": (long, in_chain, None, wordllama()),
        "Agent, long, with `embed`": (long, in_agent, None, wordllama()),
    }
    for use, (sets, show, budget, embed) in uses.items():
        scores = {
            name: score(searches, show, replace(default(name, embed), budget=budget))
            for name, searches in sets.items()
        }
        yield [use, Score.across(scores.values()), *(scores.get(name, "") for name in long)]


def replay_rows(data: Path, default: Default) -> Iterator[list[object]]:
    for name, conversations in corpus.replays(data).items():
        selector = default(name.split()[0], None)
        searches = [turn.search() for turns in conversations for turn in turns]
        in_conversation = score_conversations(
            conversations, partial(through_core, selector=selector)
        )
        yield [name, score(searches, in_chain, selector), in_conversation]
    pages, selector = corpus.among_pages(data / "wice"), default("wice", None)
    yield ["wice, five pages", score(pages, in_chain, selector), score(pages, in_agent, selector)]


def print_defaults(data: Path, default: Default) -> None:
    what = "evidence kept, and times fewer tokens than the plain hits"
    headings = ["Use", "Mean", *corpus.hard_sets(data, "long")]
    print_table(f"Hard sets: {what}", headings, hard_rows(data, default))
    print_table(f"Replays: {what}", ["Replay", "Chain", "Agent"], replay_rows(data, default))


def snippet_rows(data: Path) -> Iterator[list[str]]:
    for folder in [data / "squad-dev", data / "tatqa", *sorted(data.glob("xquad-*"))]:
        turns, language = corpus.questions(folder), corpus.language_of(folder)
        settings = [(sid.Windows(), language), (Fts5(), language)]
        settings += [(sid.Passages(50), language), (sid.Passages(50), None)]
        yield [folder.name, *(f"{percent_in_snippets(turns, *own):.1f}%" for own in settings)]


if __name__ == "__main__":
    folder = corpus.arguments(__doc__).parse_args().data
    print_defaults(folder, lambda _, embed: sid.Passages(embed=embed))
    print_table(
        "Snippets: answers kept in 50 words of the whole document",
        ["Set", "Window", "SQLite FTS5", "`Passages(50)`", "With no `language`"],
        snippet_rows(folder),
    )
