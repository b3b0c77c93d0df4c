"""Where masking is on for LangChain's real clients, judged by what they put on the wire."""

import logging

import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware, wrap_model_call
from langchain.chat_models import base as chat_models
from langchain.chat_models import init_chat_model
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    trim_messages,
)
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import ConfigurableField
from support.clients import EDITS, OPENROUTER, TRIMMING_BODIES, VIEW
from support.langchain_chat import question, retriever

from examples.scripted import read, references, search
from sid_langchain import SidMiddleware, mask_seen, with_masking

TWICE = [HumanMessage(VIEW), AIMessage("Go on."), HumanMessage(VIEW)]
SEARCH = search("refunds ref3")
WHOLE = ["openai", "responses", "azure", "anthropic", "bedrock", "bedrock_invoke", "gemini"]


def in_an_agent(model, mask=None, *others):
    agent = create_agent(model, middleware=[SidMiddleware(retriever(), mask=mask), *others])
    agent.invoke({"messages": TWICE})


def wrapped(model, mask=None):
    with_masking(model, mask).invoke(TWICE)


def after_mask_seen(model):
    (mask_seen | model).invoke(TWICE)


def after_trimming_and_mask_seen(model):
    (trim_messages(max_tokens=9, token_counter=len) | mask_seen | model).invoke(TWICE)


@pytest.fixture(params=[in_an_agent, wrapped, after_mask_seen, after_trimming_and_mask_seen])
def send(request):
    return request.param


@pytest.mark.parametrize("client", WHOLE)
def test_a_provider_that_takes_prompts_whole_is_masked(langchain, masked, send, client):
    send(getattr(langchain, client)())
    assert masked() == [True]


TRIMMING = {
    "ollama": lambda c: c.ollama(),
    "ollama with a large context": lambda c: c.ollama(num_ctx=131_072),
    "unknown server": lambda c: c.openai(base_url=c.provider.url),
    "look-alike host": lambda c: c.openai(base_url="https://api.openai.com.example/v1"),
    "openrouter": lambda c: c.openai(base_url=OPENROUTER),
    "truncation": lambda c: c.responses(truncation="auto"),
    "previous response": lambda c: c.responses(use_previous_response_id=True),
    "openai compaction": lambda c: c.responses(context_management=[{"type": "compaction"}]),
    "anthropic edits": lambda c: c.anthropic(**EDITS),
    "bedrock edits": lambda c: c.bedrock(additional_model_request_fields=EDITS),
    "bedrock invoke edits": lambda c: c.bedrock_invoke(model_kwargs=dict(EDITS)),
    "bound edits": lambda c: c.anthropic().bind(**EDITS),
    "bound bedrock edits": lambda c: c.bedrock().bind(additional_model_request_fields=EDITS),
    "fallback": lambda c: c.openai().with_fallbacks([c.ollama()]),
}


@pytest.mark.parametrize("setup", TRIMMING)
def test_a_provider_that_may_trim_is_not(langchain, masked, send, setup):
    send(TRIMMING[setup](langchain))
    assert masked() == [False]


@pytest.mark.parametrize("body", TRIMMING_BODIES, ids=str)
def test_a_setting_counts_wherever_it_is_passed(langchain, provider, masked, body):
    @wrap_model_call
    def with_settings(request, handler):
        return handler(request.override(model_settings={"extra_body": body}))

    model = langchain.openai()
    wrapped(langchain.openai(extra_body=body))
    wrapped(model.bind(extra_body=body).with_retry())
    with_masking(model).bind(extra_body=body).invoke(TWICE)
    with_masking(model).bind_tools([], extra_body=body).invoke(TWICE)
    with_masking(model).invoke(TWICE, extra_body=body)
    list(with_masking(model).stream(TWICE, extra_body=body))
    with_masking(model).batch([TWICE], extra_body=body)
    in_an_agent(model, None, with_settings)
    assert masked() == [False] * 8
    assert all(body.items() <= request.items() for request in provider.requests)


def test_settings_that_trim_nothing_leave_masking_on(langchain, masked):
    schema = {"type": "object", "properties": {"truncation": {"type": "string"}}}
    wrapped(langchain.responses(truncation="disabled"))
    wrapped(langchain.openai(extra_body={"transforms": [], "plugins": [{"id": "web"}]}))
    wrapped(langchain.openai(base_url="https://eu.api.openai.com:443/v1"))
    wrapped(langchain.openai().bind_tools([{"name": "cut", "parameters": schema}]))
    assert masked() == [True] * 4


