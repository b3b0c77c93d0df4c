"""What can be evaluated, and that its views are the adapters' own."""

import asyncio
import re
import subprocess
import sys

import pytest
from langchain_core.documents import Document
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.schema import ImageNode, MetadataMode, NodeWithScore, TextNode
from support import langchain_chat, llamaindex_chat
from support.corpus import TEXTS
from support.machine import ROOT

import sid
from sid_langchain import SidCompressor, SidRetriever
from sid_llamaindex import SidPostprocessor

QUERY, ANSWER = "How long do refunds take for plan ref7?", "It takes 10 days"
TEXT = TEXTS["refunds"]
OPTIONS = [
    {},
    {"display_fields": ["source"], "language": "german"},
    {"max_tokens": 150},
    {"max_tokens": 400, "count_tokens": len},
]


async def find_later(query):
    await asyncio.sleep(0)
    return [TEXT]


async def find_one_by_one(query):
    yield TEXT


def sent(retriever, setting, **options):
    """Only a miss has its view, so this asks for all of every hit."""
    questions = [sid.Question(QUERY, evidence=list(TEXTS.values()))]
    (miss,) = sid.evaluate(retriever, questions, settings=[setting], **options).misses
    return without_ids(miss.view)


def without_ids(text):
    return re.sub(r'id="\d+', 'id="', text)


@pytest.mark.parametrize(
    "make",
    [
        lambda: lambda query: [TEXT],
        lambda: lambda query: iter([sid.Hit(TEXT)]),
        lambda: lambda query: [Document(TEXT)],
        lambda: lambda query: [(Document(TEXT), 0.5)],
        lambda: lambda query: [TextNode(text=TEXT)],
        lambda: lambda query: find_later(query),
        lambda: find_later,
        lambda: find_one_by_one,
        langchain_chat.retriever,
        llamaindex_chat.retriever,
    ],
)
async def test_every_kind_of_retriever_sync_and_async(make):
    """The sync call is made under a running loop, as in a notebook."""
    arguments = (make(), [(QUERY, ANSWER)])
    options = {"count_tokens": len}
    for result in sid.evaluate(*arguments, **options), await sid.aevaluate(*arguments, **options):
        assert result.plain_tokens == len(TEXT)
        assert result["Passages(100)"].kept == 1
        assert result["Passages(100)"].tokens < result["plain hits"].tokens == result.plain_tokens


def test_each_question_is_searched_once_and_on_one_loop():
    calls = []

    async def find(query):
        calls.append((query, asyncio.get_running_loop()))
        return [TEXT]

    result = sid.evaluate(find, ["a", "b", sid.Question("c", hits=[TEXT])])
    queries, loops = zip(*calls, strict=True)
    assert (queries, result.questions) == (("a", "b"), 3)
    assert loops[0] is loops[1]
    assert loops[0].is_closed()


async def test_aevaluate_awaits_the_search_and_embed_on_the_callers_loop():
    loops = {}

    async def find(query):
        loops["find"] = asyncio.get_running_loop()
        return [TEXT]

    async def embed(texts):
        loops["embed"] = asyncio.get_running_loop()
        return [[1, len(text)] for text in texts]

    await sid.aevaluate(find, [QUERY], settings=[sid.Passages(50, embed=embed)])
    assert loops == dict.fromkeys(["find", "embed"], asyncio.get_running_loop())


def test_a_retrievers_error_comes_through():
    async def find(query):
        raise ConnectionError("the index is down")

    with pytest.raises(ConnectionError, match="the index is down"):
        sid.evaluate(find, ["a"])


@pytest.mark.parametrize("options", OPTIONS)
def test_the_views_are_those_of_langchains_adapter(options):
    retriever = langchain_chat.retriever(3)
    views = SidCompressor(**options).compress_documents(retriever.invoke(QUERY), QUERY)
    expected = "\n\n".join(view.page_content for view in views)
    assert sent(retriever, sid.Setting(), **options) == without_ids(expected)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize(
    "own",
    [
        {"excluded_llm_metadata_keys": ["file_name", "owner"]},
        {"excluded_llm_metadata_keys": ["file_name", "file_path"]},
        {"text_template": "{content}"},
    ],
)
def test_the_views_are_those_of_llamaindexs_adapter(options, own):
    metadata = {"file_path": "/a/b/faq.md", "file_name": "faq.md", "owner": "Me", "source": "s"}
    nodes = [NodeWithScore(node=TextNode(text=TEXT, metadata=metadata, **own))]
    selector = sid.Passages(60)
    views = SidPostprocessor(selector=selector, **options).postprocess_nodes(nodes, query_str=QUERY)
    expected = "\n\n".join(view.node.get_content(MetadataMode.LLM) for view in views)
    assert sent(lambda _: nodes, selector, **options) == without_ids(expected)


@pytest.mark.parametrize("options", OPTIONS)
def test_the_views_are_those_of_an_agents_search(options):
    hits = [sid.Hit(text, {"title": name, "source": name}) for name, text in TEXTS.items()]
    expected = sid.Conversation(**options).show(QUERY, hits)
    assert sent(lambda _: hits, sid.Setting(agent=True), **options) == without_ids(expected)


def test_hits_without_text_and_searches_without_hits():
    hits = {"a": [], "b": ["", ImageNode(image_url="https://example.com/a.png", text="cat")]}
    result = sid.evaluate(hits.get, [("a", "cat"), ("b", "cat")])
    assert (result.judged, len(result.not_retrieved)) == (0, 2)
    assert (result["Passages()"].tokens, result["Passages()"].times_fewer) == (0, None)
    assert "Not retrieved (2)" in result.to_html()


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: None, TypeError, "retriever must be"),
        (lambda: VectorStoreIndex([], embed_model=MockEmbedding(2)), TypeError, "as_retriever"),
        (lambda: lambda query: TEXT, TypeError, "a list of hits"),
        (lambda: lambda query: None, TypeError, "a list of hits"),
        (lambda: lambda query: [{"text": TEXT}], TypeError, "a hit must be"),
        (lambda: SidRetriever(retriever=langchain_chat.retriever()), ValueError, "views already"),
    ],
)
def test_a_faulty_retriever_is_named(make, error, cause):
    with pytest.raises(error, match=cause):
        sid.evaluate(make(), [QUERY])


def test_the_core_evaluates_with_the_standard_library_alone():
    code = "import sid; print(sid.evaluate(lambda q: ['a b'], [('q', 'b')]).to_html())"
    run = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True)
    assert (run.stderr, b"<svg" in run.stdout) == (b"", True)
