import copy

import pytest
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langchain_core.tools import create_retriever_tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_tests.integration_tests import RetrieversIntegrationTests
from support.checker import markers_in
from support.corpus import TEXTS, metadata
from support.langchain_chat import agent_for, documents, question, retriever

import sid
from examples.scripted import Script, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidCompressor, SidMiddleware, SidRetriever, mask_seen

SMALL = sid.Passages(40)


def vector_retriever():
    return InMemoryVectorStore.from_documents(
        documents(), DeterministicFakeEmbedding(size=8)
    ).as_retriever()


@pytest.fixture(params=["retriever", "compressor"])
def views(request):
    if request.param == "retriever":
        return SidRetriever(retriever=retriever(), selector=SMALL)
    compressor = SidCompressor(selector=SMALL)
    return ContextualCompressionRetriever(base_compressor=compressor, base_retriever=retriever())


def assert_shows_only_the_view(text):
    assert '<doc id="' in text
    assert "plan ref17." in text
    assert "plan ref9." not in text
    assert "private-owner" not in text


async def test_a_chain_that_drops_its_system_prompt_each_turn(views):
    script = Script()
    context = views | (lambda found: "\n\n".join(document.page_content for document in found))
    prompt = ChatPromptTemplate([("system", "{context}"), ("user", "{question}")])
    chain = {"context": context, "question": RunnablePassthrough()} | prompt
    chain = chain | mask_seen | ScriptedChatModel(script)
    chain.invoke("refunds ref17")
    await chain.ainvoke("refunds ref17")
    assert script.prompts[0] == script.prompts[1]
    assert_shows_only_the_view(script.prompts[0][0])


def test_a_retriever_tool_is_masked_by_the_middleware(views):
    script = Script(search("refunds ref17"), search("refunds ref17"))
    tool = create_retriever_tool(views, "search", "Searches.")
    agent_for(script, SidMiddleware(), tools=[tool]).invoke(question())
    assert_shows_only_the_view(script.prompts[1][-1])
    assert markers_in(script)[-1]


def test_the_input_is_untouched_and_id_and_metadata_are_kept():
    base = retriever()
    before = copy.deepcopy(base.docs)
    (view,) = SidRetriever(retriever=base).invoke("refunds")
    assert (view.id, view.metadata) == ("refunds", metadata("refunds"))
    view.metadata["changed"] = True
    assert base.docs == before
    assert base.docs[0].page_content == TEXTS["refunds"]


def test_config_and_callbacks_reach_the_inner_retriever():
    users, collector = [], RunCollectorCallbackHandler()

    def inner(query, config):
        users.append(config["configurable"]["user"])
        return []

    config = {"configurable": {"user": "u1"}, "callbacks": [collector]}
    SidRetriever(retriever=RunnableLambda(inner)).invoke("q", config)
    assert users == ["u1"]
    assert [run.name for run in collector.traced_runs[0].child_runs] == ["inner"]


class TestTheStandardSuite(RetrieversIntegrationTests):
    retriever_constructor = SidRetriever
    retriever_query_example = "refunds"

    @property
    def retriever_constructor_params(self):
        return {"retriever": vector_retriever()}