@pytest.mark.parametrize("variable", ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
def test_an_address_from_the_environment(langchain, provider, masked, monkeypatch, variable):
    monkeypatch.setenv(variable, provider.url)
    wrapped(langchain.openai())
    assert masked() == [False]


def test_an_address_inside_a_client_that_was_passed_in(langchain, provider, masked):
    with openai.OpenAI(api_key="none", base_url=provider.url) as client:
        wrapped(langchain.openai(client=client.chat.completions))
    assert masked() == [False]


@pytest.mark.parametrize("send", [in_an_agent, wrapped])
def test_the_user_has_the_last_word(langchain, masked, send):
    send(langchain.ollama(), True)
    send(langchain.openai(), False)
    assert masked() == [True, False]


def test_a_wrapped_model_keeps_its_choice_in_an_agent(langchain, masked):
    in_an_agent(with_masking(langchain.ollama(), mask=True))
    in_an_agent(with_masking(langchain.openai(), mask=False))
    in_an_agent(with_masking(langchain.openai(), mask=True), False)
    assert masked() == [True, False, False]


def test_a_model_that_a_middleware_falls_back_on_is_judged_by_itself(langchain, provider, masked):
    provider.script.steps.append(TimeoutError())
    in_an_agent(langchain.openai(max_retries=0), None, ModelFallbackMiddleware(langchain.ollama()))
    assert masked() == [True, False]


def test_the_reason_is_logged_once_and_holds_no_secret(langchain, caplog):
    model = langchain.openai(base_url="https://me:hunter2@logged-once.example/hunter2/v1")
    with caplog.at_level(logging.INFO, "sid"):
        for _ in range(3):
            in_an_agent(model)
        wrapped(langchain.ollama(), False)
    (message,) = [record.getMessage() for record in caplog.records if record.name == "sid"]
    assert "logged-once.example" in message
    assert "mask=True" in message
    assert "hunter2" not in message


def test_mask_seen_by_itself_goes_by_the_last_reply(langchain, masked):
    chain = ChatPromptTemplate([("placeholder", "{history}")]) | mask_seen
    for model in (langchain.ollama(), langchain.openai()):
        (chain | model).invoke({"history": [TWICE[0], model.invoke("Hello"), TWICE[0]]})
    assert masked() == [False, False, False, True]


@pytest.fixture
def builds(monkeypatch):
    """The models that `init_chat_model` has built."""
    built, build = [], chat_models._init_chat_model_helper
    monkeypatch.setattr(
        chat_models,
        "_init_chat_model_helper",
        lambda *args, **kwargs: built.append(build(*args, **kwargs)) or built[-1],
    )
    return built


def configurable(langchain):
    options = {"api_key": "none", **langchain.transports()}
    return init_chat_model(
        "openai:gpt-4o", configurable_fields=["base_url", "truncation"], **options
    )


def test_a_configurable_model_is_judged_as_each_call_configures_it(
    langchain, provider, masked, builds
):
    counts = []
    for model in (configurable(langchain), with_masking(configurable(langchain))):
        builds.clear()
        model.invoke(TWICE)
        model.invoke(TWICE, {"configurable": {"base_url": provider.url}})
        model.with_config(configurable={"truncation": "auto"}).invoke(TWICE)
        model.bind_tools([], extra_body={"truncate_prompt_tokens": 9}).invoke(TWICE)
        model.with_retry().invoke(TWICE, {"configurable": {"base_url": provider.url}})
        list(model.stream(TWICE))
        counts.append(len(builds))
    assert masked()[6:] == [True, False, False, False, False, True]
    assert 6 <= counts[1] <= counts[0]


def test_an_agent_builds_a_configurable_model_no_more_often_than_without_us(
    langchain, provider, masked, builds
):
    middleware, counts = SidMiddleware(retriever()), []
    for options in ({"tools": middleware.tools}, {"middleware": [middleware]}):
        builds.clear()
        provider.script.steps.extend([SEARCH, SEARCH])
        create_agent(configurable(langchain), **options).invoke(question())
        counts.append(len(builds))
    assert 3 <= counts[1] <= counts[0]
    assert masked() == [False] * 5 + [True]


def test_an_agents_config_can_choose_a_provider_that_trims(provider, masked):
    agent = create_agent(
        init_chat_model(configurable_fields=["model", "base_url"]), middleware=[SidMiddleware()]
    )
    choice = {"model": "ollama:m", "base_url": provider.url}
    agent.invoke({"messages": TWICE}, {"configurable": choice})
    assert masked() == [False]


def test_configurable_fields_and_alternatives(langchain, masked):
    field, other = ConfigurableField("choice"), langchain.ollama
    either = with_masking(langchain.openai().configurable_alternatives(field, b=other))
    tunable = with_masking(langchain.openai()).configurable_fields(truncation=field)
    bound = with_masking(langchain.openai().bind(n=1).configurable_alternatives(field, b=other))
    for model, choice in ((either, "b"), (tunable, "auto"), (bound, "b")):
        model.invoke(TWICE)
        model.invoke(TWICE, {"configurable": {"choice": choice}})
    assert masked() == [True, False] * 3


COMPACTION = {"type": "compaction", "content": "A summary."}


@pytest.mark.parametrize(
    "block",
    [COMPACTION, {"type": "non_standard", "value": COMPACTION}],
    ids=["native", "standard"],
)
def test_masking_starts_again_after_anthropics_compaction(langchain, provider, block):
    metadata = {"model_provider": "anthropic", "output_version": "v1" if "value" in block else "v0"}
    summary = AIMessage([block, {"type": "text", "text": "Go on."}], response_metadata=metadata)
    with_masking(langchain.anthropic()).invoke([*TWICE, summary, *TWICE])
    sent = provider.requests[-1]["messages"]
    assert sent[3]["content"][0]["type"] == "compaction"
    assert ["[seen:" in str(message) for message in sent[::2]] == [False, True, False, True]


def test_masking_starts_again_after_openais_compaction(langchain, provider):
    block = {"type": "compaction", "id": "cmp_1", "encrypted_content": "AAAA"}
    with_masking(langchain.responses()).invoke([TWICE[0], AIMessage([block]), TWICE[0], TWICE[0]])
    sent = provider.requests[-1]["input"]
    assert sent[1]["type"] == "compaction"
    assert ["[seen:" in str(item) for item in sent] == [False, False, False, True]


def test_instructions_that_a_stored_response_never_gets_are_not_seen(langchain, provider):
    model = with_masking(langchain.responses(use_previous_response_id=True), mask=True)
    history = [HumanMessage("Hello"), model.invoke("Hello"), HumanMessage(VIEW)]
    model.invoke([SystemMessage(VIEW), *history])
    assert provider.script.prompts[-1] == [VIEW]


def call(id_):
    return AIMessage("", tool_calls=[{"name": "search", "args": {}, "id": id_}])


@pytest.mark.parametrize(
    "dropped",
    [
        [ToolMessage(VIEW, tool_call_id="trimmed away")],
        [SystemMessage(VIEW)],
        [
            call("1"),
            ToolMessage("None.", tool_call_id="1"),
            call("1"),
            ToolMessage(VIEW, tool_call_id="1"),
        ],
    ],
    ids=["a result without its call", "late instructions", "a repeated call id"],
)
def test_what_geminis_client_leaves_out_is_not_seen(langchain, provider, dropped):
    with_masking(langchain.gemini()).invoke([HumanMessage("Hello"), *dropped, HumanMessage(VIEW)])
    assert [text for text in provider.script.prompts[-1] if "<doc" in text] == [VIEW]


@pytest.mark.parametrize("client", [*WHOLE, "ollama"])
def test_a_read_is_whole_beside_a_search_that_is_masked(langchain, provider, masked, client):
    provider.script.steps.extend([SEARCH, lambda prompt: [SEARCH, read(references(prompt[-1])[0])]])
    middleware = SidMiddleware(retriever(), mask=True)
    create_agent(getattr(langchain, client)(), middleware=[middleware]).invoke(question())
    assert masked() == [False, False, True]
    assert ["[seen:" in text for text in provider.script.prompts[-1][-2:]] == [True, False]
