"""Wrapped tools, post-processors in an agent, and traces, as only LangChain has them."""

import logging
import sys

import pytest
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import ToolRuntime, tool
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import ToolException, create_retriever_tool
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.types import Command
from support.corpus import TEXTS
from support.langchain_chat import (
    LangGraphChat,
    agent_for,
    documents,
    forget_everything,
    question,
    results,
    retriever,
)
from support.machine import ROOT
from support.mcp_server import PIXEL

from examples.scripted import Call, Script, read, references, search
from sid_langchain import SidCompressor, SidMiddleware, SidRetriever

KB = Call("kb", {"query": "refunds ref17"})


def run(own, *middleware):
    middleware = middleware or [SidMiddleware(wrap=["kb"])]
    return agent_for(Script(KB), *middleware, tools=[own]).invoke(question())["messages"][2]


@pytest.mark.parametrize("response_format", ["content", "content_and_artifact"])
async def test_a_retriever_tool_gives_its_documents(response_format):
    own = create_retriever_tool(
        retriever(2),
        "kb",
        "Searches.",
        document_prompt=PromptTemplate.from_template("From: {source}\n{page_content}"),
        response_format=response_format,
    )
    chat = LangGraphChat(tools=[own], wrap=["kb"])
    (found,) = await chat.ask(KB)
    assert found.startswith("<doc")
    assert 'title="Refunds" source="refunds.md"' in found
    assert "private-owner" not in found
    assert (await chat.citations(references(found)[0]))[0].document == documents()[0]
    assert run(own).artifact == (
        None if response_format == "content" else retriever(2).invoke("refunds ref17")
    )


def test_a_tool_that_returns_documents():
    message = run(tool("kb", description="Searches.")(lambda query: documents()))
    assert len({reference[:6] for reference in references(message.text)}) == len(TEXTS)
    assert "plan ref17." in message.text
    assert 'source="privacy.md"' in message.text


def test_what_a_tool_wrote_beside_a_document_stays_with_it():
    @tool
    def kb(query: str) -> str:
        """Searches."""
        found = zip(("WITHDRAWN", "current"), retriever(2).invoke(query), strict=True)
        return "\n\n".join(["Two hits.", *(f"Status: {s}\n{d.page_content}" for s, d in found)])

    text = run(kb).text
    assert text.startswith("Two hits.\n<doc")
    assert 'title="Refunds" tool_label="Status: WITHDRAWN">' in text


def test_metadata_that_a_tool_printed_is_shown_once():
    @tool
    def kb(query: str) -> str:
        """Searches."""
        found = retriever(2).invoke(query)
        return "\n\n".join(f"Source: {d.metadata}\nContent: {d.page_content}" for d in found)

    text = run(kb).text
    assert text.count("refunds.md") == 1
    assert 'source="refunds.md"' in text
    assert "tool_label" not in text


@pytest.mark.parametrize("make", [tool, lambda function: function])
def test_a_tool_may_stand_for_its_name(make):
    def kb(query: str):
        """Searches."""
        return documents()

    chat = LangGraphChat(tools=[own := make(kb)], wrap=[own])
    chat.script.steps.append(Call("kb", {"query": "refunds ref17"}))
    assert references(chat.agent.invoke({"messages": ["Go."]}, chat.config)["messages"][2].text)


def test_what_a_tool_retrieved_and_kept_to_itself_is_not_shown():
    @tool
    def kb(query: str) -> str:
        """Searches."""
        return next(d.page_content for d in retriever(6).invoke(query) if d.id == "shipping")

    assert "covers refunds" not in run(kb).text


def test_what_inner_middleware_redacted_is_not_restored():
    @wrap_tool_call
    def redact(request, handler):
        result = handler(request)
        return result.model_copy(update={"content": result.text.replace("ref17", "#####")})

    own = create_retriever_tool(
        retriever(), "kb", "Searches.", response_format="content_and_artifact"
    )
    text = run(own, SidMiddleware(wrap=["kb"]), redact).text
    assert references(text)
    assert "ref17" not in text


def test_errors_and_direct_results_are_untouched():
    def fail(query):
        raise ToolException(TEXTS["refunds"])

    failing = tool("kb", description="Fails.")(fail)
    failing.handle_tool_error = True
    direct = tool("kb", description="Ends.", return_direct=True)(lambda query: TEXTS["refunds"])
    assert [run(failing).text, run(direct).text] == [TEXTS["refunds"]] * 2


