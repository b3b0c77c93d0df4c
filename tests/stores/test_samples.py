"""What was stored in each released format still opens. Never regenerate these samples."""

import json
import sqlite3
from pathlib import Path

import pytest
from langchain_core.messages import messages_from_dict
from langgraph.store.memory import InMemoryStore
from support.langchain_chat import LangGraphChat

import sid
from examples.scripted import search

SAMPLES = Path(__file__).with_name("samples")
HIT = ("Refunds take ten days. Café \0.", {"title": "Refunds", "source": "a.md", "pages": (1, 2)})
REFERENCE = "090994"


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


async def from_a_checkpoint(source, folder):
    chat = LangGraphChat(source, name="t")
    await chat.set_history(messages_from_dict(json.loads(sample("messages-1.json"))))
    return chat


async def from_a_graph_store(source, folder):
    store = InMemoryStore()
    for namespace, key, value in json.loads(sample("items-1.json")):
        store.put(tuple(namespace), key, value)
    return LangGraphChat(source, name="t", graph_store=store)


async def from_a_database(source, folder):
    sqlite3.connect(folder / "sid.db").executescript(sample("schema-1.sql")).connection.close()
    return LangGraphChat(source, name="t", store=sid.SqlStore(f"sqlite:///{folder}/sid.db"))


@pytest.mark.parametrize("restore", [from_a_checkpoint, from_a_graph_store, from_a_database])
async def test_version_1(restore, tmp_path):
    chat = await restore(LangGraphChat.retriever_of(lambda _: [HIT]), tmp_path)
    (citation,) = await chat.citations(f"[{REFERENCE}]")
    assert (citation.valid, citation.text, citation.document.metadata) == (True, *HIT)
    assert REFERENCE in (await chat.ask(search("refunds")))[0]
