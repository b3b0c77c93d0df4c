from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sid


@given(
    st.sampled_from(["a", "ab", "xyz", "wxyz", "abcdef", "0123456789"]),
    st.integers(1, 3),
    st.integers(),
)
def test_every_id_comes_exactly_once(alphabet, length, seed):
    stream = sid.IdStream(alphabet, length, seed)
    ids = [next(stream) for _ in range(stream.space)]
    assert len(set(ids)) == len(alphabet) ** length
    assert all(len(id_) == length and set(id_) <= set(alphabet) for id_ in ids)
    assert ids == [stream[i] for i in range(stream.space)]
    assert (stream.minted, stream.remaining) == (stream.space, 0)
    with pytest.raises(sid.IdSpaceExhausted):
        stream.mint()


def test_a_seed_gives_the_same_ids_in_every_process():
    stream = sid.IdStream(seed=7)
    assert [stream.at(0), stream.at(1)] == ["887904", "365605"]
    assert next(stream.derived("key")) == "694757"


def test_threads_never_get_the_same_id():
    stream = sid.IdStream(length=4)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: stream.mint(), range(10_000)))) == 10_000


@pytest.mark.parametrize("alphabet", ["", "aa", "a#", "a:"])
def test_a_bad_alphabet(alphabet):
    with pytest.raises(ValueError, match="alphabet"):
        sid.IdStream(alphabet)


def test_a_failed_add_stores_nothing():
    cache = sid.DocumentCache()
    cache.model_facing_id_stream = sid.IdStream("a", 1)
    assert cache.add_document("first", {}) == "a"
    with pytest.raises(sid.IdSpaceExhausted):
        cache.add_document("second", {})
    assert list(cache.documents) == ["first"]
