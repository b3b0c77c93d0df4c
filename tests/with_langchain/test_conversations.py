"""Which conversation a run is in, and what has been shown in it."""

import contextvars
import gc

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    before_agent,
    before_model,
    wrap_model_call,
    wrap_tool_call,
)
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import RunControl
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt
from pydantic import BaseModel
from support.langchain_chat import (
    agent_for,
    forget_everything,
    question,
    results,
    retriever,
    thread,
)

import sid
from examples.scripted import Call, Script, read, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid.adapters import RECENT
from sid_langchain import SidMiddleware, with_masking

SEARCH = search("refunds ref3")
DELEGATE = Call("delegate", {"request": "privacy"})


def first_reference(prompt):
    return references("".join(prompt))[0]


def delegating_to(worker):
    @tool
    def delegate(request: str, runtime: ToolRuntime) -> str:
        """Ask a worker."""
        return worker.invoke(question(request), runtime.config)["messages"][-1].text

    return delegate


def hand_built(script, middleware, *tools, **options):
    tools = [*middleware.tools, *tools]
    model = with_masking(ScriptedChatModel(script).bind_tools(tools))
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", ToolNode(tools)).add_edge(START, "model").add_edge("tools", "model")
    return graph.add_conditional_edges("model", tools_condition).compile(**options)


def with_middleware(script, middleware, *tools, **options):
    return agent_for(script, middleware, tools=tools, **options)


each_graph = pytest.mark.parametrize("build", [with_middleware, hand_built])


@pytest.fixture
def saver(database_url):
    is_sqlite = database_url.startswith("sqlite")
    kind, place = (SqliteSaver, database_url[10:]) if is_sqlite else (PostgresSaver, database_url)
    with kind.from_conn_string(place) as own:
        own.setup()
        yield own


@each_graph
@pytest.mark.parametrize("store", [None, InMemoryStore()])
def test_deleting_the_thread_ends_it_even_if_a_run_control_is_reused(build, store, saver):
    script, middleware, config = Script(SEARCH), SidMiddleware(retriever()), thread()
    graph, control = build(script, middleware, checkpointer=saver, store=store), RunControl()
    reference = first_reference(results(graph.invoke(question(), config, control=control)))
    assert len(list(graph.get_state_history(config))) == 5
    saver.delete_thread(config["configurable"]["thread_id"])
    for state in (graph.get_state(config), graph.invoke(question(), config, control=control)):
        assert middleware.citations(state, config, text=f"[{reference}]")[0].document is None
    script.steps.append(read(reference))
    assert "no document" in results(graph.invoke(question(), config, control=control))[0]


@each_graph
def test_two_applications_share_a_store_and_a_thread_id(build):
    config, store = thread("1"), InMemoryStore()

    def run(call):
        middleware = SidMiddleware(retriever())
        graph = build(Script(call), middleware, checkpointer=InMemorySaver(), store=store)
        return results(graph.invoke(question(), config))

    assert "no document" in run(read(first_reference(run(SEARCH))))[0]


@pytest.mark.parametrize("saver_class", [InMemorySaver, lambda: None])
def test_two_conversations_that_start_from_the_same_messages_share_nothing(saver_class):
    script = Script(SEARCH)
    agent = agent_for(script, checkpointer=saver_class())
    template = agent.invoke(question(), thread())["messages"]

    def start(call):
        script.steps.append(call)
        config = thread() if agent.checkpointer else None
        return results(agent.invoke({"messages": [*template, "Go on."]}, config))[-1:]

    assert "no document" in start(read(first_reference(start(search("privacy")))))[0]


@pytest.mark.parametrize(
    ("build", "has_store"), [(with_middleware, False), (with_middleware, True), (hand_built, True)]
)
@pytest.mark.parametrize("durability", ["async", "exit"])
def test_a_workers_ids_outlive_the_request_a_trim_and_a_restart(
    build, has_store, saver, durability
):
    config, store = thread(), InMemoryStore() if has_store else None

    def request(*steps):
        forget_everything()
        worker = agent_for(Script(search("privacy"), first_reference))
        middleware = SidMiddleware()
        graph = build(
            Script(*steps), middleware, delegating_to(worker), checkpointer=saver, store=store
        )
        return graph, middleware, graph.invoke(question(), config, durability=durability)

    graph, middleware, state = request(DELEGATE)
    (reference,) = results(state)
    assert middleware.citations(state, config, text=reference)[0].valid
    forget_everything()
    assert SidMiddleware().citations(graph, config, text=reference)[0].valid
    graph.update_state(config, {"messages": [RemoveMessage(m.id) for m in state["messages"][:-1]]})
    graph, middleware, state = request(read(reference[:6] + "#0:5"))
    assert "Secti" in results(state)[0]
    forget_everything()
    snapshot = graph.get_state(config)
    assert SidMiddleware().citations(snapshot, config, text=reference, store=store)[0].valid


