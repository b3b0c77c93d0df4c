"""What was stored in each released format still opens. Never regenerate these samples."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest
from langchain_core.messages import messages_from_dict
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from llama_index.core.workflow import Context
from support.langchain_chat import LangGraphChat, agent_for, forget_everything, results
from support.llamaindex_chat import LlamaIndexChat, outputs

import sid
from examples.scripted import Script, read, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware
from sid_llamaindex import SidMemory

SAMPLES = Path(__file__).with_name("samples")
HIT = ("Refunds take ten days. Café \0.", {"title": "Refunds", "source": "a.md", "pages": (1, 2)})
REFERENCE = "090994"


def sample(name):
    return json.loads((SAMPLES / name).read_text("utf-8"))


def database(name, folder):
    with contextlib.closing(sqlite3.connect(folder / name)) as connection:
        connection.executescript((SAMPLES / name).read_text("utf-8"))
    return folder / name


def graph_store():
    store = InMemoryStore()
    for namespace, key, value in sample("items-1.json"):
        store.put(tuple(namespace), key, value)
    return store


STORES = {
    "none": lambda folder: {},
    "the graph's": lambda folder: {"graph_store": graph_store()},
    "BaseStore": lambda folder: {"store": graph_store()},
    "SqlStore": lambda folder: {
        "store": sid.SqlStore(f"sqlite:///{database('schema-1.sql', folder)}")
    },
}


async def assert_whole(chat):
    (citation,) = await chat.citations(f"[{REFERENCE}]")
    assert (citation.valid, citation.text, citation.document.metadata) == (True, *HIT)
    text, found = await chat.ask(read(REFERENCE), search("refunds"))
    assert HIT[0] in text
    assert references(found) == [REFERENCE]


async def assert_ends(chat):
    await chat.end()
    assert (await chat.citations(f"[{REFERENCE}]"))[0].document is None
    assert "no document" in (await chat.ask(read(REFERENCE)))[0]
    assert (await chat.citations(f"[{REFERENCE}]"))[0].document is None


@pytest.mark.parametrize(
    ("checkpoints", "store"),
    [
        *(("checkpoints-1.sql", store) for store in STORES),
        *(("summarised-1.sql", store) for store in STORES if store != "none"),
    ],
)
async def test_a_thread(checkpoints, store, tmp_path):
    async with AsyncSqliteSaver.from_conn_string(str(database(checkpoints, tmp_path))) as saver:
        source = LangGraphChat.retriever_of(lambda _: [HIT])
        chat = LangGraphChat(source, saver=saver, name="t", **STORES[store](tmp_path))
        await assert_whole(chat)
        await chat.set_history([])
        forget_everything()
        await assert_whole(chat)
        await assert_ends(chat)


@pytest.mark.parametrize(
    ("messages", "store"),
    [
        ("messages-1.json", "none"),
        *(("messages-with-store-1.json", s) for s in ("BaseStore", "SqlStore")),
    ],
)
@pytest.mark.parametrize("graph", ["seeded thread", "no checkpointer", "hand-built"])
async def test_messages(messages, store, graph, tmp_path):
    history, options = messages_from_dict(sample(messages)), STORES[store](tmp_path)
    chat = LangGraphChat(LangGraphChat.retriever_of(lambda _: [HIT]), name="t", **options)
    if graph == "seeded thread":
        await chat.set_history(history)
        return await assert_whole(chat)
    middleware, call = SidMiddleware(**options), read(REFERENCE)
    if graph == "hand-built":
        built = StateGraph(MessagesState).add_node("tools", ToolNode(middleware.tools))
        agent = built.add_edge(START, "tools").compile(chat.saver)
        history.append(ScriptedChatModel(Script(call)).invoke("Q"))
    else:
        agent = agent_for(Script(call), middleware)
    state = await agent.ainvoke({"messages": history}, chat.config)
    assert HIT[0] in results(state)[-1]
    (citation,) = middleware.citations(state, chat.config, text=REFERENCE)
    assert (citation.valid, citation.document.metadata) == (True, HIT[1])


def test_a_family_that_a_cache_stored(tmp_path):
    cache = sid.DocumentCache(**STORES["SqlStore"](tmp_path), family="t")
    assert cache.get_document_from_model_facing_id(REFERENCE)["content"] == HIT[0]


async def test_a_memory_on_sql(tmp_path):
    uri = f"sqlite+aiosqlite:///{database('memory-1.sql', tmp_path)}"
    for check in (assert_whole, assert_whole, assert_ends):
        memory = SidMemory.from_defaults("s", async_database_uri=uri)
        await check(LlamaIndexChat(LlamaIndexChat.retriever_of(lambda _: [HIT]), memory=memory))
        await memory.sql_store._async_engine.dispose()


async def test_a_context():
    chat = LlamaIndexChat(LlamaIndexChat.retriever_of(lambda _: [HIT]))
    chat.script.steps.extend([search("refunds"), lambda prompt: read(references(prompt[-1])[0])])
    ctx = Context.from_dict(chat.agent, sample("context-1.json"))
    assert HIT[0] in (await outputs(chat.agent.run("Q", ctx=ctx)))[1].content
