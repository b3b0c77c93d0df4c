"""Answers kept and tokens saved over whole conversations, masked, with no `read` calls."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import sid
from bench import corpus
from bench.measure import score_conversations
from bench.replay import through_core, through_langgraph, through_llamaindex
from bench.tables import print_table

AGENTS = {
    "Window": partial(through_core, selector=sid.Windows()),
    "Masking alone": partial(through_core, selector=sid.WholeText()),
    "Default, LlamaIndex": through_llamaindex,
    "Default, LangGraph": through_langgraph,
}


def rows(data: Path) -> Iterator[list[object]]:
    for name, conversations in corpus.replays(data).items():
        yield [name, *(score_conversations(conversations, play) for play in AGENTS.values())]


if __name__ == "__main__":
    print_table(
        "Agent: answers kept, and times fewer tokens than the plain hits",
        ["Replay", *AGENTS],
        rows(corpus.arguments(__doc__).parse_args().data),
    )
