"""What the real `OpenAI` class puts on the wire."""

import copy
import gc
import inspect
import json
import pickle
import weakref

import httpx
import pytest
from llama_index.core import PromptTemplate, get_response_synthesizer
from llama_index.core.agent.workflow import AgentStream, FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.callbacks import CallbackManager, LlamaDebugHandler
from llama_index.core.llms import ChatMessage, MockLLM
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel
from support.checker import markers_in
from support.corpus import TEXTS
from support.llamaindex_chat import retriever
from support.providers import Provider
from support.views import view_of

from examples.scripted import Call, Script, search
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec

VIEW = view_of(TEXTS["refunds"])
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


def test_the_providers_attributes_are_read_and_set_through_it():
    llm, provider = openai(temperature=0.5, system_prompt="Be brief.")
    assert (llm.model, llm.temperature, llm.llm.system_prompt) == ("gpt-4o", 0.5, "Be brief.")
    llm.temperature = 0.25
    llm.complete("Q")
    assert provider.requests[0]["temperature"] == 0.25
    assert not hasattr(llm, "no_such_attribute")


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_it_can_be_copied(clone):
    llm = clone(SidLLM(MockLLM(), mask=True))
    assert (type(llm), llm.mask) == (SidLLM, True)
    assert "[seen:" in llm.complete(TWICE).text


def test_a_structured_llm_still_gives_an_engine_its_object():
    llm, provider = openai('{"days": 6}')
    engine = get_response_synthesizer(SidLLM(llm.llm.as_structured_llm(Answer)))
    response = engine.synthesize("Q", [NodeWithScore(node=TextNode(text=TWICE))])
    assert response.response == Answer(days=6)
    assert markers_in(provider.script) == [1]


def sent(messages):
    return SidLLM(MockLLM()).chat(messages).message.content


def calling(name, arguments, shape):
    if shape == "block":
        blocks = [ToolCallBlock(tool_name=name, tool_kwargs=arguments)]
        return ChatMessage(role="assistant", blocks=blocks)
    call = {
        "openai": {"id": "1", "function": {"name": name, "arguments": json.dumps(arguments)}},
        "bedrock": {"toolUseId": "1", "name": name, "input": arguments},
        "gemini": {"name": name, "args": arguments},
    }[shape]
    return ChatMessage(role="assistant", additional_kwargs={"tool_calls": [call]})


@pytest.mark.parametrize("shape", ["block", "openai", "bedrock", "gemini"])
@pytest.mark.parametrize("pairing", [{}, {"tool_call_id": "1"}, {"tool_call_id": "open"}])
def test_a_read_under_another_name_is_not_masked(shape, pairing):
    result = ChatMessage(VIEW, role="tool", additional_kwargs=pairing)
    read, again = calling("open", {"id": "004218"}, shape), calling("find", {"q": "x"}, shape)
    assert "[seen:" not in sent([ChatMessage(VIEW), read, result])
    assert sent([ChatMessage(VIEW), read, result, again, result]).count("[seen:") == 1


@pytest.mark.parametrize(
    ("call", "is_read"),
    [
        ("Action: open\nAction Input: {'id': '004218#0:9', 'query': 'fees'}", True),
        ("Action: read\nAction Input: {'input': 4218}", True),
        ("Action: search\nAction Input: {'query': 'fees'}", False),
    ],
)
@pytest.mark.parametrize("note", ["", "From the cache.\n"])
def test_a_read_in_reacts_text_is_not_masked(call, is_read, note):
    steps = [f"Thought: More on [004218].\n{call}", f"Observation: {note}{VIEW}"]
    running = [ChatMessage(steps[0], role="assistant"), ChatMessage(steps[1])]
    finished = "\n".join([*steps, "Thought: Done.\nAnswer: Six days."])
    for text in (
        sent([ChatMessage(VIEW), *running]),
        sent([ChatMessage(VIEW), running[0], ChatMessage(steps[1], role="tool")]),
        sent([ChatMessage(VIEW), ChatMessage(finished, role="assistant")]),
        SidLLM(MockLLM()).complete(f"{VIEW}\n{finished}").text,
    ):
        assert text.count("[seen:") == (0 if is_read else 1)
        assert steps[0] in text


def test_a_read_in_codeacts_code_is_not_masked():
    code = ChatMessage('<execute>print(open_document("004218"))</execute>', role="assistant")
    result = ChatMessage(f"Result of executing the code given:\n\n{VIEW}")
    assert "[seen:" not in sent([ChatMessage(VIEW), code, result])


def test_no_message_is_kept_alive():
    messages = [ChatMessage(VIEW), ChatMessage(VIEW)]
    alive = [weakref.ref(message) for message in messages]
    assert "[seen:" in sent(messages)
    del messages
    gc.collect()
    assert [reference() for reference in alive] == [None, None]
