"""A LlamaIndex agent over the help centre, behind the interface that both frameworks' tests use."""

import copy

from llama_index.core.agent.workflow import FunctionAgent, ReActAgent, ToolCallResult
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.storage.chat_store.base_db import MessageStatus
from llama_index.retrievers.bm25 import BM25Retriever

from examples.scripted import Script
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec
from support.corpus import TEXTS, metadata


def nodes():
    hidden = {"excluded_llm_metadata_keys": ["owner", "source"]}
    return [TextNode(text=text, metadata=metadata(t), id_=t, **hidden) for t, text in TEXTS.items()]


def retriever(k=1):
    return BM25Retriever.from_defaults(nodes=nodes(), similarity_top_k=k)


class FunctionRetriever(BaseRetriever):
    def __init__(self, find):
        super().__init__()
        self.find = find

    def _retrieve(self, query_bundle):
        return [NodeWithScore(node=node, score=1.0) for node in self.find(query_bundle.query_str)]


def agent_for(script, kind=FunctionAgent, tools=None, **options):
    llm = SidLLM(ScriptedLLM(script, react=kind is ReActAgent))
    tools = SidToolSpec(retriever()).to_tool_list() if tools is None else tools
    return kind(llm=llm, tools=tools, **options)


async def outputs(run):
    """The tool outputs of a run."""
    found = [e.tool_output async for e in run.stream_events() if isinstance(e, ToolCallResult)]
    await run
    return found


class LlamaIndexChat:
    kind = FunctionAgent

    @staticmethod
    def retriever_of(find):
        return FunctionRetriever(lambda q: [TextNode(text=t, metadata=m) for t, m in find(q)])

    @classmethod
    def wrapping(cls, *functions, others=(), to_hits=None, **options):
        def to_nodes(output):
            return [TextNode(text=text, metadata=own) for text, own in to_hits(output)]

        return cls(tools=others, wrap=dict.fromkeys(functions, to_hits and to_nodes), **options)

    def __init__(self, source=None, *, memory=None, store=None, tools=(), **options):
        self.script, self.memory = Script(), memory or SidMemory.from_defaults(store=store)
        ours = SidToolSpec(source or retriever(), **options).to_tool_list()
        self.agent = agent_for(self.script, self.kind, [*ours, *tools])

    def _with(self, memory):
        other = copy.copy(self)
        other.memory = memory
        return other

    def another_user(self):
        return self._with(SidMemory.from_defaults(store=self.memory.store))

    async def ask(self, *steps, text="A question"):
        self.script.steps.extend(steps)
        run = self.agent.run(text, memory=self.memory, max_iterations=100)
        self.outputs = await outputs(run)
        return [output.content for output in self.outputs]

    async def history(self):
        return await self.memory.aget_all(MessageStatus.ACTIVE)

    async def set_history(self, messages):
        await self.memory.aset(messages)

    async def end(self):
        await self.memory.areset()

    async def fork(self):
        return self._with(self.memory.fork(1)[0])

    async def cache(self):
        return self.memory.cache

    async def citations(self, text):
        return self.memory.citations(text)

    async def helpful_metadata(self):
        return [node.metadata for node in self.outputs[-1].raw_output]

    async def report(self):
        return self.memory.report()


class ReActChat(LlamaIndexChat):
    kind = ReActAgent
