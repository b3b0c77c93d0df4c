"""What every place to keep a family must do."""

import datetime
import decimal
import itertools
import pickle
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sid


@pytest.fixture(params=["memory", "sqlite", "postgresql"])
def join(request, tmp_path):
    """Gives a new member of the named family, on connections of its own."""
    if request.param == "memory":
        roots = {}
        return lambda name="f": roots.setdefault(name, sid.DocumentCache()).fork(1)[0]
    url = f"sqlite:///{tmp_path}/sid.db"
    if request.param == "postgresql":
        url = request.getfixturevalue("postgres").new_database()
    return lambda name="f": sid.DocumentCache(store=sid.SqlStore(url), family=name)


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
