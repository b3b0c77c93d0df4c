"""Agents of one run share documents and ids, and each has markers for its own context only."""

import pytest
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, Send
from support.checker import markers_in
from support.langchain_chat import agent_for, question, results, retriever, thread

from examples.scripted import Call, Script, read, references, search
from sid_langchain import SidMiddleware

SEARCH = search("refunds ref3")


@pytest.fixture(params=["no checkpointer", "checkpointer", "checkpointer and store"])
def persistence(request):
    """Options for the top graph, and the config to run it with."""
    if request.param == "no checkpointer":
        return {}, None
    store = InMemoryStore() if "store" in request.param else None
    return {"checkpointer": InMemorySaver(), "store": store}, thread()


def researcher(prompt):
    """Searches twice for the request, and replies with a reference alone."""
    found = [text for text in prompt if "<doc" in text]
    return references(found[0])[0] if len(found) == 2 else search(prompt[0])


def read_last_reference(prompt):
    return read(prompt[-1])


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_worker_called_as_a_tool(persistence, is_async):
    options, config = persistence
    workers, ours = Script(then=researcher), SidMiddleware(retriever())
    worker = agent_for(workers)

    @tool
    def delegate(request: str, runtime: ToolRuntime) -> str:
        """Ask a worker."""
        return worker.invoke(question(request), runtime.config)["messages"][-1].text

    script = Script(
        SEARCH,
        Call("delegate", {"request": "refunds ref3"}),
        Call("delegate", {"request": "privacy"}),
        read_last_reference,
        Call("delegate", {"request": "shipping"}),
        lambda prompt: f"[{prompt[-1]}]",
    )
    boss = agent_for(script, ours, tools=[delegate], **options)
    state = await boss.ainvoke(question(), config) if is_async else boss.invoke(question(), config)

    assert references(results(state)[0])[0] == results(state)[1]
    assert "covers privacy" in results(state)[3]
    assert not any(markers_in(script))
    assert [bool(count) for count in markers_in(workers)] == [False, False, True] * 3
    (citation,) = ours.citations(state, config)
    assert (citation.document.id, citation.valid, citation.in_context) == ("shipping", True, False)


def test_send_siblings(persistence):
    options, config = persistence
    workers, script = Script(then=researcher), Script(read_last_reference)
    worker = agent_for(workers)
    graph = StateGraph(MessagesState)
    graph.add_node(
        "work", lambda state: {"messages": [("user", worker.invoke(state)["messages"][-1].text)]}
    )
    graph.add_node("boss", agent_for(script)).add_edge("work", "boss")
    graph.add_conditional_edges(START, lambda _: [Send("work", question("refunds ref3"))] * 4)
    state = graph.compile(**options).invoke(question(), config)

    assert len({message.text for message in state["messages"][1:5]}) == 1
    assert sum(map(bool, markers_in(workers))) == 4
    assert "plan ref3." in results(state)[0]


@pytest.mark.parametrize("passes_history", [False, True])
def test_a_handoff(persistence, passes_history):
    options, config = persistence

    @tool
    def hand_off(summary: str, runtime: ToolRuntime) -> Command:
        """Pass the work on."""
        history = runtime.state["messages"][:-1] if passes_history else []
        update = {"messages": [*history, ("user", summary)]}
        return Command(goto="second", update=update, graph=Command.PARENT)

    first = Script(SEARCH, lambda p: Call("hand_off", {"summary": references(p[-1])[0][:6]}))
    second = Script(SEARCH, lambda prompt: read(prompt[-3]))
    graph = StateGraph(MessagesState).add_node("first", agent_for(first, tools=[hand_off]))
    graph.add_node("second", agent_for(second)).add_edge(START, "first")
    state = graph.compile(**options).invoke(question(), config)

    assert bool(markers_in(second)[1]) == passes_history
    assert "plan ref23." in results(state)[-1]


def test_two_applications_with_the_same_thread_id_share_nothing():
    config, store = thread("1"), InMemorySaver
    found = results(agent_for(Script(SEARCH), checkpointer=store()).invoke(question(), config))[0]
    other = agent_for(Script(read(references(found)[0])), checkpointer=store())
    assert "no document" in results(other.invoke(question(), config))[0]


@pytest.mark.filterwarnings("ignore:This API is in beta")
def test_a_worker_that_two_applications_share_does_not_join_their_threads():
    worker = agent_for(Script()).as_tool(
        name="work", description="Works.", arg_types={"messages": list}
    )
    work, config = Call("work", {"messages": ["Go."]}), thread("1")

    def run(*steps):
        agent = agent_for(Script(*steps), tools=[worker], checkpointer=InMemorySaver())
        return results(agent.invoke(question(), config))

    found, _ = run(SEARCH, work)
    assert "no document" in run(work, read(references(found)[0]))[1]
