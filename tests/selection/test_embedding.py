"""`Passages(embed=...)`."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import BaseEmbedding

import sid
from bench.models import wordllama
from sid._selection.embedding import BATCH_SIZE, Embedder

QUERY, ANSWER = "How do I get my money back?", "Refunds are paid to the card that was charged."


def toy(texts):
    return [[1.0, 0.0] if text in (QUERY, ANSWER) else [0.1, 1.0] for text in texts]


async def async_toy(texts):
    return toy(texts)


class Counting:
    def __init__(self):
        self.calls = []

    def __call__(self, texts):
        self.calls.append(texts)
        return toy(texts)


class ForLangChain(Embeddings):
    """Like many real models, it puts a query elsewhere than the same words as a text."""

    def embed_documents(self, texts):
        return toy([text.replace(QUERY, "") for text in texts])

    def embed_query(self, text):
        return toy([text])[0]


class ForLlamaIndex(BaseEmbedding):
    def _get_text_embedding(self, text):
        return toy([text.replace(QUERY, "")])[0]

    def _get_query_embedding(self, query):
        return toy([query])[0]

    async def _aget_query_embedding(self, query):
        return toy([query])[0]


@pytest.fixture
def texts(page):
    return [page.prose(8, 7), page.prose(8, 8), page.around(ANSWER)]


def has_answer(texts, chosen):
    return any(ANSWER in texts[2][start:end] for start, end in chosen[2])


@pytest.mark.parametrize(
    "embed", [toy, lambda texts: iter(toy(texts)), ForLangChain(), ForLlamaIndex()]
)
async def test_meaning_finds_what_words_miss(texts, embed):
    assert not has_answer(texts, sid.Passages(90).select(QUERY, texts))
    chosen = sid.Passages(90, embed=embed).select(QUERY, texts)
    assert has_answer(texts, chosen)
    assert await sid.Passages(90, embed=embed).aselect(QUERY, texts) == chosen


def test_a_real_static_model(texts):
    assert has_answer(texts, sid.Passages(120, embed=wordllama()).select(QUERY, texts))


async def test_an_async_function_needs_an_async_call(texts):
    selector = sid.Passages(90, embed=async_toy)
    with pytest.raises(TypeError, match="only in async calls"):
        selector.select(QUERY, texts)
    assert has_answer(texts, await selector.aselect(QUERY, texts))


def test_texts_go_in_batches_and_once_each(page):
    embed, texts = Counting(), [page.prose(120)]
    selector = sid.Passages(embed=embed)
    selector.select(QUERY, texts)
    calls, sent = len(embed.calls), [text for call in embed.calls for text in call]
    assert max(map(len, embed.calls)) == BATCH_SIZE
    assert len(sent) == len(set(sent))
    for same in (selector, selector.for_agent(), replace(selector, budget=300)):
        same.select(QUERY, texts)
    assert len(embed.calls) == calls


def test_another_model_does_not_get_these_vectors(texts):
    first, other = sid.Passages(embed=toy), Counting()
    first.select(QUERY, texts)
    replace(first, embed=other).select(QUERY, texts)
    assert other.calls


def test_nothing_is_embedded_with_nothing_to_compare():
    selector = sid.Passages(embed=(embed := Counting()))
    assert selector.select(" ", ["A text."]) == [[(0, 7)]]
    assert selector.select(QUERY, [""]) == [[]]
    assert embed.calls == []


def test_the_cache_is_bounded_under_threads():
    embedder = Embedder(toy, max_bytes=10_000)

    def work(n):
        return embedder.similarities(QUERY, [ANSWER, *(f"text {n * i}" for i in range(200))])

    with ThreadPoolExecutor(4) as pool:
        assert all(own[0] == pytest.approx(1) and own[1] < 0.2 for own in pool.map(work, range(40)))
    assert 5000 < embedder.nbytes <= 10_000


def test_it_can_be_copied_and_pickled_after_use(texts):
    selector = sid.Passages(90, embed=toy)
    chosen = selector.select(QUERY, texts)
    for twin in (copy.deepcopy(selector), pickle.loads(pickle.dumps(selector))):
        assert twin == selector
        assert twin.select(QUERY, texts) == chosen


@pytest.mark.parametrize(
    ("embed", "error"),
    [
        ("wordllama", "embed must be a function"),
        (ForLangChain, "embed must be a function"),
        (lambda texts: None, "a vector of numbers for each text"),
        (lambda texts: [0.5] * len(texts), "a vector of numbers for each text"),
        (lambda texts: [["a"]] * len(texts), "a vector of numbers for each text"),
        (lambda texts: [[1.0]], "1 vectors for 2 texts"),
        (lambda texts: [[1.0] * len(texts)] * len(texts), "vectors of 1 and of 2 numbers"),
        (lambda texts: [[float("nan")]] * len(texts), "NaN"),
        (lambda texts: [[]] * len(texts), "empty"),
    ],
)
def test_a_faulty_model_gets_a_clear_error(embed, error):
    with pytest.raises((TypeError, ValueError), match=error):
        sid.Passages(embed=embed).select("q", ["First text.", "Second text."])


def test_a_vector_of_zeros_says_nothing(texts):
    assert all(sid.Passages(90, embed=lambda own: [[0, 0]] * len(own)).select(QUERY, texts))


@pytest.mark.parametrize("place", [2, 6, 11])
def test_a_clear_match_by_meaning_is_shown_wherever_it_stands(place):
    rules = [
        "The harbour office opens at eight each morning.",
        "Payment is taken by card at the counter.",
        "Paddles and spray decks are included in the price.",
        "Lockers stand behind the boathouse and take a coin.",
        "Strong winds may cancel a session at short notice.",
        "Groups of ten or more should book a week ahead.",
        "Showers are free for all customers.",
        "Parking is limited on summer weekends.",
        "Lessons last ninety minutes and start on the hour.",
        "Gift vouchers are valid for a year.",
        "Damaged equipment is charged at cost.",
        "The cafe serves soup until three.",
    ]
    rules.insert(place, "Pets are allowed on tandem kayaks only.")
    text = "# Kayak rules\n" + " ".join(rules)
    (spans,) = sid.Passages(15, embed=wordllama()).select("can I bring my dog", [text])
    assert any("Pets" in text[start:end] for start, end in spans)