def test_without_a_checkpointer_the_messages_carry_a_workers_documents():
    worker = agent_for(Script(search("privacy"), first_reference))
    state = agent_for(Script(DELEGATE), tools=[delegating_to(worker)]).invoke(question())
    forget_everything()
    copies = [message.model_copy() for message in state["messages"]]
    assert SidMiddleware().citations(copies, text=results(state)[0])[0].valid


def test_a_worker_that_is_interrupted_and_resumed_elsewhere_keeps_its_ids():
    saver, config = InMemorySaver(), thread()
    workers = Script(search("privacy"), lambda p: read(first_reference(p)), first_reference)

    def request(value, *steps):
        forget_everything()
        approval = HumanInTheLoopMiddleware({"read": True})
        worker = agent_for(workers, SidMiddleware(retriever()), approval)
        boss = agent_for(Script(*steps), tools=[delegating_to(worker)], checkpointer=saver)
        return boss.invoke(value, config)

    request(question(), DELEGATE)
    (reference,) = results(request(Command(resume={"decisions": [{"type": "approve"}]})))
    assert "covers privacy" in workers.prompts[-1][-1]
    assert "covers privacy" in results(request(question(), read(reference)))[-1]


@pytest.mark.parametrize("store", [None, InMemoryStore()])
@pytest.mark.parametrize("restarts", [False, True])
def test_shown_is_of_this_branch(store, restarts):
    script, config = Script(SEARCH), thread()
    middleware = SidMiddleware(retriever(), selector=sid.Passages(40))
    agent = agent_for(script, middleware, checkpointer=InMemorySaver(), store=store)
    early = agent.invoke(question(), config)
    early_snapshot = agent.get_state(config)
    reference = first_reference(results(early))[:6] + "#0:3000"
    script.steps.append(read(reference))
    late = agent.invoke(question(), config)
    late_snapshot = agent.get_state(config)
    agent.invoke(question(), early_snapshot.config)
    if restarts:
        forget_everything()
    states = [early, early_snapshot, late, late_snapshot, agent.get_state(config)]
    found = [middleware.citations(own, config, text=reference, store=store)[0] for own in states]
    assert [citation.status[0] for citation in found] == list("uussu")


@wrap_tool_call
def offload(request, handler):
    return handler(request).model_copy(update={"content": "Saved to a file."})


@wrap_model_call
def drop_results(request, handler):
    return handler(request.override(messages=request.messages[:1]))


@before_model
def remove_results(state, runtime):
    return {"messages": [RemoveMessage(m.id) for m in state["messages"][1:]]}


@pytest.mark.parametrize("other", [offload, drop_results, remove_results])
@pytest.mark.parametrize("order", [1, -1])
def test_text_that_was_taken_away_before_any_model_saw_it_is_not_shown(other, order):
    middleware, config = SidMiddleware(retriever()), thread()
    reference = first_reference([middleware.tools[0].invoke("refunds ref3")])
    agent = agent_for(Script(SEARCH), *[middleware, other][::order], checkpointer=InMemorySaver())
    state = agent.invoke(question(), config)
    assert middleware.citations(state, config, text=reference)[0].status == "unshown"


def test_a_structured_response_is_the_answer_by_default():
    class Answer(BaseModel):
        sources: list[str]

    script = Script(SEARCH, lambda p: Call("Answer", {"sources": [first_reference(p), "999999"]}))
    middleware = SidMiddleware(retriever())
    state = agent_for(script, middleware, response_format=ToolStrategy(Answer)).invoke(question())
    for own in (state, state["messages"]):
        assert [citation.status for citation in middleware.citations(own)] == ["shown", "unknown"]


def test_an_answer_can_be_checked_while_it_is_being_written():
    middleware, config, statuses = SidMiddleware(retriever()), thread(), []

    def check_from_outside(prompt):
        empty = contextvars.Context()
        (citation,) = empty.run(middleware.citations, None, config, text=first_reference(prompt))
        statuses.append(citation.status)
        return "Done."

    agent_for(Script(SEARCH, check_from_outside), middleware).invoke(question(), config)
    assert statuses == ["shown"]


