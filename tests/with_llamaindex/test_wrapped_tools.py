"""Wrapped tools, post-processors in an agent, and traces, as only LlamaIndex has them."""

import base64
import sys

import pytest
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.tools import FunctionTool, QueryEngineTool, RetrieverTool
from llama_index.core.workflow import Context
from llama_index.tools.mcp import BasicMCPClient, McpToolSpec
from support.corpus import TEXTS
from support.llamaindex_chat import LlamaIndexChat, nodes, retriever
from support.machine import ROOT
from support.mcp_server import PIXEL

from examples.scripted import Call, Script, read, references, search
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_llamaindex import SidPostprocessor, SidToolSpec, SidViewsEvent

KB = Call("kb", {"input": "refunds ref17"})


def retriever_tool(**options):
    return RetrieverTool.from_defaults(retriever(2), name="kb", description="Searches.", **options)


def function_tool(function, **options):
    return FunctionTool.from_defaults(function, name="kb", description="Searches.", **options)


def query_engine_tool():
    engine = RetrieverQueryEngine.from_args(retriever(2), llm=ScriptedLLM(Script("Twenty days.")))
    return QueryEngineTool.from_defaults(engine, name="kb", description="Answers.")


@pytest.mark.parametrize(
    "make",
    [
        retriever_tool,
        query_engine_tool,
        lambda: function_tool(lambda input: nodes()),
        lambda: function_tool(lambda input: retriever(2).retrieve(input)),
    ],
)
async def test_nodes_become_views_and_the_raw_output_stays(make):
    tool = make()
    chat = LlamaIndexChat(wrap=[tool])
    (found,) = await chat.ask(KB)
    assert "plan ref17." in found
    assert found.startswith("Twenty days.\n<doc" if make is query_engine_tool else "<doc")
    assert "private-owner" not in found
    assert (await chat.citations(references(found)[0]))[0].document.node_id == "refunds"
    assert type(chat.outputs[0].raw_output) is type(make().call(input="refunds").raw_output)
    assert chat.agent.tools[0].metadata is tool.metadata


async def test_what_a_callback_redacted_is_not_restored():
    tool = function_tool(
        lambda input: nodes(), callback=lambda _: TEXTS["refunds"].replace("ref", "#")
    )
    (found,) = await LlamaIndexChat(wrap=[tool]).ask(KB)
    assert references(found)
    assert "ref17" not in found


async def test_a_tool_keeps_its_context_and_its_errors():
    async def kb(ctx: Context, input: str):
        """Fails."""
        raise ValueError(await ctx.store.get("user_msg_str") + TEXTS["refunds"])

    chat = LlamaIndexChat(wrap=[kb])
    assert await chat.ask(KB) == ["A question" + TEXTS["refunds"]]
    assert chat.outputs[0].is_error


async def test_outside_an_agent_a_wrapped_tool_is_the_tool_itself():
    tool, _ = SidToolSpec(wrap=[retriever_tool()]).to_tool_list()
    assert tool("refunds").content == (await tool.acall("refunds")).content
    assert TEXTS["refunds"] in tool("refunds").content
    with pytest.raises(TypeError, match="the tools themselves"):
        SidToolSpec(wrap=["kb"])


def search_in_a_thread(input: str):
    views = SidPostprocessor().postprocess_nodes(retriever().retrieve(input), query_str=input)
    return views[0].node.view


async def search_on_the_loop(input: str):
    return search_in_a_thread(input)


@pytest.mark.parametrize("place", ["tools", "wrap"])
@pytest.mark.parametrize(
    "make",
    [
        lambda: retriever_tool(node_postprocessors=[SidPostprocessor()]),
        lambda: function_tool(search_in_a_thread),
        lambda: function_tool(search_on_the_loop),
    ],
)
async def test_a_post_processor_inside_a_tool_joins_the_conversation(make, place):
    chat = LlamaIndexChat(**{place: [make()]})
    (found,) = await chat.ask(KB)
    assert "&lt;doc" not in found
    assert (await chat.citations(references(found)[0]))[0].valid
    assert "plan ref2." in (await chat.ask(read(references(found)[0][:6])))[0]


async def test_a_real_mcp_server():
    environment = {"PYTHONPATH": str(ROOT / "tests")}
    client = BasicMCPClient(sys.executable, ["-m", "support.mcp_server"], environment)
    chat = LlamaIndexChat(wrap=await McpToolSpec(client).to_tool_list_async())
    found, page, error = await chat.ask(
        Call("lookup", {"query": "refunds ref17"}),
        Call("open_page", {"page_id": "refunds"}),
        Call("broken", {"query": "q"}),
    )
    assert 'title="privacy" url="https://example.com/privacy"' in found
    assert all("plan ref17." in text and len(text) < 6000 for text in (found, page))
    assert "Page 1 of 7." in page
    assert 'url="https://example.com/refunds"' in page
    assert chat.outputs[1].blocks[-1].resolve_image().read() == base64.b64decode(PIXEL)
    assert not references(error)


async def test_each_result_reports_its_savings(monkeypatch):
    events = []

    class Handler(BaseEventHandler):
        def handle(self, event, **kwargs):
            events.extend([event] if isinstance(event, SidViewsEvent) else [])

    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Handler()])
    sent = await LlamaIndexChat(wrap=[retriever_tool()], count_tokens=len).ask(
        search("refunds"), KB
    )
    assert [event.sent_tokens for event in events] == list(map(len, sent))
    assert events[0].plain_tokens == len(TEXTS["refunds"])
    SidPostprocessor().postprocess_nodes(retriever().retrieve("refunds"), query_str="refunds")
    assert [event.tokens_are_estimates for event in events] == [False, False, True]


async def test_a_streaming_engine_shows_its_answer_and_no_excluded_key():
    llm = ScriptedLLM(Script("Twenty days."))
    engine = RetrieverQueryEngine.from_args(retriever(2), llm=llm, streaming=True)
    tool = QueryEngineTool.from_defaults(engine, name="kb", description="Answers.")
    (found,) = await LlamaIndexChat(wrap=[tool]).ask(KB)
    assert found.startswith("Twenty days.\n<doc")
    assert "private-owner" not in found
