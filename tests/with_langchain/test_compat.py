"""Each internal of the framework that `_compat.py` relies on still behaves as it assumes."""

import contextvars
import gc
import weakref

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from langchain_core.runnables import RunnableParallel
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from support.langchain_chat import question, thread

from examples.scripted import Script
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import _compat


def graph_of(node, **options):
    graph = StateGraph(MessagesState).add_node("node", node).add_edge(START, "node")
    return graph.compile(**options)


def test_a_nodes_config_has_its_checkpointer_and_can_read_and_write_the_state():
    saver, found = InMemorySaver(), []

    def node(state, config):
        found.extend(_compat.read_channel(config, name) for name in ("messages", "absent"))
        found.append(_compat.checkpointer_in(config))
        _compat.write_channel(config, "messages", [("ai", "Written.")])

    state = graph_of(node, checkpointer=saver).invoke(question(), thread())
    assert found == [state["messages"][:1], None, saver]
    assert state["messages"][1].text == "Written."


async def test_an_async_nodes_config_is_found_without_its_context():
    saver, found = InMemorySaver(), []

    async def node(state):
        found.append(_compat.checkpointer_in(contextvars.Context().run(_compat.config_of_node)))

    await graph_of(node, checkpointer=saver).ainvoke(question(), thread())
    assert found == [saver]


def test_runs_and_their_graphs_can_be_told_apart():
    found = []

    def look(state, config):
        runtime = _compat.runtime_in(config)
        lifetime = weakref.ref(_compat.lifetime_of_graph_run(runtime))
        found.append((_compat.is_top_level(runtime), _compat.run_identity(runtime), lifetime))

    def outer(state, config):
        look(state, config)
        graph_of(look).invoke(state, config)
        assert found[-2][2]() is not None

    for _ in range(2):
        graph_of(outer).invoke(question())
    gc.collect()
    is_top, runs, lifetimes = zip(*found, strict=True)
    assert is_top == (True, False) * 2
    assert runs[0] is runs[1] is not runs[2] is runs[3]
    assert [lifetime() for lifetime in lifetimes] == [None] * 4


def test_a_checkpoint_says_whether_the_model_has_been_called():
    saver, config = InMemorySaver(), thread()
    agent = create_agent(ScriptedChatModel(Script()), checkpointer=saver)
    agent.update_state(config, question(), as_node="__start__")
    assert not _compat.has_called_model(saver.get(config))
    agent.invoke(question(), config)
    assert _compat.has_called_model(saver.get(config))


async def test_a_copy_of_a_tool_reports_its_output():
    @tool
    def echo(text: str) -> dict:
        """Echoes."""
        return {"text": text}

    outputs = []
    twin = _compat.reporting_output(echo, outputs.append)
    assert [twin.invoke("a"), await twin.ainvoke("b")] == [outputs[0], outputs[-1]]
    echo.invoke("c")
    assert outputs[-1] == {"text": "b"}


def test_a_configurable_model_and_a_parallel_step_show_their_parts():
    model = init_chat_model(api_key="none")
    built = _compat.build_configured(model, {"configurable": {"model": "openai:gpt-4o"}})
    assert (type(model), built.model_name) == (_compat.ConfigurableModel, "gpt-4o")
    assert getattr(RunnableParallel(own=built), _compat.PARALLEL_STEPS) == {"own": built}
