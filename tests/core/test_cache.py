import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sid


def show(cache, span, data_id="doc", field="content"):
    cache.update_seen(cache.get_single_span_document_view(data_id, field, span))


def test_adding_is_idempotent_and_keeps_a_copy(cache):
    document = {"content": "first", "tags": ["a"]}
    id_ = cache.add_document("d", document)
    document["tags"].append("b")
    assert cache.add_document("d", {"content": "second"}) == id_
    assert cache.get_document_from_model_facing_id(id_) == {"content": "first", "tags": ["a"]}
    assert cache.to_data_id(id_) == "d"
    assert cache.contains_model_facing_id(id_)
    assert list(cache.documents) == ["doc", "d"]
    assert cache.seen_ledger["d"] == []


def test_forks_share_documents_but_not_ledgers(cache):
    show(cache, (0, 10))
    (heir,), (blank,) = cache.fork(1), cache.fork(1, inherit_seen=False)
    show(heir, (10, 20))
    show(cache, (50, 60))
    assert [c.seen_ledger["doc"] for c in (cache, heir, blank)] == [
        [(0, 10), (50, 60)],
        [(0, 20)],
        [],
    ]
    assert blank.add_document("new", {"content": "x"}) == cache.to_model_facing_id("new")
    assert heir.documents is cache.documents


def test_a_subclass_keeps_its_kind_and_its_span_is_checked_strictly():
    class Opening(sid.DocumentCache):
        def snippet_fn(self, query, content, snippet_size, language):
            return 0, snippet_size

    (fork,) = Opening("german").fork(1)
    fork.add_document("d", {"content": "0123456789"})
    assert (type(fork), fork.language) == (Opening, "german")
    assert fork.apply_snippet("d", "content", "q", 4).snippet_display_spans == [(0, 4)]
    with pytest.raises(sid.InvalidCharacterRange, match="exceeds"):
        fork.apply_snippet("d", "content", "q", 11)


def test_one_field_does_not_mask_another(cache):
    cache.add_document("d", {"a": "same words", "b": "same words"})
    show(cache, None, "d", "a")
    assert cache.apply_snippet("d", "a", "q").snippet_seen_spans == [(0, 10)]
    assert cache.apply_snippet("d", "b", "q").snippet_seen_spans == []


def test_a_view_of_another_family_is_refused(cache):
    with pytest.raises(ValueError, match="another cache family"):
        cache.update_seen(copy.deepcopy(cache).apply_snippet("doc", "content", "w1"))
    assert cache.seen_ledger["doc"] == []


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda cache: pickle.loads(pickle.dumps(cache))])
def test_a_copy_is_an_independent_family(cache, id_, clone):
    show(cache, (0, 10))
    twin = clone(cache)
    twin.add_document("new", {"content": "x"})
    show(twin, (10, 20))
    assert twin.to_model_facing_id("doc") == id_
    assert (cache.seen_ledger["doc"], twin.seen_ledger["doc"]) == ([(0, 10)], [(0, 20)])
    assert "new" not in cache
    assert "new" in twin.documents


def test_forks_on_threads_agree_on_every_id(cache):
    def add_all(fork):
        return [fork.add_document(n, {"content": str(n)}) for n in range(3000)]

    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(add_all, cache.fork(8))
    assert len(set(first)) == 3000
    assert all(ids == first for ids in others)


def test_forking_copies_nothing_for_each_document(cache):
    for number in range(20_000):
        cache.add_document(number, {"content": "text"})
        show(cache, None, number)
    cache.fork(1)
    tracemalloc.start()
    forks = cache.fork(64)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert forks[-1].seen_ledger[19_999] == [(0, 4)]
    assert peak < 200_000


def test_very_many_seen_ranges(cache):
    cache.add_document("long", {"content": "ab " * 16_000})
    spans = [(3 * n, 3 * n + 2) for n in range(16_000)]
    for span in spans[::2] + spans[::-2]:
        show(cache, span, "long")
    assert cache.seen_ledger["long"] == spans


spans = st.lists(st.integers(0, 60), min_size=2, max_size=2, unique=True).map(sorted).map(tuple)
steps = st.tuples(st.sampled_from(["show", "snippet", "fork"]), st.integers(0), spans)


def characters(ranges):
    return {at for start, end in ranges for at in range(start, end)}


def runs(offsets):
    starts = sorted(at for at in offsets if at - 1 not in offsets)
    return list(zip(starts, sorted(at + 1 for at in offsets if at + 1 not in offsets), strict=True))


@given(st.lists(steps, max_size=30), st.integers(0, 20))
def test_each_ledger_is_a_set_of_characters(steps, overlap):
    root = sid.DocumentCache()
    root.add_document("doc", {"content": "x" * 60})
    agents = [(root, set())]
    for action, number, span in steps:
        cache, seen = agents[number % len(agents)]
        if action == "fork":
            agents.append((cache.fork(1)[0], set(seen)))
            continue
        if action == "snippet":
            cache.snippet_fn = lambda *_, span=span: span
            view = cache.apply_snippet("doc", "content", "", min_seen_overlap=overlap)
            repeats = runs(seen & characters([span]))
            masked = [run for run in repeats if run == span or run[1] - run[0] >= overlap]
            assert view.snippet_seen_spans == masked
            assert view.snippet_display_spans == runs(characters([span]) - characters(masked))
            cache.update_seen(view)
        else:
            show(cache, span)
        seen |= characters([span])
    for cache, seen in agents:
        assert cache.seen_ledger["doc"] == runs(seen)
