"""The CPU time of one agent turn, beside a plain retriever tool's, as a conversation grows."""

import asyncio
import itertools
import os
import random
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import create_retriever_tool
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.memory import Memory
from llama_index.core.tools import RetrieverTool

from bench import corpus
from bench.replay import AsLlamaIndex
from bench.tables import print_table
from examples.scripted import Script, search
from examples.scripted.for_langchain import ScriptedChatModel
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_langchain import SidMiddleware
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec

HIT_CHARS = 4000
# The turns that are timed, up to each mark.
WINDOW = 9
Ask = Callable[[str], Awaitable[None]]


class Recorded(BaseRetriever):
    """Gives the hits of the turn that is being played."""

    hits: list[Document] = []  # noqa: RUF012

    def _get_relevant_documents(self, query: str, **kwargs: Any) -> list[Document]:
        return self.hits


class Idle(ScriptedChatModel):
    """Never reads its prompt, so that the plain turn is the framework's time alone."""

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        return super()._generate([])


def searches(text: str, queries: list[str]) -> Iterator[tuple[str, list[Document]]]:
    """Five hits for each, half of them new."""
    rng, earlier = random.Random(0), []
    for turn in itertools.count():
        new = [
            Document(text[start : start + HIT_CHARS], metadata={"source": f"{start}.md"})
            for start in rng.sample(range(len(text) - HIT_CHARS), 2 + turn % 2 if turn else 5)
        ]
        hits = new + rng.sample(earlier, 5 - len(new))
        earlier += new
        yield rng.choice(queries), hits


def langgraph(retriever: Recorded, is_ours: bool, model_class: type = ScriptedChatModel) -> Ask:
    plain = {"tools": [create_retriever_tool(retriever, "search", "Searches.")]}
    options = {"middleware": [SidMiddleware(retriever)]} if is_ours else plain
    script, messages = Script(), []
    agent = create_agent(model_class(script), **options)

    async def ask(query: str) -> None:
        script.steps.append(search(query))
        messages[:] = agent.invoke({"messages": [*messages, query]})["messages"]
        script.prompts.clear()

    return ask


def llamaindex(retriever: Recorded, is_ours: bool, memory_class: type[Memory] = SidMemory) -> Ask:
    script, source = Script(), AsLlamaIndex(retriever)
    if is_ours:
        llm, tools = SidLLM(ScriptedLLM(script)), SidToolSpec(source).to_tool_list()
    else:
        llm, tools = ScriptedLLM(script), [RetrieverTool.from_defaults(source, name="search")]
    agent = FunctionAgent(llm=llm, tools=tools)
    memory = (memory_class if is_ours else Memory).from_defaults()

    async def ask(query: str) -> None:
        script.steps.append(search(query))
        await agent.run(query, memory=memory)
        script.prompts.clear()

    return ask


async def play(
    make: Callable[[Recorded, bool], Ask], marks: list[int], text: str, queries: list[str]
) -> list[tuple[float, float]]:
    """The plain agent's median time and ours, at each mark. The two take turns."""
    retriever, times = Recorded(), ([], [])
    agents = [make(retriever, is_ours) for is_ours in (False, True)]
    for query, retriever.hits in itertools.islice(searches(text, queries), marks[-1] + WINDOW):
        for ask, own in zip(agents, times, strict=True):
            start = time.process_time()
            await ask(query)
            own.append(time.process_time() - start)
    windows = [slice(mark - WINDOW // 2, mark + WINDOW // 2 + 1) for mark in marks]
    return [(statistics.median(times[0][w]), statistics.median(times[1][w])) for w in windows]


AGENTS = {
    "LangGraph": (langgraph, [10, 100, 400]),
    "LangGraph, idle model": (lambda *given: langgraph(*given, Idle), [10, 100, 400]),
    "LlamaIndex, `SidMemory`": (llamaindex, [10, 150, 1000]),
    "LlamaIndex, `Memory`": (lambda *given: llamaindex(*given, Memory), [10, 150, 1000]),
}


def rows(names: list[str], text: str, queries: list[str]) -> Iterator[list[str]]:
    for name in names:
        make, marks = AGENTS[name]
        for mark, (plain, ours) in zip(
            marks, asyncio.run(play(make, marks, text, queries)), strict=True
        ):
            times = (f"{seconds * 1000:.1f} ms" for seconds in (plain, ours))
            yield [name, f"{mark:,}", *times, f"{ours / plain:.2f}×"]


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--only", default="", help="a part of the agents' names")
    options = parser.parse_args()
    folder = options.data / "squad-dev"
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print_table(
        f"Medians of the {WINDOW} turns around each mark",
        ["Agent", "Turns so far", "Plain tool", "Ours", "Ratio"],
        rows(
            [name for name in AGENTS if options.only in name],
            "\n\n".join(corpus.documents(folder).values()),
            [turn.query for turn in corpus.questions(folder)],
        ),
    )
