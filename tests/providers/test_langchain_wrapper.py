"""A masked LangChain model behaves as the model does, and reports what it sent."""

import copy
import dataclasses
import gc
import pickle
import weakref

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelFallbackMiddleware,
    SummarizationMiddleware,
    wrap_model_call,
)
from langchain.chat_models import init_chat_model
from langchain_core.caches import InMemoryCache
from langchain_core.globals import set_llm_cache
from langchain_core.language_models import FakeListChatModel, FakeListLLM
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate, PromptTemplate
from langchain_core.runnables import RunnableBranch, RunnableLambda, RunnablePassthrough
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
from support.clients import VIEW

from examples.scripted import Script
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import MaskedTokenCounter, SidMiddleware, mask_seen, with_masking
from sid_langchain._masking import Prompt
from sid_langchain._model import MaskingRequest

TWICE = [HumanMessage(VIEW), HumanMessage(VIEW)]
HISTORY = ChatPromptTemplate([("placeholder", "{history}")])


class Answer(BaseModel):
    days: int


@pytest.fixture
def noted(monkeypatch):
    prompts = []
    for module in ("sid_langchain._model", "sid_langchain._masking"):
        monkeypatch.setattr(f"{module}.note_sent", lambda sent: prompts.append(sent.texts))
    return prompts


