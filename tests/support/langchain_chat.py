"""A LangGraph agent over the help centre, behind the interface that both frameworks' tests use."""

import uuid

from langchain.agents import create_agent
from langchain_community.retrievers import BM25Retriever
from langchain_core.documents import Document
from langchain_core.messages import RemoveMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from examples.scripted import Script
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware
from sid_langchain._calls import BY_KEY
from support.corpus import TEXTS, metadata


def documents():
    return [Document(text, metadata=metadata(topic), id=topic) for topic, text in TEXTS.items()]


def retriever(k=1):
    return BM25Retriever.from_documents(documents(), k=k)


def question(text="A question"):
    return {"messages": [("user", text)]}


def thread(name=None):
    return {"configurable": {"thread_id": name or uuid.uuid4().hex}}


def results(state):
    return [message.text for message in state["messages"] if message.type == "tool"]


def agent_for(script, *middleware, **options):
    middleware = middleware or [SidMiddleware(retriever())]
    return create_agent(ScriptedChatModel(script), middleware=middleware, **options)


def forget_everything():
    """As a new process would have."""
    BY_KEY.clear()


class LangGraphChat:
    @staticmethod
    def retriever_of(find):
        """`find(query)` gives the text and metadata of each hit."""
        return RunnableLambda(lambda query: [Document(t, metadata=m) for t, m in find(query)])

    @classmethod
    def wrapping(cls, *functions, others=(), to_hits=None, **options):
        """An agent with these tools, of which `others` are not wrapped."""

        def to_documents(output):
            return [Document(text, metadata=own) for text, own in to_hits(output)]

        wrap = {function.__name__: to_hits and to_documents for function in functions}
        return cls(tools=[*functions, *others], wrap=wrap, **options)

    def __init__(
        self, source=None, *, saver=None, graph_store=None, name=None, tools=(), **options
    ):
        self.script, self.config, self.graph_store = Script(), thread(name), graph_store
        self.sid = SidMiddleware(source or retriever(), **options)
        self.saver = saver or InMemorySaver()
        self.agent = agent_for(
            self.script, self.sid, tools=tools, checkpointer=self.saver, store=graph_store
        )

    def another_user(self):
        other = object.__new__(LangGraphChat)
        vars(other).update(vars(self), config=thread())
        return other

    async def ask(self, *steps, text="A question"):
        """One turn. Returns its tool results as the history holds them."""
        self.script.steps.extend(steps)
        before = len(await self.history())
        state = await self.agent.ainvoke(question(text), self.config)
        return results({"messages": state["messages"][before:]})

    async def state(self):
        return await self.agent.aget_state(self.config)

    async def history(self):
        return (await self.state()).values.get("messages", [])

    async def set_history(self, messages):
        update = {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *messages]}
        await self.agent.aupdate_state(self.config, update, as_node="__start__")

    async def end(self):
        """Through the framework alone."""
        await self.saver.adelete_thread(self.config["configurable"]["thread_id"])

    async def fork(self):
        other = self.another_user()
        await other.set_history(await self.history())
        return other

    async def cache(self):
        return await self.sid.acache_for(await self.state(), self.config, store=self.graph_store)

    async def citations(self, text):
        state = await self.state()
        return await self.sid.acitations(state, self.config, text=text, store=self.graph_store)

    async def helpful_metadata(self):
        return [
            d.metadata for d in await self.sid.ahelpful_documents(await self.state(), self.config)
        ]

    async def report(self):
        return await self.sid.areport(await self.state(), self.config)