def test_a_command_and_a_custom_stream_are_intact():
    @tool
    def kb(query: str, runtime: ToolRuntime) -> Command:
        """Searches."""
        runtime.stream_writer("Searching.")
        message = ToolMessage(TEXTS["refunds"], tool_call_id=runtime.tool_call_id, artifact=7)
        return Command(update={"messages": [message]})

    agent = agent_for(Script(KB), SidMiddleware(wrap=["kb"]), tools=[kb])
    assert (run(kb).text[:4], run(kb).artifact) == ("<doc", 7)
    assert list(agent.stream(question(), stream_mode="custom")) == ["Searching."]


def test_a_name_that_is_no_tool_is_logged_once(caplog):
    with caplog.at_level(logging.WARNING, "sid"):
        agent_for(Script(search("refunds")), SidMiddleware(retriever(), wrap=["typo"])).invoke(
            question()
        )
    assert ["typo" in message for message in caplog.messages] == [True]
    with pytest.raises(TypeError, match="list of tools' names"):
        SidMiddleware(wrap="kb")


@pytest.mark.parametrize("wrap", [[], ["kb"]])
@pytest.mark.parametrize(
    "views",
    [
        SidRetriever(retriever=retriever()),
        ContextualCompressionRetriever(base_compressor=SidCompressor(), base_retriever=retriever()),
    ],
    ids=["retriever", "compressor"],
)
async def test_a_post_processor_inside_a_tool_joins_the_conversation(views, wrap):
    own = create_retriever_tool(views, "kb", "Searches.")
    chat = LangGraphChat(tools=[own], wrap=wrap)
    chat.script.steps.append(KB)
    (found,) = results(chat.agent.invoke(question(), chat.config))
    forget_everything()
    assert found == views.invoke("refunds ref17")[0].page_content
    assert (await chat.citations(references(found)[0]))[0].valid
    assert "plan ref2." in (await chat.ask(read(references(found)[0][:6])))[0]


async def test_a_real_mcp_server():
    server = {"transport": "stdio", "command": sys.executable, "args": ["-m", "support.mcp_server"]}
    tools = await MultiServerMCPClient({"help": server | {"cwd": ROOT / "tests"}}).get_tools()
    chat = LangGraphChat(tools=tools, wrap=[own.name for own in tools])
    found, page, error = await chat.ask(
        Call("lookup", {"query": "refunds ref17"}),
        Call("open_page", {"page_id": "refunds"}),
        Call("broken", {"query": "q"}),
    )
    assert 'title="privacy" url="https://example.com/privacy"' in found
    assert all("plan ref17." in text and len(text) < 6000 for text in (found, page))
    assert "Page 1 of 7." in page
    assert TEXTS["refunds"] in error
    first, second, _ = (message for message in await chat.history() if message.type == "tool")
    assert len(first.artifact["structured_content"]["result"]) == len(TEXTS)
    assert second.content[-1]["base64"] == PIXEL


class Events(BaseCallbackHandler):
    def __init__(self):
        self.found = []

    def on_custom_event(self, name, data, **kwargs):
        self.found.append((name, data))


@pytest.mark.parametrize("is_async", [False, True])
async def test_each_result_reports_its_savings(is_async):
    events, own = Events(), create_retriever_tool(retriever(3), "kb", "Searches.")
    middleware = SidMiddleware(retriever(3), wrap=["kb"], count_tokens=len)
    agent = agent_for(Script(search("refunds ref17"), KB), middleware, tools=[own])
    chain, config = SidRetriever(retriever=retriever(3), count_tokens=len), {"callbacks": [events]}
    state = (
        await agent.ainvoke(question(), config) if is_async else agent.invoke(question(), config)
    )
    views = (
        await chain.ainvoke("refunds ref17", config)
        if is_async
        else chain.invoke("refunds ref17", config)
    )
    sent = [*results(state), "\n\n".join(view.page_content for view in views)]
    plain = len(own.invoke("refunds ref17"))
    assert [(name, data["plain_tokens"], data["sent_tokens"]) for name, data in events.found] == [
        ("sid_views", plain, len(text)) for text in sent
    ]
