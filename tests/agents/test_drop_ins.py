"""What the post-processors have in common, on inputs from public bug reports."""

import asyncio
import gc

import numpy as np
import pandas as pd
import pytest
from langchain_core.documents import Document
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode
from support.checker import count_true_markers
from support.corpus import TEXTS, metadata
from support.langchain_chat import LangGraphChat

import sid
from examples.library import count_tokens
from examples.scripted import references
from sid.stores import Record
from sid_langchain import SidCompressor, SidRetriever
from sid_llamaindex import SidPostprocessor

REFUNDS = (TEXTS["refunds"], metadata("refunds"))


def call(component, method, is_async, *arguments, **keywords):
    result = getattr(component, "a" * is_async + method)(*arguments, **keywords)
    return asyncio.run(result) if is_async else result


def compressor(hits, query, is_async, options):
    documents = [Document(text, metadata=own) for text, own in hits]
    views = call(SidCompressor(**options), "compress_documents", is_async, documents, query)
    return [view.page_content for view in views]


def retriever(hits, query, is_async, options):
    wrapped = SidRetriever(retriever=LangGraphChat.retriever_of(lambda _: hits), **options)
    return [view.page_content for view in call(wrapped, "invoke", is_async, query)]


def postprocessor(hits, query, is_async, options):
    hidden = {"excluded_llm_metadata_keys": ["owner", "source"]}
    nodes = [NodeWithScore(node=TextNode(text=text, metadata=own, **hidden)) for text, own in hits]
    views = call(SidPostprocessor(**options), "postprocess_nodes", is_async, nodes, query_str=query)
    return [view.node.get_content(MetadataMode.LLM) for view in views]


@pytest.fixture(params=[False, True], ids=["sync", "async"])
def is_async(request):
    return request.param


@pytest.fixture(params=[compressor, retriever, postprocessor])
def show(request, is_async):
    return lambda hits, query="refunds", **options: request.param(hits, query, is_async, options)


def id_of(view):
    return references(view)[0][:6]


def test_without_a_cache_equal_input_gives_equal_output(show):
    first = show([REFUNDS])
    assert show([REFUNDS]) == first == compressor([REFUNDS], "refunds", False, {})
    assert first[0].startswith("<doc id=")
    assert "[seen" not in first[0]


def test_with_a_cache_repeats_cost_only_markers_in_that_fork(show):
    a, b = sid.DocumentCache().fork(2)
    first, *repeats = (show([REFUNDS], cache=a)[0] for _ in range(20))
    assert count_true_markers([first, *repeats]) >= 19
    assert "Section" not in "".join(repeats)
    assert show([REFUNDS], cache=b) == [first]


def test_nothing_is_held_between_queries(show):
    show([("A text that no other test uses.", {})])
    gc.collect()
    assert not [o for o in gc.get_objects() if type(o) is Record and "no other" in str(o.document)]


def test_a_row_ingested_twice_is_shown_once(show):
    assert len(show([("Text.", {"source": "a", "id": n}) for n in range(2)])) == 1


def test_the_same_text_from_two_places_has_two_ids(show):
    places = [{"source": "a"}, {"source": "b"}, {"source": "a", "page": 0}, {"file_name": "a"}]
    assert len({id_of(view) for view in show([("Text.", place) for place in places])}) == 4


def test_chunks_of_one_source_are_distinct_and_none_masks_another(show):
    hits = [(f"{'Same opening. ' * 12}{n}", {"source": "a", "start_index": -1}) for n in range(5)]
    views = show(hits, cache=sid.DocumentCache(), selector=sid.WholeText())
    assert len(set(map(id_of, views))) == 5
    assert "[seen" not in "".join(views)


def test_scores_and_positions_are_no_part_of_identity(show):
    views = [show([("Text.", {"score": np.float32(n), "id": n})]) for n in range(2)]
    assert id_of(views[0][0]) == id_of(views[1][0])


def test_a_huge_hit_stays_within_the_budget(show):
    (view,) = show([("Refunds are quick. " * 11_000, {})])
    assert len(view) < 100_000


def test_empty_text_and_surrogates_leave_other_hits_alone(show):
    empty, broken, other = show([("", {}), ("a\ud800b", {"title": "\udfff"}), ("Fine.", {})])
    assert empty == ""
    assert broken.endswith('doc_length=3 title="\ufffd">\na\ufffdb\n</doc>')
    assert [other] == show([("Fine.", {})])
    assert show([]) == []


def test_only_chosen_fields_are_displayed_and_long_values_are_cut(show):
    hit = ("Text.", {"title": "T", "year": np.int64(2024), "summary": "s" * 5000})
    assert 'doc_length=5 title="T">' in show([hit], display_fields=["title"])[0]
    (view,) = show([hit], display_fields=["year", "summary", "absent"])
    assert f'doc_length=5 year=2024 summary="{"s" * 199}…">' in view


class Fixed:
    def __init__(self, spans):
        self.spans = spans

    def select(self, query, texts, *, language="english"):
        return self.spans


def test_a_selector_of_ones_own(show):
    (view,) = show([("0123456789", {"title": "T"})], selector=Fixed([[(6, 8), (0, 2), (1, 3)]]))
    assert view.replace(id_of(view), "ID") == (
        '<doc id="ID#0:3" doc_length=10 title="T">\n012 ...\n</doc>\n'
        '<doc id="ID#6:8" doc_length=10>\n... 67 ...\n</doc>'
    )


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"selector": Fixed([])}, "Fixed gave 0 lists"),
        ({"selector": Fixed([[(0, 99)]])}, "exceeds"),
        ({"selector": sid.Passages}, "sid.Passages()"),
        ({"language": "klingon"}, "supported values"),
        ({"budget": 5}, "budget"),
    ],
)
def test_bad_options(show, options, phrase):
    with pytest.raises((TypeError, ValueError), match=phrase):
        show([("Text.", {})], **options)


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_a_missing_value_is_no_value(show, missing):
    assert show([("Text.", {"title": missing, "page": missing})]) == show([("Text.", {})])


def test_zero_and_false_are_displayed(show):
    hit = ("A lamp.", {"price": 0, "weight": 0.0, "in_stock": False, "note": "", "tags": []})
    (view,) = show([hit], display_fields=list(hit[1]))
    assert 'doc_length=7 price=0 weight="0.0" in_stock=False>' in view


def test_identity_fields_say_what_makes_a_document(show):
    hits = [("Text.", {"url": url, "batch": n}) for n, url in enumerate("aab")]
    assert len(show(hits)) == 3
    assert len(show(hits, identity_fields=["url"])) == 2
    assert len(show(hits, identity_fields=[])) == 1


@pytest.mark.parametrize("selector", [sid.Passages(30), sid.Windows(10)])
def test_a_range_that_the_retriever_pinned_is_shown(show, selector):
    sentence = "Section 20 covers refunds for plan ref20."
    start = TEXTS["refunds"].index(sentence)
    pinned = (TEXTS["refunds"], {"sid_pins": [(start, start + len(sentence))]})
    (view,) = show([pinned], "ref3", selector=selector)
    assert sentence in view
    assert "sid_pins" not in view
    assert id_of(view) == id_of(show([(TEXTS["refunds"], {})])[0])


def test_max_tokens_caps_all_the_views_together(show):
    hits = [(text, {"title": topic}) for topic, text in TEXTS.items()]
    joined = "\n\n".join(show(hits, "refunds ref17", max_tokens=400, count_tokens=count_tokens))
    assert 300 < count_tokens(joined) <= 400
    assert "plan ref17." in joined
