"""Floors just under the figures in docs/benchmarks.md."""

import pytest

import sid
from bench import corpus
from bench.measure import Score, in_agent, in_chain, percent_in_snippets, score, score_conversations
from bench.models import wordllama
from bench.replay import through_core


def assert_at_least(result, percent, times):
    assert result.percent_kept >= percent
    assert result.times_fewer_tokens >= times


def scores(data, length, show, selector=None):
    return [score(searches, show, selector) for searches in corpus.hard_sets(data, length).values()]


@pytest.mark.parametrize(
    ("length", "show", "percent", "times"),
    [("long", in_chain, 95.1, 1.77), ("short", in_chain, 98.4, 1.12), ("long", in_agent, 84, 3.23)],
)
def test_the_defaults_on_the_hard_sets(data, length, show, percent, times):
    assert_at_least(Score.across(scores(data, length, show)), percent, times)


def test_meaning_helps_and_lowers_no_set_by_more_than_a_point(data):
    by_words = scores(data, "long", in_chain, sid.Passages(700))
    by_meaning = scores(data, "long", in_chain, sid.Passages(700, embed=wordllama()))
    assert_at_least(Score.across(by_meaning), 84.3, 2.99)
    for without, with_meaning in zip(by_words, by_meaning, strict=True):
        assert with_meaning.percent_kept >= without.percent_kept - 1


@pytest.mark.parametrize(
    ("name", "in_a_chain", "in_a_conversation"),
    [
        ("squad-dev long", (99.2, 2.08), (96.9, 5.8)),
        ("squad-dev dense", (99.7, 1.12), (99.0, 1.54)),
        ("doc2dial long", (98.0, 1.6), (91.0, 4.95)),
    ],
)
def test_the_defaults_on_the_replays(data, name, in_a_chain, in_a_conversation):
    conversations = corpus.replays(data)[name]
    searches = [turn.search() for turns in conversations for turn in turns]
    assert_at_least(score(searches, in_chain), *in_a_chain)
    assert_at_least(score_conversations(conversations, through_core), *in_a_conversation)


def test_a_page_among_four_others(data):
    assert_at_least(score(corpus.among_pages(data / "wice"), in_agent), 94.6, 15.1)


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("squad-dev", 81.3),
        ("tatqa", 73),
        ("xquad-de", 82.0),
        ("xquad-es", 81.3),
        ("xquad-ru", 85.6),
        ("xquad-th", 76.5),
        ("xquad-zh", 85.5),
    ],
)
def test_fifty_words_with_and_without_a_language(data, name, floor):
    turns, language = corpus.questions(data / name), corpus.language_of(data / name)
    told, detected = (percent_in_snippets(turns, sid.Passages(50), own) for own in (language, None))
    assert detected >= max(floor, told - 1)
    assert told >= floor
