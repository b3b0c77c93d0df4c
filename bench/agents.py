"""Answers kept and tokens saved over whole conversations, masked, with no `read` calls."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import sid
from bench import corpus
from bench.corpus import Turn
from bench.measure import Outcome, Score, halves, judge
from bench.replay import through_langgraph, through_llamaindex
from bench.tables import print_table

AGENTS = {
    "Window": partial(through_langgraph, selector=sid.Windows()),
    "Masking alone": partial(through_langgraph, selector=sid.WholeText()),
    "Default, LlamaIndex": through_llamaindex,
    "Default, LangGraph": through_langgraph,
}


def outcomes(conversations: list[list[Turn]], play: Callable) -> list[Outcome]:
    return [
        judge(turn, prompt)
        for turns in conversations
        for turn, prompt in zip(turns, play(turns), strict=True)
    ]


def rows(data: Path) -> Iterator[list[object]]:
    for name, conversations in corpus.replays(data).items():
        *others, default = (outcomes(conversations, play) for play in AGENTS.values())
        yield [name, *map(Score.of, [*others, *halves(default)])]


if __name__ == "__main__":
    print_table(
        "Agent: answers kept, and times fewer tokens than the plain hits",
        ["Replay", *AGENTS, "Tuning half", "Held-out half"],
        rows(corpus.arguments(__doc__).parse_args().data),
    )
