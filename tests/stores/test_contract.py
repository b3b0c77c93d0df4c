"""What every place to keep a family must do."""

import contextlib
import datetime
import decimal
import functools
import itertools
import pickle
import types
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore
from langgraph.store.sqlite import SqliteStore

import sid
from examples.scripted import references
from sid.stores import LayeredFamily, MemoryFamily, RestoredFamily, keyed_name
from sid_langchain import GraphStore

STORES = ["sqlite", "postgresql", "InMemoryStore", "SqliteStore", "PostgresStore"]


@contextlib.contextmanager
def connecting(kind, request):
    """Gives a function that connects to one new store of this kind."""
    file = request.getfixturevalue("tmp_path") / "sid.db"
    url = f"sqlite:///{file}"
    if kind.lower().startswith("postgres"):
        url = request.getfixturevalue("postgres").new_database()
    if kind in ("sqlite", "postgresql"):
        yield lambda: sid.SqlStore(url)
    elif kind == "InMemoryStore":
        yield functools.partial(GraphStore, InMemoryStore())
    else:
        opened = SqliteStore.from_conn_string(str(file))
        with PostgresStore.from_conn_string(url) if kind == "PostgresStore" else opened as store:
            store.setup()
            yield functools.partial(GraphStore, store)


@pytest.fixture(params=STORES)
def connect(request):
    with connecting(request.param, request) as own:
        yield own


@pytest.fixture(params=["memory", "restored", "layered", *STORES])
def join(request):
    """Gives a new member of the named family, on connections of its own."""
    kinds = {
        "memory": MemoryFamily,
        "restored": RestoredFamily,
        "layered": lambda: LayeredFamily(RestoredFamily(), MemoryFamily()),
    }
    if request.param in kinds:
        store = types.SimpleNamespace(family=functools.cache(lambda _: kinds[request.param]()))
        yield lambda name="f": sid.DocumentCache(store=store, family=name)
    else:
        with connecting(request.param, request) as own:
            yield lambda name="f": sid.DocumentCache(store=own(), family=name)


def test_what_was_shown_is_known_to_every_member(connect):
    one, other = (sid.Conversation(store=connect(), name="f") for _ in range(2))
    (id_,) = references(one.show("q", ["Refunds take ten days."]))
    assert other.citations(f"[{id_}#0:7]")[0].valid
    family = connect().family("f")
    family.note_shown({id_: [(22, 30)], "999999": [(0, 1)]})
    assert family.shown([id_, "999999"]) == {id_: [(0, 30)], "999999": []}


def test_deleting_a_name_deletes_its_keyed_families_and_no_others(connect):
    names = ["t", keyed_name("t", "a"), keyed_name("t", "b"), "t2", keyed_name("t2", "a")]
    families = [connect().family(name) for name in names]
    ids = [family.add("d", {"content": "Text."}) for family in families]
    connect().delete_family(names[1])
    assert [family.is_empty() for family in families] == [False, True, False, False, False]
    connect().delete_family("t")
    families[0].note_shown({ids[0]: [(0, 1)]})
    assert [family.is_empty() for family in families] == [True, True, True, False, False]
    assert families[0].find(ids) == {}


def test_members_read_each_others_documents_at_once(join):
    a, b = join(), join()
    assert "d" not in b
    id_ = a.add_document("d", {"content": "first"})
    assert b.add_document("d", {"content": "second"}) == id_
    assert b.get_document_from_model_facing_id(id_) == {"content": "first"}
    assert (b.to_data_id(id_), dict(b.documents)) == ("d", {"d": {"content": "first"}})


def test_each_member_has_its_own_ledger(join):
    a, b = join(), join()
    a.add_document("d", {"content": "Some text."})
    a.update_seen(b.apply_snippet("d", "content", "q"))
    assert (a.seen_ledger["d"], b.seen_ledger["d"]) == ([(0, 10)], [])


@pytest.mark.parametrize("other", ["g", "f%", "F", "f "])
def test_families_are_invisible_to_each_other(join, other):
    own, stranger = join(), join(other)
    id_ = own.add_document("d", {"content": "secret"})
    assert not stranger.contains_model_facing_id(id_)
    assert len(stranger.documents) == 0
    stranger.add_document("d", {"content": "public"})
    assert own.get_document("d") == {"content": "secret"}
    with pytest.raises(ValueError, match="another cache family"):
        stranger.update_seen(own.apply_snippet("d", "content", "q"))


def test_text_and_metadata_come_back_the_same(join):
    document = {
        "content": "nul \0 \r\n 😀 é e\u0301 '; DROP TABLE sid_documents; -- \\u0000",
        "z": datetime.datetime(2024, 1, 2, 3, 4, 5, 6, tzinfo=datetime.timezone.utc),
        "day": datetime.date(2024, 1, 2),
        "uuid": uuid.UUID(int=5),
        "price": decimal.Decimal("1.50"),
        "numbers": [np.float32(0.1), np.int64(3), 10**30, float("inf")],
        "vector": np.array([1.5, 2]),
        "nested": {1: ("a", {"b"}), "$type": b"\xff"},
    }
    plain = sid.DocumentCache()
    plain.add_document(("key", 1), document)
    join().add_document(("key", 1), document)

    def rendered(cache):
        xml = cache.get_single_span_document_view(("key", 1), "content").render_xml()
        return xml.replace(cache.to_model_facing_id(("key", 1)), "ID")

    assert rendered(join()) == rendered(plain)
    assert join().get_document(("key", 1))["content"] == document["content"]


def test_a_full_id_space_is_used_up_and_then_stores_nothing(join):
    cache = join()
    cache.model_facing_id_stream = sid.IdStream(length=2)
    assert len(set(cache.add_documents({n: {} for n in range(100)}))) == 100
    with pytest.raises(sid.IdSpaceExhausted):
        cache.add_documents({0: {}, "one more": {}})
    assert len(cache.documents) == 100


def test_threads_agree_on_every_id(join):
    def add_all(cache):
        return [cache.add_document(n, {"n": n}) for n in range(40)]

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(add_all, [join() for _ in range(4)]))
    assert len(set(itertools.chain(*results))) == 40
    assert results == [results[0]] * 4


@pytest.mark.parametrize("id_", ["\0", "\ud800", "' OR 1=1 --", ""])
def test_a_strange_id_is_just_unknown(join, id_):
    cache = join()
    cache.add_document("d", {})
    assert not cache.contains_model_facing_id(id_)


def test_a_pickle_is_an_independent_family():
    cache = sid.DocumentCache()
    id_ = cache.add_document("d", {})
    twin = pickle.loads(pickle.dumps(cache))
    twin.add_document("new", {})
    assert twin.to_model_facing_id("d") == id_
    assert "new" not in cache
