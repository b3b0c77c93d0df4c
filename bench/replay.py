"""Plays a conversation through the core or a real agent, and gives the model's prompts."""

import asyncio
from typing import Any

from langchain.agents import create_agent
from langchain_core.runnables import RunnableLambda
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode

import sid
from bench.corpus import Turn
from bench.measure import as_documents, as_hits
from examples.scripted import Script, search
from examples.scripted.for_langchain import ScriptedChatModel
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_langchain import SidMiddleware
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec


def recorded_retriever(turns: list[Turn]) -> RunnableLambda:
    """Gives each turn's hits in order, as one query may come twice with different hits."""
    remaining = iter(turns)
    return RunnableLambda(lambda _: as_documents(next(remaining)))


class AsLlamaIndex(BaseRetriever):
    def __init__(self, retriever: RunnableLambda) -> None:
        super().__init__()
        self._inner = retriever

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [
            NodeWithScore(node=TextNode(text=document.page_content, metadata=document.metadata))
            for document in self._inner.invoke(query_bundle.query_str)
        ]


def through_core(turns: list[Turn], selector: sid.Selector | None = None) -> list[list[str]]:
    conversation = sid.Conversation(selector=selector)
    masked = sid.mask_repeats([conversation.show(turn.query, as_hits(turn)) for turn in turns])
    # Appending to a history never changes what came before.
    return [masked[: count + 1] for count in range(len(turns))]


def through_langgraph(turns: list[Turn], **options: Any) -> list[list[str]]:
    script = Script(*(search(turn.query) for turn in turns))
    middleware = SidMiddleware(recorded_retriever(turns), **options)
    create_agent(ScriptedChatModel(script), middleware=[middleware]).invoke({"messages": ["Go."]})
    return script.prompts[1:]


def through_llamaindex(turns: list[Turn]) -> list[list[str]]:
    script = Script(*(search(turn.query) for turn in turns))
    tools = SidToolSpec(AsLlamaIndex(recorded_retriever(turns))).to_tool_list()
    agent = FunctionAgent(llm=SidLLM(ScriptedLLM(script)), tools=tools)

    async def run() -> None:
        await agent.run("Go.", memory=SidMemory.from_defaults(), max_iterations=len(turns) + 2)

    asyncio.run(run())
    return script.prompts[1:]
