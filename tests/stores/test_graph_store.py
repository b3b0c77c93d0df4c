"""What is particular to a LangGraph `BaseStore`: its time to live, and its lack of locks."""

import contextlib
import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore
from support.machine import Process

import sid
from examples.scripted import references
from sid_langchain import GraphStore


@pytest.fixture(params=[True, False], ids=["refreshing", "not refreshing"])
def expiring(request):
    ttl = {"default_ttl": 60, "refresh_on_read": request.param}
    with SqliteStore.from_conn_string(":memory:", ttl=ttl) as store:
        store.setup()
        yield store


def unexpired(store):
    rows = store.conn.execute("SELECT key FROM store WHERE expires_at > '2001'")
    return {key.partition(":")[0] for (key,) in rows}


@pytest.mark.parametrize("use", ["show", "read", "cite"])
def test_a_document_and_its_id_expire_together(expiring, use):
    conversation = sid.Conversation(store=GraphStore(expiring), name="t")
    (id_,) = references(conversation.show("q", ["Some text."]))
    assert not expiring.conn.execute("SELECT * FROM store WHERE expires_at IS NULL").fetchall()
    expiring.conn.execute("UPDATE store SET expires_at = '2000-01-01'")
    calls = {"show": (conversation.show, "q", ["Some text."]), "read": (conversation.read, id_)}
    function, *arguments = calls.get(use, (conversation.citations, f"[{id_}]"))
    with contextlib.suppress(sid.ToolCallError):
        function(*arguments)
    assert unexpired(expiring) & {"id", "doc"} in ({"id", "doc"}, set())


def test_an_id_whose_record_has_gone_is_stored_again():
    store = InMemoryStore()
    conversation = sid.Conversation(store=GraphStore(store), name="t")
    (id_,) = references(conversation.show("q", ["Some text."]))
    for item in store.search(("sid",)):
        if not item.key.startswith("doc:"):
            store.delete(item.namespace, item.key)
    assert references(conversation.show("q", ["Some text."])) == [id_]
    assert "Some text." in conversation.read(id_)


@pytest.mark.parametrize("value", [{}, {"version": 1, "json": "{"}, {"version": 1, "json": "[]"}])
@pytest.mark.parametrize("kind", ["id", "doc"])
def test_a_damaged_item_is_named(kind, value):
    store = InMemoryStore()
    conversation = sid.Conversation(store=GraphStore(store), name="t")
    conversation.show("q", ["Some text."])
    (item,) = (item for item in store.search(("sid",)) if item.key.startswith(kind + ":"))
    store.put(item.namespace, item.key, value)
    with pytest.raises(sid.StoreError, match=f"{item.key}.* is damaged"):
        conversation.show("q", ["Some text."])


def add_all(store, name, count):
    family = GraphStore(store).family("t")
    family.id_stream = sid.IdStream("0123", 3)
    # As in another process.
    family._lock = threading.Lock()
    return [[family.add(f"{name} {n}", {}), f"{name} {n}"] for n in range(count)]


def assert_each_id_names_one_document(store, results):
    pairs = list(itertools.chain(*results))
    found = GraphStore(store).family("t").find([id_ for id_, _ in pairs])
    assert sorted([id_, record.data_id] for id_, record in found.items()) == sorted(pairs)


@pytest.mark.parametrize("seed", range(10))
def test_any_interleaving_of_racers(seed):
    rng, turn = random.Random(seed), threading.Event()

    class Unhurried(InMemoryStore):
        def batch(self, operations):
            turn.wait(rng.random() / 1000)
            return super().batch(operations)

    store = Unhurried()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda name: add_all(store, f"{seed}{name}", 8), "abcd"))
    assert_each_id_names_one_document(store, results)


def add_on_postgres(url, name):
    with PostgresStore.from_conn_string(url) as store:
        return add_all(store, name, 16)


def test_processes_that_race_on_postgresql(postgres):
    url = postgres.new_database()
    with PostgresStore.from_conn_string(url) as store, contextlib.ExitStack() as stack:
        store.setup()
        racers = [
            stack.enter_context(Process("stores.test_graph_store", "add_on_postgres")) for _ in "ab"
        ]
        for name, racer in zip("ab", racers, strict=True):
            racer.send(url, name)
        results = [json.loads(racer.popen.stdout.readline()) for racer in racers]
        assert_each_id_names_one_document(store, results)
