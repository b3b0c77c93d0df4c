"""`max_tokens` is a hard cap on a whole result."""

import base64
import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import TEXTS

import sid
from bench import corpus
from examples.library import count_tokens
from examples.scripted import references
from sid._presenting.tokens import most_tokens

RNG = random.Random(0)


def drawn_from(alphabet):
    return "".join(RNG.choices(alphabet, k=3000))


KINDS = [
    *TEXTS.values(),
    base64.b64encode(RNG.randbytes(2000)).decode(),
    RNG.randbytes(1500).hex(" "),
    *map(drawn_from, [string.ascii_lowercase + "   ", string.printable, "0123456789.,\n", "<>&[ "]),
    *map(drawn_from, ["aeiouqxzvw ", "bdgaeiou  ", "ABCDEFGHIJ abc", "😀🧬𝔘龘あ한ก ", "абвгЖЩёъ "]),
]
selectors = st.sampled_from([None, sid.Passages(300), sid.Windows(), sid.WholeText()])


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(KINDS) | st.text(min_size=1), min_size=1, max_size=25),
    st.text(max_size=200),
    selectors,
    st.integers(1, 1500),
    st.sampled_from([None, count_tokens]),
)
def test_no_result_is_over_the_cap(texts, title, selector, cap, counter):
    conversation = sid.Conversation(selector=selector, max_tokens=cap, count_tokens=counter)
    found = conversation.show("refunds ref3", [sid.Hit(text, {"title": title}) for text in texts])
    assert count_tokens(found) <= cap
    with_text = re.findall(r'id="(\S+)" doc_length', found)
    assert all(citation.valid for citation in conversation.citations(str(with_text)))
    for reference in references(found)[:1]:
        for query in (None, "clause"):
            page = conversation.call("read", {"id": reference[:6], "query": query})
            assert count_tokens(page) <= cap or "No text fits" in page


@pytest.mark.parametrize("selector", [None, sid.Windows(200), sid.WholeText()])
def test_the_cap_is_nearly_used_and_keeps_the_match(selector):
    conversation = sid.Conversation(selector=selector, max_tokens=300, count_tokens=count_tokens)
    found = conversation.show("refunds ref17", list(TEXTS.values()))
    assert count_tokens(found) > 240
    assert "plan ref17" in found


def test_hits_that_do_not_fit_are_left_out_from_the_end_and_counted():
    hits = [f"Note {n} is about refunds, and it goes on for a few more words." for n in range(500)]
    found = sid.Conversation(max_tokens=300, count_tokens=count_tokens).show("refunds", hits)
    assert "Note 0 " in found
    assert f"{500 - len(references(found))} more did not fit" in found


def test_a_selector_of_ones_own_is_only_ever_narrowed():
    class SecondHalf:
        def select(self, query, texts, *, language="english"):
            return [[(len(text) // 2, len(text))] for text in texts]

    found = sid.Conversation(selector=SecondHalf(), max_tokens=300).show("ref3 ref20", KINDS[:1])
    assert "plan ref20." in found
    assert "plan ref3." not in found


@pytest.mark.parametrize("text", KINDS, ids=range(len(KINDS)))
def test_the_estimate_is_never_low(text):
    assert most_tokens(text) >= count_tokens(text)


def test_the_estimate_is_high_but_not_absurd_on_public_data(data):
    for folder in corpus.sets(data):
        texts = [text[:3000] for text in list(corpus.documents(folder).values())[:25]]
        ratios = [most_tokens(text) / count_tokens(text) for text in texts]
        assert 1 <= min(ratios) <= max(ratios) < 3.5, folder.name
