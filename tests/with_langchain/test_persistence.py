import asyncio
import contextlib
import gc
import json
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import messages_from_dict, messages_to_dict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import AsyncSqliteStore
from support.checker import markers_in
from support.corpus import TEXTS, metadata
from support.langchain_chat import (
    LangGraphChat,
    agent_for,
    forget_everything,
    question,
    results,
    retriever,
    thread,
)
from support.machine import Process
from support.workers import alternate

import sid
from examples.scripted import Call, Script, read, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid.adapters import RECENT
from sid_langchain import SidMiddleware
from sid_langchain._calls import BY_KEY

SEARCH = search("refunds ref3")


def turn(place, call, reference):
    """One turn of the thread that lives at `place`, as a server's worker would take it."""
    url, use_sql_store = place
    with contextlib.ExitStack() as stack:
        if url.startswith("postgresql"):
            saver = stack.enter_context(PostgresSaver.from_conn_string(url))
            store = stack.enter_context(PostgresStore.from_conn_string(url))
            saver.setup()
            store.setup()
        else:
            path = url.removeprefix("sqlite:///")
            saver, store = stack.enter_context(SqliteSaver.from_conn_string(f"{path}-saver")), None
        script, config = Script(Call(*call)), thread("t")
        ours = SidMiddleware(retriever(), store=sid.SqlStore(url) if use_sql_store else None)
        state = agent_for(script, ours, checkpointer=saver, store=store).invoke(question(), config)
        cited = ours.citations(state, config, text=reference, store=store)
    quotes = [[c.status, c.text, c.document.metadata] for c in cited]
    return results(state)[-1], markers_in(script)[-1], quotes


@pytest.mark.parametrize("use_sql_store", [False, True])
def test_a_thread_alternates_between_two_processes(database_url, use_sql_store):
    with Process("with_langchain.test_persistence", "turn") as other:
        alternate(turn, other, [database_url, use_sql_store])


@pytest.fixture(params=["graph's store", "BaseStore", "SqlStore"])
def stores(request, tmp_path):
    if request.param == "SqlStore":
        return {"store": sid.SqlStore(f"sqlite:///{tmp_path}/sid.db")}
    return {"store" if request.param == "BaseStore" else "graph_store": InMemoryStore()}


async def test_a_store_keeps_ids_that_left_the_messages_until_they_are_deleted(stores):
    saver = InMemorySaver()

    def restart(name="t"):
        forget_everything()
        return LangGraphChat(saver=saver, name=name, **stores)

    chat = restart()
    reference = references((await chat.ask(SEARCH))[0])[0]
    await restart("t2").ask(search("privacy"))
    await chat.set_history([])
    assert (await restart().citations(reference))[0].valid
    assert "plan ref3." in (await restart().ask(read(reference)))[0]
    assert "no document" in (await restart("t2").ask(read(reference)))[0]

    await chat.set_history([])
    chat.sid.delete_documents(chat.config, store=chat.graph_store)
    assert "no document" in (await chat.ask(read(reference)))[0]
    assert len((await restart("t2").cache()).documents) == 1


async def test_parallel_searches_with_clashing_ids_agree_with_the_store(stores):
    source = LangGraphChat.retriever_of(lambda q: [(f"{q} {n}", {}) for n in range(700)])
    chat = LangGraphChat(source, name="t", selector=sid.WholeText(), **stores)
    found = await chat.ask([search(query) for query in "abcd"])
    ids = references("".join(found))
    forget_everything()
    cache = await LangGraphChat(saver=chat.saver, name="t", **stores).cache()
    texts = [cache.get_document_from_model_facing_id(id_)["content"] for id_ in ids]
    assert texts == [f"{query} {n}" for query in "abcd" for n in range(700)]


async def test_an_id_whose_document_was_lost_never_names_another():
    texts = {}
    for number in range(9000):
        text = f"Note {number}."
        (id_,) = references(sid.Conversation().show("note", [text]))
        if (rival := texts.setdefault(id_, text)) != text:
            break
    source, saver = LangGraphChat.retriever_of(lambda query: [(query, {})]), InMemorySaver()
    chat = LangGraphChat(source, saver=saver, name="t")
    assert references((await chat.ask(search(text)))[0]) == [id_]
    for history in (await chat.history(), [("user", f"Summary: see [{id_}].")]):
        copy = chat.another_user()
        await copy.set_history(history)
        assert references((await copy.ask(search(rival)))[0]) != [id_]
    assert references((await (await chat.fork()).ask(search(text)))[0]) == [id_]
    assert references((await chat.another_user().ask(search(rival)))[0]) == [id_]


async def test_a_newer_format_is_refused():
    chat = LangGraphChat()
    await chat.ask(SEARCH)
    history = await chat.history()
    history[2].artifact["sid"] = 3
    with pytest.raises(sid.StoreError, match="format version 3"):
        chat.sid.citations(history[:3], chat.config)


