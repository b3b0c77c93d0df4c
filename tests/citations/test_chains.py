"""Citations of LangChain's chains and LlamaIndex's engines."""

import re

import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from llama_index.core.base.response.schema import PydanticResponse
from llama_index.core.chat_engine import CondensePlusContextChatEngine, ContextChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.query_engine import CitationQueryEngine, RetrieverQueryEngine
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode
from pydantic import BaseModel
from support.corpus import TEXTS, metadata
from support.llamaindex_chat import retriever

import sid
from examples.scripted import Script, references
from examples.scripted.for_llamaindex import ScriptedLLM
from sid._citations import FootnoteStream, footnotes
from sid_langchain import SidCompressor
from sid_langchain import _citations as for_langchain
from sid_llamaindex import SidPostprocessor
from sid_llamaindex import _citations as for_llamaindex

TEXT, QUERY = TEXTS["refunds"], "ref3 ref17"
ABOUT = {"title": "Refunds", "url": "https://a.example/refunds", "page": 2}


def compressed(query=QUERY, **options):
    compressor = SidCompressor(selector=sid.Passages(80), **options)
    return compressor.compress_documents([Document(TEXT, metadata=ABOUT)], query)


def cited_text(reference):
    return TEXT[slice(*sid.parse_rendered_model_facing_id(reference)[1])]


def test_a_chain():
    documents = compressed()
    reference = references(documents[0].page_content)[-1]
    id_ = reference[:6]
    shown, bare, unshown, bad, unknown = for_langchain.citations(
        f"[{reference}] [{id_}] [{id_}#0:{len(TEXT)}] [{id_}#0:99999] [999999]", documents
    )
    assert (shown.valid, shown.text, shown.metadata) == (True, cited_text(reference), ABOUT)
    assert shown.document is documents[0]
    assert bare.valid
    assert shown.text in bare.text
    assert (unshown.status, unshown.text) == ("unshown", None)
    assert (bad.status, unknown.status) == ("bad_range", "unknown")


def test_the_documents_of_several_searches():
    documents = compressed("ref3") + compressed("ref17") + compressed("ref3")
    reference = references(documents[1].page_content)[-1]
    (citation,) = for_langchain.citations(reference, documents)
    assert (citation.text, citation.document) == (cited_text(reference), documents[1])


def test_an_id_that_names_two_documents_is_never_valid():
    views = [f'<doc id="004218" doc_length=3>\n{text}\n</doc>' for text in ("Yes", "Not")]
    assert for_langchain.citations("[004218]", [Document(views[0])])[0].valid
    assert not for_langchain.citations("[004218]", map(Document, views))[0].valid


def test_a_message_is_checked_and_annotated():
    documents = compressed()
    reference = references(documents[0].page_content)[-1]
    content = [
        {"type": "thinking", "thinking": "Not [888888].", "signature": "s"},
        {"type": "text", "text": "Never [999999]. "},
        {"type": "text", "text": f"Ten days [{reference}]."},
    ]
    message = AIMessage(content, response_metadata={"model_provider": "anthropic"})
    found = for_langchain.citations(message, documents)
    assert [citation.status for citation in found] == ["unknown", "shown"]

    annotated = for_langchain.annotate(message, found)
    reasoning, first, second = annotated.content_blocks
    assert (reasoning["type"], "annotations" in first) == ("reasoning", False)
    assert second["annotations"] == [
        {
            "type": "citation",
            "start_index": 9,
            "end_index": len(second["text"]) - 1,
            "cited_text": cited_text(reference),
            "title": "Refunds",
            "url": ABOUT["url"],
            "extras": {"reference": reference, "page": "2"},
        }
    ]
    assert (annotated.text, message.content) == (message.text, content)
    with pytest.raises(ValueError, match="another text"):
        for_langchain.annotate("Something else.", found)


def test_a_structured_answer_in_a_tool_call():
    call = {"name": "Answer", "args": {"sources": ["999999"]}, "id": "1"}
    (citation,) = for_langchain.citations(AIMessage("", tool_calls=[call]), compressed())
    assert citation.status == "unknown"


