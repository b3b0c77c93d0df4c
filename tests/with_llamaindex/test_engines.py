import copy

import pytest
from llama_index.core import SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.base.llms.types import TextBlock
from llama_index.core.chat_engine import CondensePlusContextChatEngine, ContextChatEngine
from llama_index.core.postprocessor import MetadataReplacementPostProcessor
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import (
    ImageNode,
    MediaResource,
    MetadataMode,
    Node,
    NodeRelationship,
    NodeWithScore,
    RelatedNodeInfo,
    TextNode,
)
from support.checker import markers_in
from support.corpus import TEXTS, metadata
from support.llamaindex_chat import nodes, retriever

import sid
from examples.scripted import Script, references
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_llamaindex import SidLLM, SidPostprocessor

QUERY = "refunds ref17"


def engine(kind, script, **options):
    small = [SidPostprocessor(selector=sid.Passages(40))]
    llm = SidLLM(ScriptedLLM(script))
    return kind(retriever(), llm=llm, node_postprocessors=small, **options)


def assert_views_for_the_model_and_text_for_the_ui(script, response):
    assert not any(markers_in(script))
    for prompt in map("".join, script.prompts):
        assert prompt.count("plan ref17.") == prompt.count('title="Refunds"') == 1
        assert "plan ref9." not in prompt
        assert "private-owner" not in prompt
    (source,) = response.source_nodes
    assert (source.node_id, source.text) == ("refunds", TEXTS["refunds"])
    assert source.metadata == metadata("refunds")
    assert source.score > 0


async def test_a_query_engine_asked_twice():
    script = Script()
    query_engine = engine(RetrieverQueryEngine.from_args, script)
    query_engine.query(QUERY)
    assert_views_for_the_model_and_text_for_the_ui(script, await query_engine.aquery(QUERY))


@pytest.mark.parametrize(
    ("kind", "options"),
    [(ContextChatEngine, {}), (CondensePlusContextChatEngine, {"skip_condense": True})],
)
async def test_a_chat_engine_that_drops_its_system_prompt_each_turn(kind, options):
    script = Script()
    chat_engine = engine(kind.from_defaults, script, **options)
    await chat_engine.achat(QUERY)
    assert_views_for_the_model_and_text_for_the_ui(script, await chat_engine.achat(QUERY))


@pytest.mark.parametrize("mode", ["refine", "accumulate", "compact", "tree_summarize"])
def test_one_result_split_over_several_calls(mode):
    script = Script()
    query_engine = RetrieverQueryEngine.from_args(
        retriever(3),
        llm=SidLLM(ScriptedLLM(script, context_window=1200)),
        node_postprocessors=[SidPostprocessor(selector=sid.WholeText())],
        response_mode=mode,
    )
    for _ in range(2):
        query_engine.query(QUERY)
    assert len(script.prompts) > 4
    assert not any(markers_in(script))
    assert "plan ref17." in str(script.prompts[len(script.prompts) // 2 :])


def process(*own, postprocessor=None):
    scored = [NodeWithScore(node=node, score=1.0) for node in own]
    found = (postprocessor or SidPostprocessor()).postprocess_nodes(scored, query_str="q")
    return [each.node for each in found]


def view_of(node):
    return node.get_content(MetadataMode.LLM)


def test_the_docstore_is_untouched():
    index = VectorStoreIndex(nodes())
    before = copy.deepcopy(index.docstore.to_dict())
    response = index.as_query_engine(node_postprocessors=[SidPostprocessor()]).query(QUERY)
    response.source_nodes[0].metadata["changed"] = True
    assert index.docstore.to_dict() == before


def test_the_input_is_untouched():
    node = nodes()[0]
    before = copy.deepcopy(node)
    process(node)[0].metadata["changed"] = True
    assert node == before


def test_content_blocks_hold_the_view_alone():
    (node,) = process(Node(text_resource=MediaResource(text="Some text.")))
    assert node.get_content_blocks(MetadataMode.LLM) == [TextBlock(text=view_of(node))]
    assert "\nSome text.\n</doc>" in view_of(node)


def test_an_image_passes_through():
    image = ImageNode(image_path="chart.png", text="A chart.")
    same, text = process(image, TextNode(text="Some text."))
    assert same is image
    assert view_of(text).startswith("<doc")


def test_an_excluded_key_is_never_displayed():
    node = TextNode(text="x", metadata={"title": "Secret"}, excluded_llm_metadata_keys=["title"])
    assert "Secret" not in view_of(process(node)[0])


def test_changed_text_under_one_node_id_is_a_new_document():
    node = TextNode(text="Short.", metadata={"window": "Before. Short. After."})
    (before,) = process(node)
    widen = MetadataReplacementPostProcessor("window")
    (after,) = process(*process(node, postprocessor=widen))
    assert references(view_of(before)) != references(view_of(after))


def test_a_later_redaction_is_not_bypassed():
    (node,) = process(TextNode(text="Secret."))
    node.set_content("[REDACTED]")
    assert view_of(node) == "[REDACTED]"


def test_it_serialises_without_its_cache():
    original = SidPostprocessor(
        selector=sid.Windows(20), language="german", cache=sid.DocumentCache()
    )
    loaded = SidPostprocessor.from_json(original.to_json())
    assert (loaded.selector, loaded.language, loaded.cache) == (sid.Windows(20), "german", None)


def test_the_model_is_shown_the_fields_that_llamaindex_would_have_shown():
    fields = {"page": 0, "folder": "/srv/private/globex.pdf", "embedding": [0.5] * 9, "key": "k"}
    node = TextNode(text="Text.", metadata=fields, excluded_llm_metadata_keys=["key"])
    assert 'doc_length=5 page=0 folder="globex.pdf">' in view_of(process(node)[0])
    node.text_template = "{content}"
    assert "doc_length=5>" in view_of(process(node)[0])


@pytest.mark.parametrize("fields", [None, ["file_name"]])
def test_a_file_is_named_without_its_folder(tmp_path, fields):
    (tmp_path / "globex.txt").write_text("Notice is ninety days.")
    files = SimpleDirectoryReader(tmp_path).load_data()
    (node,) = process(*files, postprocessor=SidPostprocessor(display_fields=fields))
    assert '="globex.txt">' in view_of(node)


@pytest.mark.parametrize(("fields", "documents"), [({"lang": "en"}, 2), ({"url": "a"}, 1)])
def test_the_parent_document_tells_equal_texts_apart_if_nothing_else_does(fields, documents):
    links = [{NodeRelationship.SOURCE: RelatedNodeInfo(node_id=name)} for name in "ab"]
    twins = [TextNode(text="Text.", metadata=fields, relationships=link) for link in links]
    assert len(process(*twins)) == documents