async def test_threads_that_memory_has_let_go_still_work(monkeypatch):
    monkeypatch.setattr(RECENT, "max_bytes", 50_000)
    chat = LangGraphChat()
    reference = references((await chat.ask(SEARCH))[0])[0]
    await asyncio.gather(*(chat.another_user().ask() for _ in range(30)))
    gc.collect()
    assert RECENT.nbytes <= 50_000
    assert (await chat.history())[2].artifact["key"] not in BY_KEY
    (citation,) = await chat.citations(reference)
    assert citation.document.page_content == TEXTS["refunds"]
    assert (citation.document.metadata, citation.valid) == (metadata("refunds"), True)


@pytest.mark.parametrize("key", ["messages", "chat"])
def test_a_hand_built_graph_reads_after_a_restart(key):
    saver, config = InMemorySaver(), thread()

    def restart_and_call(call):
        forget_everything()
        tools = {tool.name: tool for tool in SidMiddleware(retriever()).tools}

        def by_hand(state):
            return {key: [tools[c["name"]].invoke(c) for c in state[key][-1].tool_calls]}

        graph = StateGraph(TypedDict("State", {key: Annotated[list, add_messages]}))
        node = by_hand if key == "messages" else ToolNode(tools.values(), messages_key=key)
        graph.add_node("tools", node).add_edge(START, "tools")
        request = ScriptedChatModel(Script(call)).invoke("Q")
        return graph.compile(saver).invoke({key: [request]}, config)[key][-1].text

    assert "plan ref3." in restart_and_call(read(references(restart_and_call(SEARCH))[0]))


async def test_what_was_shown_before_a_restart_stays_shown_once_it_is_summarised():
    saver = InMemorySaver()
    reference = references((await LangGraphChat(saver=saver, name="t").ask(SEARCH))[0])[0]
    chat = LangGraphChat(saver=saver, name="t")
    await chat.set_history([])
    forget_everything()
    assert (await chat.citations(reference))[0].valid


def stored_bytes(saver):
    writes = (write[2][1] for own in saver.writes.values() for write in own.values())
    return [*(blob[1] for blob in saver.blobs.values()), *writes]


async def test_with_only_a_checkpointer_each_document_is_stored_once():
    chat = LangGraphChat()
    id_ = references((await chat.ask([SEARCH, SEARCH]))[0])[0][:6]
    for call in (SEARCH, read(id_), SEARCH):
        forget_everything()
        await chat.ask(call)
    (packed,) = (
        d for e in (await chat.state()).values["sid_entries"] for d in e.get("documents", ())
    )
    assert sum(data.count(packed["text"].encode()) for data in stored_bytes(chat.saver)) == 1


async def test_with_any_store_the_checkpoints_have_no_documents(stores):
    chat = LangGraphChat(**stores)
    await chat.ask(SEARCH)
    assert set((await chat.history())[2].artifact) == {"sid", "key", "entry", "ids"}
    assert not any(b"documents" in data for data in stored_bytes(chat.saver))


def test_without_a_checkpointer_the_messages_carry_a_long_document_once():
    source = LangGraphChat.retriever_of(lambda _: [("Long text. " * 9000, {}), ("Short.", {})])
    script = Script(SEARCH, SEARCH)
    agent = agent_for(script, SidMiddleware(source))
    messages = agent.invoke(question())["messages"]
    assert [len(m.artifact["documents"]) for m in messages if m.type == "tool"] == [2, 1]
    forget_everything()
    script.steps.append(read(references(messages[2].text)[0][:6]))
    saved = messages_from_dict(json.loads(json.dumps(messages_to_dict(messages))))
    assert "Long text." in results(agent.invoke({"messages": [*saved, "More?"]}))[-1]


async def test_a_damaged_entry_is_named():
    messages = agent_for(Script(SEARCH)).invoke(question())["messages"]
    saved = messages_from_dict(json.loads(json.dumps(messages_to_dict(messages))))
    del saved[2].artifact["documents"][0]["data_id"]
    forget_everything()
    with pytest.raises(sid.StoreError, match=f"entry {saved[2].artifact['entry']} .* is damaged"):
        SidMiddleware().citations(saved)


async def test_an_async_saver_and_store(tmp_path):
    async with (
        AsyncSqliteSaver.from_conn_string(f"{tmp_path}/saver.db") as saver,
        AsyncSqliteStore.from_conn_string(f"{tmp_path}/store.db") as store,
    ):
        await store.setup()
        chat = LangGraphChat(saver=saver, graph_store=store)
        reference = references((await chat.ask(SEARCH))[0])[0]
        forget_everything()
        assert (await chat.citations(reference))[0].valid
        assert "plan ref3." in (await chat.ask(read(reference)))[0]
        await chat.sid.adelete_documents(chat.config, store=store)
        assert await store.asearch(("sid",)) == []


def test_tools_called_outside_any_graph_share_a_thread():
    middleware, config = SidMiddleware(retriever()), thread()
    find, open_ = middleware.tools
    reference = references(find.invoke("refunds ref3", config))[0]
    assert "plan ref3." in open_.invoke(reference, config)
    assert "no document" in open_.invoke(reference, thread())
    assert middleware.citations([], config, text=reference)[0].valid
    middleware.delete_documents(config)
    assert "no document" in open_.invoke(reference, config)
