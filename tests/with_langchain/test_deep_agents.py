import sys

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from support.checker import markers_in
from support.corpus import TEXTS
from support.langchain_chat import forget_everything, question, results, retriever, thread

import sid
from examples.scripted import Call, Script, read, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware

if sys.version_info < (3, 11):
    pytest.skip("deepagents needs Python 3.11", allow_module_level=True)

from deepagents import create_deep_agent
from deepagents.backends import StateBackend
from deepagents.middleware import FilesystemMiddleware, SummarizationMiddleware

SEARCH = search("refunds ref3")


def deep_agent(script, ours, *others, specs=(), **options):
    return create_deep_agent(
        ScriptedChatModel(script),
        middleware=[ours, *others],
        subagents=ours.subagents(*specs),
        checkpointer=InMemorySaver(),
        **options,
    )


@pytest.mark.parametrize("name", ["general-purpose", "researcher"])
def test_sub_agents_get_the_tools_and_masking(name):
    def web(query: str) -> str:
        """Search the web."""
        return TEXTS["privacy"]

    ours, config = SidMiddleware(retriever(), wrap=["web"]), thread()
    task = Call("task", {"description": "Look.", "subagent_type": name})
    steps = [SEARCH, SEARCH, Call("web", {"query": "pri9"}), lambda p: references(p[-1])[0]]
    script = Script(task, *steps, lambda prompt: f"[{prompt[-1]}]")
    spec = {"name": "researcher", "description": "Researches.", "system_prompt": "Research."}
    agent = deep_agent(script, ours, specs=[spec], tools=[web])
    state = agent.invoke(question(), config)
    assert [bool(count) for count in markers_in(script)] == [False] * 3 + [True] * 2 + [False]
    (citation,) = ours.citations(state, config)
    assert (citation.valid, citation.in_context) == (True, False)
    forget_everything()
    script.steps.append(read(citation.id))
    assert "plan pri26." in results(agent.invoke(question(), config))[-1]


def test_an_offloaded_result_is_neither_seen_nor_shown():
    ours, config = SidMiddleware(retriever(), selector=sid.WholeText()), thread()
    offloading = FilesystemMiddleware(backend=StateBackend(), tool_token_limit_before_evict=500)
    script = Script(SEARCH, SEARCH)
    state = deep_agent(script, ours, offloading).invoke(question(), config)
    assert len(state["files"]) == 2
    assert not any(markers_in(script))
    (id_,) = state["messages"][2].artifact["ids"]
    assert ours.citations(state, config, text=f"[{id_}#2000:2100]")[0].status == "unshown"


def test_markers_stay_true_through_a_summary():
    summariser = SummarizationMiddleware(
        ScriptedChatModel(Script(then="A summary.")),
        backend=StateBackend(),
        trigger=("messages", 7),
        keep=("messages", 2),
    )
    script = Script(SEARCH, SEARCH, SEARCH, SEARCH)
    deep_agent(script, SidMiddleware(retriever()), summariser).invoke(question(), thread())
    assert [bool(count) for count in markers_in(script)] == [False, False, True, False, True]