def test_an_output_can_be_cited_however_busy_the_process_has_been(monkeypatch):
    monkeypatch.setattr(RECENT, "max_bytes", 0)
    middleware, config = SidMiddleware(retriever()), thread()
    agent = agent_for(Script(SEARCH, first_reference), middleware, checkpointer=InMemorySaver())
    state = agent.invoke(question(), config)
    gc.collect()
    assert set(state) == {"messages"}
    assert middleware.citations(state, config)[0].valid


def test_each_streamed_update_is_still_one_mapping_with_messages():
    agent = agent_for(Script([SEARCH, search("privacy")]), checkpointer=InMemorySaver())
    updates = [own for step in agent.stream(question(), thread()) for own in step.values()]
    assert [len(update["messages"]) for update in updates] == [1, 1, 1, 1]


def test_adding_the_middleware_to_two_applications_threads_does_not_join_them():
    config, store = thread("1"), InMemoryStore()

    def run(call):
        options = {"checkpointer": InMemorySaver(), "store": store}
        create_agent(ScriptedChatModel(Script()), **options).invoke(question(), config)
        return results(agent_for(Script(call), **options).invoke(question(), config))

    assert "no document" in run(read(first_reference(run(SEARCH))))[0]


@pytest.mark.parametrize("has_store", [False, True])
def test_a_tool_that_is_interrupted_after_its_worker_has_finished(saver, has_store):
    config, store = thread(), InMemoryStore() if has_store else None
    worker = agent_for(Script(search("privacy"), first_reference))

    @tool
    def delegate(request: str, runtime: ToolRuntime) -> str:
        """Ask a worker, and then a person."""
        reference = worker.invoke(question(request), runtime.config)["messages"][-1].text
        interrupt("Pass it on?")
        return reference

    boss = agent_for(Script(DELEGATE), tools=[delegate], checkpointer=saver, store=store)
    boss.invoke(question(), config)
    forget_everything()
    (reference,) = results(boss.invoke(Command(resume=True), config))
    forget_everything()
    assert SidMiddleware().citations(boss, config, text=reference)[0].valid


def test_middleware_that_asks_the_model_twice_loses_nothing():
    @wrap_model_call
    def ask_twice(request, handler):
        handler(request)
        return handler(request)

    script, config = Script(SEARCH, SEARCH, then=first_reference), thread()
    agent = agent_for(script, ask_twice, SidMiddleware(retriever()), checkpointer=InMemorySaver())
    agent.invoke(question(), config)
    forget_everything()
    assert SidMiddleware().citations(agent, config)[0].valid


@pytest.mark.parametrize("is_trimmed", [False, True])
@pytest.mark.parametrize("store", [None, InMemoryStore()])
def test_a_hand_built_graph_knows_what_its_model_was_given(is_trimmed, store):
    middleware, config = SidMiddleware(retriever()), thread()
    model = with_masking(ScriptedChatModel(Script(SEARCH)))
    graph = StateGraph(MessagesState).add_node("tools", ToolNode(middleware.tools))
    kept = slice(1 if is_trimmed else None)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"][kept])})
    graph.add_edge(START, "model").add_edge("tools", "model")
    graph.add_conditional_edges("model", tools_condition)
    graph = graph.compile(InMemorySaver(), store=store)
    reference = first_reference(results(graph.invoke(question(), config)))
    for _ in range(2):
        assert middleware.citations(graph, config, text=reference)[0].valid != is_trimmed
        forget_everything()


@pytest.mark.parametrize("store", [None, InMemoryStore()])
def test_a_worker_that_runs_before_its_agents_first_call(store):
    found, worker = [], agent_for(Script(search("privacy"), first_reference))

    @before_agent
    def prepare(state, runtime):
        found.append(worker.invoke(question())["messages"][-1].text)

    script, config = Script(SEARCH), thread()
    ours = SidMiddleware(retriever())
    agent = agent_for(script, prepare, ours, checkpointer=InMemorySaver(), store=store)
    own = first_reference(results(agent.invoke(question(), config)))
    forget_everything()
    script.steps.extend([read(own), read(found[0])])
    assert "no document" not in str(results(agent.invoke(question(), config)))
