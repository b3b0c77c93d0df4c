"""The defaults cut what they are sure of, and a budget is a ceiling."""

import copy
import pickle
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sid
from sid._selection import Section, outline, points_somewhere
from sid._selection.spending import AGENT, CHAIN

FACT = "The lighthouse keeper retired to Tromsø in 1974."
QUERY = "When did the lighthouse keeper retire?"


def words(texts, chosen):
    parts = (text[a:b] for text, spans in zip(texts, chosen, strict=True) for a, b in spans)
    return sum(len(re.findall(r"\w+", part)) for part in parts)


def whole(texts):
    return [[(0, len(text))] for text in texts]


@pytest.mark.parametrize(
    "query",
    [
        "",
        "zebra",
        "yes, that one",
        "Summarise this report",
        "What is this document about?",
        "Give me the key points of the text",
        "Fasse den Bericht zusammen",
        "Can you explain the report in more detail?",
        "总结一下",
    ],
)
@pytest.mark.parametrize("count", [1, 5, 15])
def test_a_chain_cuts_nothing_when_the_query_points_nowhere(page, query, count):
    texts = [f"{page.prose(10, n)} This report is one text of a document." for n in range(count)]
    assert sid.Passages().select(query, texts) == whole(texts)
    assert not points_somewhere(query, texts[0])


def test_a_summary_of_something_points_to_it(page):
    assert points_somewhere("Summarise what was said of the lighthouse", page.around(FACT))
    assert points_somewhere("Tell me about transfers", page.around("Transfers take a day."))


@pytest.mark.parametrize(
    ("selector", "spending"), [(sid.Passages(), CHAIN), (sid.Passages().for_agent(), AGENT)]
)
def test_the_defaults_have_a_ceiling_and_start_from_the_top(page, selector, spending):
    texts = [page.prose(400)]
    chosen = selector.select("zebra", texts)
    assert [start for start, _ in chosen[0]] == [0]
    assert spending.ceiling / 3 < words(texts, chosen) <= spending.ceiling


@pytest.mark.parametrize(("hits", "paragraphs"), [(1, 12), (5, 12), (20, 12), (1, 300), (5, 300)])
def test_a_sharp_match_is_cut_hard_at_any_size(page, hits, paragraphs):
    texts = [page.prose(paragraphs, n) for n in range(hits)]
    texts[-1] += f"\n\n{FACT}\n\n{page.prose(2)}"
    total = words(texts, whole(texts))
    for selector, most in [(sid.Passages(), 0.75), (sid.Passages().for_agent(), 0.5)]:
        chosen = selector.select(QUERY, texts)
        assert any(FACT in texts[-1][start:end] for start, end in chosen[-1])
        assert all(chosen)
        assert words(texts, chosen) < min(most * total, 1500)


@pytest.mark.parametrize("budget", [4, 9, 14, 40])
@pytest.mark.parametrize("others", [0, 1])
def test_the_only_match_is_shown_before_any_opening(budget, others):
    text = "Rain fell. " * 300 + "A walrus slept. " + "Rain fell. " * 50
    chosen = sid.Passages(budget * (1 + others)).select(
        "walrus", ["Snow fell. " * 50] * others + [text]
    )
    assert any("walrus" in text[start:end] for start, end in chosen[-1])


def test_a_vague_match_is_cut_less_than_a_sharp_one(page):
    texts = [page.prose(10, n) for n in range(4)] + [page.around(FACT)]
    sharp, vague = (words(texts, sid.Passages().select(q, texts)) for q in (QUERY, "old ladder"))
    assert vague > 3 * sharp


def test_an_agent_keeps_a_budget_that_was_given():
    assert sid.Passages(70).for_agent() == sid.Passages(70)
    assert sid.Passages().for_agent() != sid.Passages()
    assert replace(sid.Passages().for_agent(), budget=9).budget == 9


def test_it_can_be_copied_pickled_and_hashed():
    selector = sid.Passages().for_agent()
    assert {copy.deepcopy(selector), pickle.loads(pickle.dumps(selector))} == {selector}


PARTS = ["cat ", "Dog ", "ran. ", "ran, ", "\n", "\n\n", "\n# ", "\n- ", "\n  - ", ":\n", "| ", "?"]


@given(
    st.lists(st.lists(st.sampled_from(PARTS), max_size=300).map("".join), max_size=4),
    st.integers(8, 90),
)
def test_a_budget_is_a_ceiling_for_all_that_is_shown(texts, budget):
    for query in ("dog", "zebra"):
        assert words(texts, sid.Passages(budget).select(query, texts)) <= budget


def test_a_pin_is_shown_with_its_heading_whatever_the_query(page):
    pinned = "Ünïcödé boats are moored here."
    texts = [page.around(FACT), f"é{page.prose(9)}\n\n## Quay\n\n{page.around(pinned)}"]
    start = texts[1].index("boats")
    for selector in (sid.Passages(40), sid.Passages()):
        chosen = selector.select(QUERY, texts, pins=[[], [(start, start + 5)]])
        shown = str([texts[1][a:b] for a, b in chosen[1]])
        assert pinned in shown
        assert "## Quay" in shown


@given(st.integers(0, 3000), st.integers(1, 200))
def test_all_of_a_pin_is_shown(start, length):
    text = "  " + "Gulls circle the quay.  \n\n" * 150
    (spans,) = sid.Passages(60).select("", [text], pins=[[(start, start + length)]])
    assert any(low <= start and start + length <= high for low, high in spans)


def test_pins_stay_within_the_budget(page):
    texts = [page.prose(10), page.prose(10, 1)]
    assert 60 < words(texts, sid.Passages(100).select("x", texts, pins=whole(texts))) <= 100


@pytest.mark.parametrize(
    ("pins", "error"),
    [
        ([], "0 lists of ranges for 1"),
        ([[(2, 9)]], "2:9 is not a range"),
        ([(0, 1)], "a start and an end"),
    ],
)
def test_bad_pins(pins, error):
    with pytest.raises((TypeError, ValueError), match=error):
        sid.Passages().select("q", ["abc"], pins=pins)


def test_an_outline_gives_nested_sections_in_code_points():
    text = (
        "é\n\n# Café\n\nText.\n\n## Menu ##\n\n```\n# no heading\n```\n\n<h1>A <b>new</b> wing</h1>"
    )
    cafe, menu, wing = (text.index(mark) for mark in ("# C", "## M", "<h1"))
    assert outline(text) == [
        Section(1, "Café", cafe, wing),
        Section(2, "Menu", menu, wing),
        Section(1, "A new wing", wing, len(text)),
    ]
    assert outline("") == []
