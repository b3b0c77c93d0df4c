import asyncio
import contextlib
import gc
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore
from support.checker import markers_in
from support.corpus import TEXTS, metadata
from support.langchain_chat import (
    LangGraphChat,
    agent_for,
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
from sid._agents.hits import Hit
from sid._agents.recall import RECALL
from sid_langchain import SidMiddleware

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
    cache = await LangGraphChat(name="t", **stores).cache()
    texts = [cache.get_document_from_model_facing_id(id_)["content"] for id_ in ids]
    assert texts == [f"{query} {n}" for query in "abcd" for n in range(700)]


async def test_an_id_whose_document_was_lost_never_names_another():
    texts = {}
    for number in range(5000):
        text = f"Note {number}."
        id_ = next(sid.IdStream().derived(Hit(text, {}, {}).identify([])[0]))
        if (rival := texts.setdefault(id_, text)) != text:
            break
    source, saver = LangGraphChat.retriever_of(lambda query: [(query, {})]), InMemorySaver()
    chat = LangGraphChat(source, saver=saver, name="t")
    assert references((await chat.ask(search(text)))[0]) == [id_]
    await chat.set_history([("user", f"Summary: see [{id_}].")])
    (found,) = await LangGraphChat(source, saver=saver, name="t").ask(search(rival))
    assert references(found) != [id_]


async def test_a_newer_format_is_refused():
    chat = LangGraphChat()
    await chat.ask(SEARCH)
    history = await chat.history()
    history[2].artifact["sid"] = 2
    with pytest.raises(sid.StoreError, match="format version 2"):
        chat.sid.citations(history, chat.config)


async def test_threads_that_memory_has_let_go_still_work(monkeypatch):
    monkeypatch.setattr(RECALL, "max_bytes", 50_000)
    chat = LangGraphChat()
    reference = references((await chat.ask(SEARCH))[0])[0]
    await asyncio.gather(*(chat.another_user().ask() for _ in range(30)))
    gc.collect()
    assert RECALL.nbytes <= 50_000
    assert RECALL.get((chat.sid._scopes._owner, chat.config["configurable"]["thread_id"])) is None
    (citation,) = await chat.citations(reference)
    assert citation.document.page_content == TEXTS["refunds"]
    assert (citation.document.metadata, citation.valid) == (metadata("refunds"), True)


@pytest.mark.parametrize("key", ["messages", "chat"])
def test_a_hand_built_graph_reads_after_a_restart(key):
    saver, config = InMemorySaver(), thread()

    def restart_and_call(call):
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
    await chat.ask()
    await chat.set_history([])
    assert (await chat.citations(reference))[0].valid


async def test_paging_through_a_long_document_stores_it_once():
    chat = LangGraphChat(LangGraphChat.retriever_of(lambda _: [("Long text. " * 9000, {})]))
    id_ = references((await chat.ask(SEARCH))[0])[0][:6]

    async def copies():
        return sum("texts" in m.artifact for m in await chat.history() if m.type == "tool")

    await chat.ask(read(id_), read(f"{id_}#10000:20000"))
    assert await copies() == 1
    await chat.set_history([])
    await chat.ask(read(id_))
    assert await copies() == 1