def options(script=None, *more):
    script = script or Script(then=lambda prompt: f"Ten [{references(''.join(prompt))[-1]}].")
    postprocessors = [SidPostprocessor(selector=sid.Passages(80)), *more]
    return {"llm": ScriptedLLM(script), "node_postprocessors": postprocessors}


def query_engine(**more):
    return RetrieverQueryEngine.from_args(retriever(), **options(), **more)


def check(citations):
    (citation,) = citations
    assert (citation.valid, citation.text) == (True, cited_text(citation.reference))
    assert (citation.document.text, citation.metadata) == (TEXT, metadata("refunds"))


@pytest.mark.parametrize("streaming", [False, True])
async def test_a_query_engine(streaming):
    engine = query_engine(streaming=streaming)
    response = engine.query(QUERY)
    check(for_llamaindex.citations(response))
    assert str(response).startswith("Ten [")
    check(await for_llamaindex.acitations(await engine.aquery(QUERY)))


@pytest.mark.parametrize("kind", [ContextChatEngine, CondensePlusContextChatEngine])
async def test_a_chat_engine(kind):
    def engine():
        return kind.from_defaults(retriever(), **options())

    check(for_llamaindex.citations(engine().chat(QUERY)))
    check(for_llamaindex.citations(engine().stream_chat(QUERY)))
    check(await for_llamaindex.acitations(await engine().astream_chat(QUERY)))
    response = engine().stream_chat(QUERY)
    list(response.response_gen)
    check(for_llamaindex.citations(response))


async def test_a_stream_that_cannot_be_read_is_an_error():
    response = query_engine(streaming=True).query(QUERY)
    text = "".join(response.response_gen)
    with pytest.raises(ValueError, match="text="):
        for_llamaindex.citations(response)
    check(for_llamaindex.citations(response, text))

    response = await query_engine(streaming=True).aquery(QUERY)
    with pytest.raises(ValueError, match="acitations"):
        for_llamaindex.citations(response)
    check(await for_llamaindex.acitations(response))


def test_a_structured_response_and_its_blocks():
    class Answer(BaseModel):
        sources: list[str]

    nodes = query_engine().query(QUERY).source_nodes
    reference = references(nodes[0].node.view)[-1]
    response = PydanticResponse(Answer(sources=[reference, "999999"]), nodes)
    found = for_llamaindex.citations(response)
    (block,) = ChatMessage(blocks=for_llamaindex.citation_blocks(found)).blocks
    assert (block.cited_content.text, block.title) == (cited_text(reference), "Refunds")
    assert tuple(block.additional_location_info.values()) == found[0].span


class AddsANode(BaseNodePostprocessor):
    def _postprocess_nodes(self, nodes, query_bundle=None):
        return [*nodes, NodeWithScore(node=TextNode(text="A plain note."))]


@pytest.mark.parametrize("mode", [MetadataMode.NONE, MetadataMode.LLM])
def test_the_citation_engine_gets_whole_elements(mode):
    script = Script(then="Ten days [2], [Source 1] and [99].")
    response = CitationQueryEngine(
        retriever(), **options(script, AddsANode()), metadata_mode=mode, citation_chunk_size=30
    ).query(QUERY)
    prompt = "".join(script.prompts[0])
    elements = re.findall(r'Source (\d+):\n<doc id="([^"]+)"[^<]*</doc>', prompt)
    assert len(elements) == prompt.count("<doc") > 1
    assert [source.text for source in response.source_nodes] == [
        *(f"Source {number}:\n{cited_text(reference)}\n" for number, reference in elements),
        f"Source {len(elements) + 1}:\nA plain note.\n",
    ]

    second, first, unknown = found = for_llamaindex.citations(response)
    assert (first.reference, second.reference) == (elements[0][1], elements[1][1])
    assert (second.valid, second.document) == (True, response.source_nodes[1])
    assert unknown.status == "unknown"
    (plain,) = for_llamaindex.citations(response, f"[{len(elements) + 1}]")
    assert (plain.valid, plain.text.strip()) == (True, "A plain note.")
    stream = FootnoteStream(str(response), lambda text: for_llamaindex.citations(response, text))
    assert "".join(stream) == str(footnotes(str(response), found))
