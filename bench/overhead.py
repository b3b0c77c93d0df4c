"""What the middleware costs: bytes of checkpoints, and memory over many threads."""

import itertools
import resource
import sqlite3
from collections.abc import Iterator
from typing import Any

from langchain.agents import create_agent
from langchain_core.tools import create_retriever_tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.memory import InMemoryStore

from bench import corpus
from bench.corpus import Turn
from bench.replay import recorded_retriever
from bench.tables import print_table
from examples.scripted import Script, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware


def checkpoint_megabytes(turns: list[Turn], **options: Any) -> str:
    script, database = Script(), sqlite3.connect(":memory:", check_same_thread=False)
    agent = create_agent(ScriptedChatModel(script), checkpointer=SqliteSaver(database), **options)
    for turn in turns:
        script.steps.append(search(turn.query))
        agent.invoke({"messages": [turn.query]}, {"configurable": {"thread_id": "1"}})
    return f"{len(database.serialize()) / 1e6:.1f} MB"


def checkpoint_row(name: str, turns: list[Turn]) -> list[str]:
    def ours(**options: Any) -> str:
        middleware = SidMiddleware(recorded_retriever(turns), **options)
        return checkpoint_megabytes(turns, middleware=[middleware])

    def plain(**options: Any) -> str:
        tool = create_retriever_tool(recorded_retriever(turns), "search", "Searches.", **options)
        return checkpoint_megabytes(turns, tools=[tool])

    with_documents = plain(response_format="content_and_artifact")
    return [name, plain(), with_documents, ours(), ours(store=InMemoryStore())]


def memory_rows(turns: list[Turn]) -> Iterator[list[str]]:
    script = Script()
    middleware = SidMiddleware(recorded_retriever(itertools.cycle(turns)))
    agent = create_agent(ScriptedChatModel(script), middleware=[middleware])
    for count, turn in zip(range(1, 10_001), itertools.cycle(turns)):
        script.steps.append(search(turn.query))
        agent.invoke({"messages": [turn.query]}, {"configurable": {"thread_id": str(count)}})
        script.prompts.clear()
        if count == 1 or count % 2000 == 0:
            yield [f"{count:,}", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"]


if __name__ == "__main__":
    replays = corpus.replays(corpus.arguments(__doc__).parse_args().data)
    turns = {name: list(itertools.chain(*replay)) for name, replay in replays.items()}
    long = turns["squad-dev long"]
    print_table("One search in each thread", ["Threads", "Peak memory"], memory_rows(long))
    print_table(
        "`SqliteSaver` after 50 turns",
        ["Replay", "Plain tool", "Plain tool with Documents", "Ours", "Ours with `store=`"],
        (checkpoint_row(name, own[:50]) for name, own in turns.items()),
    )