CALLS = {
    "invoke": lambda model: model.invoke(TWICE),
    "tuples": lambda model: model.invoke([("user", VIEW), ("user", VIEW)]),
    "batch": lambda model: model.batch([TWICE]),
    "batch_as_completed": lambda model: list(model.batch_as_completed([TWICE])),
    "stream": lambda model: list(model.stream(TWICE)),
    "transform": lambda model: list(model.transform(iter([TWICE]))),
    "events": lambda model: model.stream_events(TWICE, version="v3").output,
    "|": lambda model: (model | StrOutputParser()).invoke(TWICE),
    "prompt |": lambda model: (HISTORY | model).batch([{"history": TWICE}]),
    "function |": lambda model: list(((lambda _: TWICE) | model).stream(None)),
    "pipe": lambda model: model.pipe(StrOutputParser()).invoke(TWICE),
    "map": lambda model: model.map().invoke([TWICE]),
    "bindings": lambda model: model.bind(n=1).with_config(tags=["a"]).with_retry().invoke(TWICE),
    "tools": lambda model: (model.bind_tools([Answer]) | StrOutputParser()).batch([TWICE]),
    "fallbacks": lambda model: model.with_fallbacks([model]).bind_tools([Answer]).invoke(TWICE),
    "structured": lambda model: model.with_structured_output(Answer).invoke(TWICE),
    "raw": lambda model: model.with_structured_output(Answer, include_raw=True).invoke(TWICE),
    "model_copy": lambda model: model.model_copy(update={"seed": 1}).invoke(TWICE),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
def test_every_way_to_call_it_masks_and_reports(langchain, provider, masked, noted, call):
    provider.script.then = '{"days": 6}'
    CALLS[call](with_masking(langchain.openai()))
    assert (masked(), noted) == ([True], [[VIEW, VIEW]])


async def test_so_does_every_async_way(langchain, masked, noted):
    model = with_masking(langchain.openai())
    assert (await model.ainvoke(TWICE)).text == "Done."
    assert await (model | StrOutputParser()).abatch([TWICE]) == ["Done."]
    assert [chunk.text async for chunk in model.astream(TWICE) if chunk.text] == ["Don", "e."]
    assert [index async for index, _ in model.abatch_as_completed([TWICE])] == [0]
    assert "on_chat_model_end" in [event["event"] async for event in model.astream_events(TWICE)]
    assert (masked(), noted) == ([True] * 5, [[VIEW, VIEW]] * 5)


def test_a_call_that_fails_is_not_reported(noted):
    model = with_masking(ScriptedChatModel(Script(then=TimeoutError())))
    with pytest.raises(TimeoutError):
        list(model.stream(TWICE))
    assert isinstance(model.batch([TWICE], return_exceptions=True)[0], TimeoutError)
    assert noted == []


def test_it_has_the_models_class_and_attributes(langchain):
    inner = langchain.openai()
    model = with_masking(inner)
    model.temperature = 0.5
    assert isinstance(model, ChatOpenAI)
    assert (model.model_name, model.profile, inner.temperature) == ("gpt-4o", inner.profile, 0.5)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_it_can_be_copied(clone):
    runs = RunCollectorCallbackHandler()
    clone(with_masking(FakeListChatModel(responses=["Done."]))).invoke(TWICE, {"callbacks": [runs]})
    assert "[seen:" in str(runs.traced_runs[0].inputs)


def test_a_model_that_completes_text_is_given_text():
    runs, model = RunCollectorCallbackHandler(), with_masking(FakeListLLM(responses=["Done."]))
    model.invoke(VIEW + VIEW, {"callbacks": [runs]})
    model.invoke(PromptTemplate.from_template("{a}{a}").invoke({"a": VIEW}), {"callbacks": [runs]})
    for run in runs.traced_runs:
        (prompt,) = run.inputs["prompts"]
        assert prompt.startswith(VIEW)
        assert "[seen:" in prompt


def test_in_a_chain_masking_follows_every_step_before_the_model(langchain, masked):
    model = langchain.openai()
    last_only = trim_messages(max_tokens=1, token_counter=len)
    with_masking(last_only | model).invoke(TWICE)
    (mask_seen | (last_only | model)).invoke(TWICE)
    chain = RunnablePassthrough.assign(reply=HISTORY | RunnableBranch((bool, model), model))
    with_masking(chain).invoke({"history": TWICE})
    mask_seen.pipe(langchain.ollama(), StrOutputParser()).invoke(TWICE)
    assert masked() == [False, False, True, False]


def test_a_function_that_hides_its_model_is_masked_only_on_request(langchain, masked, noted):
    model = langchain.openai()
    hidden = RunnableLambda(lambda messages: model.invoke(messages))
    for runnable in (with_masking(hidden), with_masking(hidden, mask=True), mask_seen | hidden):
        runnable.invoke(TWICE)
    assert (masked(), len(noted)) == ([False, True, True], 3)


def test_bad_arguments(langchain):
    with pytest.raises(TypeError, match="expected a chat model"):
        with_masking("openai:gpt-4o")
    with pytest.raises(TypeError, match="True, False or None"):
        with_masking(langchain.openai(), mask="auto").invoke(TWICE)
    with pytest.raises(TypeError, match="messages or a prompt"):
        mask_seen.invoke({"messages": TWICE})


def sent_through(*later, mask=None, script=None):
    sent = []

    @wrap_model_call
    def report(request, handler):
        request = MaskingRequest.of(request, mask)
        response = handler(request)
        sent.append(request.sent_texts())
        return response

    model = ScriptedChatModel(script or Script())
    create_agent(model, middleware=[report, *later]).invoke({"messages": TWICE})
    return sent[0]


@pytest.mark.parametrize("mask", [None, False])
def test_a_request_reports_the_prompt_that_a_later_middleware_made(mask):
    @wrap_model_call
    def edit(request, handler):
        return handler(request.override(system_prompt="Be brief.", messages=[*TWICE, TWICE[0]]))

    fallback = ModelFallbackMiddleware(ScriptedChatModel(Script()))
    sent = sent_through(fallback, edit, mask=mask, script=Script(TimeoutError()))
    assert sent == ["Be brief.", VIEW, VIEW, VIEW]


def assigned(request, model):
    with pytest.warns(DeprecationWarning, match="override"):
        request.model = model
    return request


@pytest.mark.parametrize(
    "swap",
    [
        lambda request, model: request.override(model=model.with_config(tags=["a"])),
        lambda request, model: dataclasses.replace(request, model=model),
        lambda request, model: MaskingRequest.of(request, None).override(model=model),
        assigned,
    ],
)
def test_a_request_follows_its_model_however_that_is_swapped(swap):
    script = Script()

    @wrap_model_call
    def route(request, handler):
        return handler(swap(request, ScriptedChatModel(script)))

    assert sent_through(route) == [VIEW, VIEW]
    assert "[seen:" in script.prompts[0][1]


def test_a_request_that_reaches_no_model_reports_nothing():
    @wrap_model_call
    def answer_alone(request, handler):
        return AIMessage("From a cache.")

    assert sent_through(answer_alone) == []


def turn(name, arguments, /, **result):
    call = AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "1"}])
    return [call, ToolMessage(VIEW, **{"tool_call_id": "1", **result})]


