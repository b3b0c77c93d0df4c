"""What the real clients put on the wire."""

import json
import sys

import httpx2
import pytest
from anthropic import Anthropic, AsyncAnthropic
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessageChunk, ToolMessage
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, PrivateAttr
from support.checker import markers_in
from support.langchain_chat import question, retriever
from support.providers import Provider

from examples.scripted import Call, Script, search
from sid._copying import with_field
from sid_langchain import SidMiddleware, SidRetriever, mask_seen

SEARCH = search("refunds ref3")


class Answer(BaseModel):
    days: int


def openai(provider, **settings):
    clients = {"http_client": provider.client(), "http_async_client": provider.async_client()}
    return ChatOpenAI(model="gpt-4o", api_key="none", **clients, **settings)


def anthropic(provider, **settings):
    model = ChatAnthropic(model="claude-sonnet-4-5", api_key="none", max_tokens=99, **settings)
    model._client = Anthropic(api_key="none", http_client=provider.client())
    model._async_client = AsyncAnthropic(api_key="none", http_client=provider.async_client())
    return model


@pytest.fixture(params=[openai, anthropic])
def connect(request):
    return request.param


def agent_on(connect, *last_steps, middleware=(), settings=None, **options):
    provider = Provider(Script(SEARCH, SEARCH, *last_steps), httpx2)
    model = connect(provider, **settings or {})
    middleware = [SidMiddleware(retriever()), *middleware]
    return create_agent(model, middleware=middleware, **options), provider


def assert_masked_and_clean(provider):
    assert [bool(count) for count in markers_in(provider.script)] == [False, False, True]
    sent = json.dumps(provider.requests[-1])
    assert sent.count("plan ref3.") == 1
    for word in ("sid", "artifact", "data_id", "private-owner", "runtime", "callbacks"):
        assert word not in sent


async def test_invoke(connect):
    agent, provider = agent_on(connect)
    assert agent.invoke(question())["messages"][-1].text == "Done."
    assert_masked_and_clean(provider)


@pytest.mark.parametrize("is_async", [False, True])
async def test_streaming(connect, is_async):
    agent, provider = agent_on(connect)
    if is_async:
        if sys.version_info < (3, 11):
            pytest.skip("LangGraph streams no tokens from async code before Python 3.11")
        chunks = [chunk async for chunk, _ in agent.astream(question(), stream_mode="messages")]
    else:
        chunks = [chunk for chunk, _ in agent.stream(question(), stream_mode="messages")]
    assert [c.text for c in chunks if isinstance(c, AIMessageChunk) and c.text] == ["Don", "e."]
    assert_masked_and_clean(provider)


@pytest.mark.parametrize(
    ("strategy", "reply"),
    [(ToolStrategy, Call("Answer", {"days": 6})), (ProviderStrategy, '{"days": 6}')],
)
async def test_structured_output(connect, strategy, reply):
    agent, provider = agent_on(connect, reply, response_format=strategy(Answer))
    assert (await agent.ainvoke(question()))["structured_response"] == Answer(days=6)
    assert_masked_and_clean(provider)


def test_a_providers_middleware_still_knows_its_model():
    caching = AnthropicPromptCachingMiddleware(unsupported_model_behavior="raise")
    agent, provider = agent_on(anthropic, middleware=[caching])
    agent.invoke(question())
    assert "cache_control" in json.dumps(provider.requests[-1])
    assert_masked_and_clean(provider)


def test_nothing_is_masked_for_a_provider_that_was_told_to_clear_context():
    edits = {"edits": [{"type": "clear_tool_uses_20250919"}]}
    agent, provider = agent_on(
        anthropic,
        settings={"context_management": edits, "betas": ["context-management-2025-06-27"]},
    )
    agent.invoke(question())
    assert markers_in(provider.script) == [0, 0, 0]


def test_block_content_keeps_all_but_the_repeat():
    view = SidRetriever(retriever=retriever()).invoke("refunds")[0].page_content
    image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    blocks = [view, image, {"type": "text", "text": view, "cache_control": {"type": "ephemeral"}}]
    message = ToolMessage(blocks, tool_call_id="1", id="m", name="search", artifact=[1])
    (masked,) = mask_seen.invoke([message])
    assert masked.content[:2] == [view, image]
    assert masked.content[2]["cache_control"] == {"type": "ephemeral"}
    assert "Section" not in masked.content[2]["text"]
    assert masked.model_copy(update={"content": blocks}) == message
    assert message.content[2]["text"] == view


@pytest.mark.parametrize(
    "truncating",
    [
        lambda provider: openai(provider, extra_body={"truncation": "auto"}),
        lambda provider: openai(provider).with_fallbacks([openai(provider, truncation="auto")]),
    ],
)
def test_nothing_is_masked_wherever_truncation_is_asked_for(truncating):
    agent, provider = agent_on(truncating)
    agent.invoke(question())
    assert markers_in(provider.script) == [0, 0, 0]


def test_a_cache_of_replies_still_hits():
    agent, provider = agent_on(openai, settings={"cache": InMemoryCache()})
    agent.invoke(question())
    agent.invoke(question())
    sent = len(provider.requests)
    agent.invoke(question())
    assert len(provider.requests) == sent


def test_the_quick_copy_of_a_message_is_pydantics_own():
    class Own(ToolMessage):
        _note: str = PrivateAttr("private")

    message = Own("Before", tool_call_id="1", extra="kept")
    copied = with_field(message, "name", "after")
    assert copied.__getstate__() == message.model_copy(update={"name": "after"}).__getstate__()
    assert set(BaseModel.__slots__) == set(copied.__getstate__())
    copied.extra = copied._note = "changed"
    assert (type(copied), message.name, message.extra) == (Own, None, "kept")
    assert message._note == "private"
