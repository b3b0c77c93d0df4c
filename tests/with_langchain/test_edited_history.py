"""Markers stay true whatever edits the history or the request."""

import itertools

import pytest
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    wrap_model_call,
    wrap_tool_call,
)
from langchain_core.messages import RemoveMessage, trim_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, RetryPolicy
from support.checker import markers_in
from support.langchain_chat import agent_for, question, results, retriever, thread

from examples.scripted import Script, read, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware, mask_seen

SEARCH = search("refunds ref3")


@pytest.fixture(params=["first", "last"])
def beside(request):
    """Our middleware and another, in each order."""

    def ordered(other):
        both = [SidMiddleware(retriever()), other]
        return both if request.param == "first" else both[::-1]

    return ordered


def masked(script):
    return [count > 0 for count in markers_in(script)]


@wrap_model_call
def keep_four_messages(request, handler):
    messages = trim_messages(request.messages, max_tokens=4, token_counter=len)
    return handler(request.override(messages=messages))


@pytest.mark.parametrize(
    "editor",
    [keep_four_messages, ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=2)])],
)
def test_an_edit_of_the_request_alone(beside, editor):
    script = Script(SEARCH, SEARCH, search("privacy"), SEARCH)
    agent_for(script, *beside(editor)).invoke(question())
    assert masked(script) == [False, False, True, False, False]


def test_summarisation(beside):
    summariser = ScriptedChatModel(Script(then="A summary."))
    middleware = SummarizationMiddleware(summariser, trigger=("messages", 7), keep=("messages", 2))
    script = Script(SEARCH, SEARCH, SEARCH, SEARCH)
    agent_for(script, *beside(middleware)).invoke(question())
    assert masked(script) == [False, False, True, False, True]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text[:300],
        lambda text: "Saved to a file.",
        lambda text: text.replace("ref3", "[REDACTED]"),
        lambda text: text.replace("ref3", "****"),
    ],
    ids=["truncate", "offload", "redact", "blank out"],
)
def test_a_tool_result_that_was_changed(beside, edit):
    calls = itertools.count()

    @wrap_tool_call
    def change_the_first(request, handler):
        result = handler(request)
        return result if next(calls) else result.model_copy(update={"content": edit(result.text)})

    script = Script(SEARCH, SEARCH, SEARCH)
    agent_for(script, *beside(change_the_first)).invoke(question())
    markers_in(script)
    assert "plan ref3." in script.prompts[2][-1]


def test_redacted_text_is_not_restored(beside):
    redactor = PIIMiddleware(
        "plan", detector=r"ref\d+", strategy="mask", apply_to_tool_results=True
    )
    script = Script(SEARCH, SEARCH)
    agent_for(script, *beside(redactor)).invoke(question())
    assert "plan ****" in script.prompts[-1][2]
    assert "plan ref3." not in str(script.prompts)


def test_a_retried_model_call(beside):
    script = Script(SEARCH, SEARCH, TimeoutError())
    agent_for(script, *beside(ModelRetryMiddleware(initial_delay=0))).invoke(question())
    assert masked(script) == [False, False, True, True]


def test_a_fallback_model(beside):
    spare = Script()
    fallback = ModelFallbackMiddleware(ScriptedChatModel(spare))
    agent_for(Script(SEARCH, SEARCH, TimeoutError()), *beside(fallback)).invoke(question())
    assert masked(spare) == [True]


def test_interrupt_and_resume(beside):
    script, config = Script(SEARCH, SEARCH, SEARCH), thread()
    approval = HumanInTheLoopMiddleware({"search": True})
    agent = agent_for(script, *beside(approval), checkpointer=InMemorySaver())
    agent.invoke(question(), config)
    for decision in ("reject", "approve", "approve"):
        agent.invoke(Command(resume={"decisions": [{"type": decision}]}), config)
    assert masked(script) == [False, False, False, True]


def test_removing_the_message_that_a_marker_relied_on():
    script, config = Script(SEARCH, SEARCH), thread()
    agent = agent_for(script, checkpointer=InMemorySaver())
    messages = agent.invoke(question(), config)["messages"]
    agent.update_state(config, {"messages": [RemoveMessage(m.id) for m in messages[1:3]]})
    agent.invoke(question(), config)
    assert masked(script) == [False, False, True, False]


def test_time_travel():
    script, config = Script(SEARCH, SEARCH, "Done.", SEARCH), thread()
    agent = agent_for(script, checkpointer=InMemorySaver())
    agent.invoke(question(), config)
    start = next(s for s in agent.get_state_history(config) if len(s.values["messages"]) == 1)
    agent.invoke(None, start.config)
    assert masked(script) == [False, False, True, False, False]


def test_runs_without_a_thread_share_nothing():
    script = Script(SEARCH, SEARCH)
    agent = agent_for(script)
    found = results(agent.invoke(question()))[0]
    script.steps.extend([read(references(found)[0]), SEARCH])
    assert "no document" in results(agent.invoke(question()))[0]
    assert masked(script) == [False, False, True, False, False, False]


def test_a_run_that_is_given_an_earlier_runs_messages_can_read_their_ids():
    script = Script(SEARCH)
    agent = agent_for(script)
    state = agent.invoke(question())
    script.steps.append(read(references(results(state)[0])[0]))
    state = agent.invoke({"messages": [*state["messages"], ("user", "More?")]})
    assert "plan ref3." in results(state)[-1]


def test_a_hand_built_graph_whose_tool_node_is_retried():
    calls = itertools.count()

    def fail_second(request, execute):
        result = execute(request)
        if next(calls) == 1:
            raise ConnectionError
        return result

    script, middleware = Script([SEARCH, search("privacy")], SEARCH), SidMiddleware(retriever())
    model = mask_seen | ScriptedChatModel(script).bind_tools(middleware.tools)
    tools = ToolNode(middleware.tools, wrap_tool_call=fail_second, handle_tool_errors=False)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", tools, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    graph.add_edge(START, "model").add_edge("tools", "model")
    state = graph.add_conditional_edges("model", tools_condition).compile().invoke(question())
    assert next(calls) == 5
    assert masked(script) == [False, False, True]
    assert middleware.citations(state, text=references(results(state)[0])[0])[0].valid


def test_masking_can_be_turned_off():
    script = Script(SEARCH, SEARCH)
    agent_for(script, SidMiddleware(retriever(), mask=False)).invoke(question())
    assert masked(script) == [False] * 3