@pytest.mark.parametrize(
    "read",
    [
        turn("open", {"id": "004218#0:9", "query": "fees"}),
        turn("open", {"id": 4218}, tool_call_id="another"),
        turn("open", {}, artifact={"sid": 2, "verbatim": True})[1:],
        turn("read", {}, name="read")[1:],
    ],
)
def test_a_read_is_known_by_its_call_its_artifact_or_its_name(read):
    assert Prompt.of([TWICE[0], *read, *turn("search", {"query": "fees"})]).verbatim == {1}


def bookkept(key):
    call, result = turn("search", {}, artifact={"sid": {"key": key}})
    call.response_metadata = {"sid": {"key": key}, "model_name": "m"}
    return [call, result]


@pytest.mark.parametrize("where", ["model", "global"])
@pytest.mark.parametrize(
    "wrap",
    [with_masking, lambda model: with_masking(model, False), lambda m: HISTORY | mask_seen | m],
)
def test_bookkeeping_does_not_defeat_a_cache_of_replies(langchain, provider, request, where, wrap):
    request.addfinalizer(lambda: set_llm_cache(None))
    set_llm_cache(InMemoryCache() if where == "global" else None)
    model = wrap(langchain.openai(cache=InMemoryCache() if where == "model" else None))
    for key in "ab":
        model.invoke({"history": bookkept(key)} if hasattr(model, "steps") else bookkept(key))
    assert len(provider.requests) == 1


class Recording(ScriptedChatModel):
    def _generate(self, messages, *args, **kwargs):
        self.metadata["messages"] = messages
        return super()._generate(messages)


def test_with_no_such_cache_only_repeats_are_copied_and_no_message_is_kept_alive():
    model, messages = Recording(Script()), [*bookkept("a"), *bookkept("a")]
    model.metadata = {}
    with_masking(model).invoke(messages)
    sent = model.metadata.pop("messages")
    assert [a is b for a, b in zip(sent, messages, strict=True)] == [True, True, True, False]
    alive = list(map(weakref.ref, sent + messages))
    del sent, messages
    gc.collect()
    assert not any(reference() for reference in alive)


LONG = [HumanMessage("Q"), *(message for _ in range(8) for message in turn("search", {}))]
WHOLE_SIZE = count_tokens_approximately(LONG)


def test_tokens_are_counted_as_they_will_be_sent(langchain):
    count = MaskedTokenCounter(langchain.openai())
    for start in range(len(LONG)):
        assert count(LONG[start:]) == count_tokens_approximately(mask_seen.invoke(LONG[start:]))
    assert count(LONG) < WHOLE_SIZE / 4
    assert count(LONG, tools=[{"name": "search"}]) > count(LONG)
    assert MaskedTokenCounter(langchain.ollama(), mask=True)(LONG) == count(LONG)
    assert MaskedTokenCounter(langchain.openai(), count_tokens=len)(LONG) == len(LONG)


def test_for_a_model_that_may_not_be_masked_they_are_counted_whole(langchain):
    model = langchain.openai()
    for counter in (
        MaskedTokenCounter(model, mask=False),
        MaskedTokenCounter(with_masking(model, mask=False)),
        MaskedTokenCounter(langchain.ollama()),
        MaskedTokenCounter(model.bind(truncation="auto")),
        MaskedTokenCounter(model.with_fallbacks([langchain.ollama()])),
        MaskedTokenCounter(init_chat_model(configurable_fields=["model"])),
    ):
        assert counter(LONG) == WHOLE_SIZE


def test_trimming_by_the_counter_stays_within_its_limit_unmasked(langchain):
    counter = MaskedTokenCounter(langchain.openai())
    kept = trim_messages(LONG, max_tokens=WHOLE_SIZE // 2, token_counter=counter)
    assert WHOLE_SIZE // 4 < count_tokens_approximately(kept) <= WHOLE_SIZE // 2


@pytest.mark.parametrize(("client", "summaries"), [("openai", 0), ("ollama", 1)])
def test_summarising_waits_for_the_size_that_is_sent(langchain, client, summaries):
    model, summariser = getattr(langchain, client)(), Script(then="A summary.")
    summarising = SummarizationMiddleware(
        ScriptedChatModel(summariser),
        trigger=("tokens", WHOLE_SIZE // 2),
        keep=("tokens", WHOLE_SIZE // 4),
        token_counter=MaskedTokenCounter(model),
        trim_tokens_to_summarize=None,
    )
    agent = create_agent(model, middleware=[SidMiddleware(), summarising])
    agent.invoke({"messages": copy.deepcopy(LONG)})
    assert len(summariser.prompts) == summaries
