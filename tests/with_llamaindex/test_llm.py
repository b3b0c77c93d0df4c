"""What the real `OpenAI` class puts on the wire."""

import inspect
import json

import httpx
import pytest
from llama_index.core import PromptTemplate
from llama_index.core.agent.workflow import AgentStream, FunctionAgent
from llama_index.core.callbacks import CallbackManager, LlamaDebugHandler
from llama_index.core.llms import ChatMessage
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel
from support.checker import markers_in
from support.corpus import TEXTS
from support.llamaindex_chat import retriever
from support.providers import Provider

from examples.scripted import Call, Script, search
from sid import DocumentCache
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec

CACHE = DocumentCache()
CACHE.add_document("d", {"content": TEXTS["refunds"]})
VIEW = CACHE.get_single_span_document_view("d", "content").render_xml()
TWICE = f"{VIEW}\n{VIEW}"


class Answer(BaseModel):
    days: int


def openai(*steps, **options):
    provider = Provider(Script(*steps), httpx)
    clients = {"http_client": provider.client(), "async_http_client": provider.async_client()}
    return SidLLM(OpenAI("gpt-4o", api_key="none", **clients), **options), provider


@pytest.mark.parametrize("streaming", [False, True])
async def test_an_agent_sends_masked_views_and_no_bookkeeping(streaming):
    llm, provider = openai(search("refunds ref3"), search("refunds ref3"))
    agent = FunctionAgent(
        llm=llm, tools=SidToolSpec(retriever()).to_tool_list(), streaming=streaming
    )
    run = agent.run("Q", memory=SidMemory.from_defaults())
    deltas = [e.delta async for e in run.stream_events() if isinstance(e, AgentStream) and e.delta]
    assert (str(await run), deltas) == ("Done.", ["Don", "e."] if streaming else [])
    assert [bool(count) for count in markers_in(provider.script)] == [False, False, True]
    for word in ("sid", "data_id", "private-owner", "ctx"):
        assert word not in json.dumps(provider.requests)


@pytest.mark.parametrize("prefix", ["", "a"])
@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        *((name, [[ChatMessage(VIEW), ChatMessage(VIEW)]]) for name in ("chat", "stream_chat")),
        *((name, [TWICE]) for name in ("complete", "stream_complete")),
        *((name, [PromptTemplate(TWICE)]) for name in ("predict", "stream")),
        ("chat_with_tools", [[], None, [ChatMessage(TWICE)]]),
    ],
)
async def test_every_way_to_call_it_masks(prefix, method, arguments):
    llm, provider = openai()
    result = getattr(llm, prefix + method)(*arguments)
    result = await result if prefix else result
    if inspect.isasyncgen(result):
        result = [part async for part in result]
    assert "Done." in ("".join(map(str, result)) if "stream" in method else str(result))
    assert markers_in(provider.script)[0]


async def test_structured_output_goes_the_providers_own_way():
    llm, provider = openai(*['{"days": 6}'] * 3)
    prompt = PromptTemplate("{views}")
    assert llm.structured_predict(Answer, prompt, views=TWICE) == Answer(days=6)
    assert await llm.astructured_predict(Answer, prompt, views=TWICE) == Answer(days=6)
    assert llm.as_structured_llm(Answer).chat([ChatMessage(TWICE)]).raw == Answer(days=6)
    assert all(request["response_format"]["type"] == "json_schema" for request in provider.requests)
    assert all(markers_in(provider.script))


def test_the_providers_check_of_tool_calls_still_runs():
    llm, _ = openai([Call("a", {}), Call("b", {})])
    response = llm.chat_with_tools([], "Q", allow_parallel_tool_calls=False)
    assert [call.tool_name for call in llm.get_tool_calls_from_response(response)] == ["a"]


def test_callbacks_fire_once_with_what_was_sent():
    (llm, _), handler, message = openai(), LlamaDebugHandler(), ChatMessage(TWICE)
    llm.callback_manager = CallbackManager([handler])
    llm.chat([message])
    ((start, _),) = handler.get_llm_inputs_outputs()
    assert "[seen" in start.payload["messages"][0].content
    assert message.content == TWICE


def test_masking_can_be_turned_off():
    llm, provider = openai(mask=False)
    llm.complete(TWICE)
    assert provider.script.prompts == [[TWICE]]


def test_it_serialises():
    loaded = SidLLM.from_json(SidLLM(OpenAI("gpt-4o", api_key="none"), mask=False).to_json())
    assert (type(loaded.llm), loaded.llm.model, loaded.mask) == (OpenAI, "gpt-4o", False)
