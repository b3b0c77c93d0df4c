"""The comparison with the frameworks' filters gives them their due."""

import pytest

import sid

pytest.importorskip("fastembed")

from bench import filters, peers

HITS = [" ".join(f"Fact {n} is about cats." for n in range(30)), "Dogs bark. Cats purr. Dogs dig."]


def embed(texts):
    return [[float("cats" in text.lower()), 0.1] for text in texts]


def tried(compress):
    question = sid.Question("cats", evidence=[HITS[0], "Cats purr.", "Dogs dig."], hits=HITS)
    (miss,) = sid.evaluate(None, [question], settings=[sid.Setting(compress=compress)]).misses
    return miss


@pytest.mark.parametrize(
    "make",
    [
        lambda: filters.langchain_filter(filters.Sentences(), embed, similarity_threshold=0.5),
        lambda: filters.llamaindex_optimizer(0, embed, threshold_cutoff=0.5),
    ],
)
def test_a_filter_is_credited_with_what_it_sends_and_no_more(make):
    miss = tried(make())
    assert miss.lost == ["Dogs dig."]
    assert (miss.view.count("Fact"), miss.view.count("Dogs")) == (30, 0)


def test_the_full_stops_that_a_splitter_drops_are_no_loss():
    compress = filters.langchain_filter(filters.documented_splitter(), embed, k=100)
    assert compress("cats", [sid.Hit(HITS[0])])[0].count(".") < 30
    question = sid.Question("cats", (0, 0, len(HITS[0])), hits=HITS[:1])
    assert question.kept(compress("cats", question.hits)[1]) == 1


def test_a_hit_with_no_sentence_above_the_threshold_is_dropped():
    compress = filters.llamaindex_optimizer(0, embed, threshold_cutoff=0.5)
    hits = [sid.Hit("Dogs bark."), sid.Hit("Cats purr.")]
    assert compress("cats", hits) == ("Cats purr.", [[], [(0, 10)]])


@pytest.mark.parametrize(("tokens", "kept"), [(50, 0.25), (200, 0.7), (650, 0.95), (2000, 1)])
def test_a_sweep_is_read_on_its_upper_hull(tokens, kept):
    measured = [(100, 0.5), (200, 0.55), (300, 0.9)]
    assert peers.kept_at(tokens, measured, plain_tokens=1000) == pytest.approx(kept)
