"""Markers stay true, and families apart, however an agent is wired."""

import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.memory import ChatMemoryBuffer, Memory
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore
from llama_index.core.tools import FunctionTool, ToolMetadata
from llama_index.core.workflow import Context
from support.checker import markers_in
from support.corpus import TEXTS
from support.llamaindex_chat import agent_for, nodes, outputs, retriever

from examples.scripted import Call, Script, read, references, search
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_llamaindex import SidMemory, SidPostprocessor, SidToolSpec

SEARCH = search("refunds ref3")
each_kind = pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])


@each_kind
@pytest.mark.parametrize("memory_class", [SidMemory, Memory, ChatMemoryBuffer])
async def test_a_memory_that_flushes_or_trims(kind, memory_class):
    script, memory = Script(), memory_class.from_defaults(token_limit=3500)
    agent, last_prompts = agent_for(script, kind), []
    for topic in ["refunds", "refunds", "privacy", "shipping", "warranty", "invoices", "refunds"]:
        script.steps.append(search(topic))
        await agent.run("A question", memory=memory)
        last_prompts.append(script.prompts[-1])
    markers_in(script)
    assert "[seen" in last_prompts[1][-1]
    assert "[seen" not in last_prompts[-1][-1]


@each_kind
@pytest.mark.parametrize("next_kind", [FunctionAgent, ReActAgent])
async def test_a_handoff(kind, next_kind):
    handoff = Call("handoff", {"to_agent": "second", "reason": "Your turn."})
    first, found = Script(SEARCH, handoff), lambda: references(first.prompts[1][-1])[0]
    second = Script(SEARCH, SEARCH, lambda _: read(found()))
    agents = [
        agent_for(first, kind, name="first", description="Starts."),
        agent_for(second, next_kind, name="second", description="Finishes."),
    ]
    await AgentWorkflow(agents, root_agent="first").run("Q", memory=SidMemory.from_defaults())
    loses_observations = (kind, next_kind) == (ReActAgent, FunctionAgent)
    assert bool(markers_in(second)[1]) != loses_observations
    assert markers_in(second)[2]
    assert "plan ref3." in second.prompts[-1][-1]


@each_kind
async def test_a_worker_called_as_a_tool(kind):
    memory = SidMemory.from_defaults()
    workers = Script(SEARCH, SEARCH, search("privacy"), lambda p: references(p[-1])[0])

    async def delegate(request: str) -> str:
        (own,) = memory.fork(1, inherit_seen=False)
        return str(await agent_for(workers, kind).run(request, memory=own))

    script = Script(
        SEARCH, Call("delegate", {"request": "Look."}), lambda p: read(p[-1].split()[-1])
    )
    tools = [*SidToolSpec(retriever()).to_tool_list(), delegate]
    await agent_for(script, kind, tools).run("Q", memory=memory)
    assert [bool(count) for count in markers_in(workers)] == [False, False, True, True]
    assert "covers privacy" in script.prompts[-1][-1]


async def test_a_parallel_return_direct_call():
    finish = FunctionTool.from_defaults(lambda: "Bye.", name="finish", return_direct=True)
    script, memory = Script([Call("finish", {}), SEARCH], SEARCH, SEARCH), SidMemory.from_defaults()
    agent = agent_for(script, tools=[*SidToolSpec(retriever()).to_tool_list(), finish])
    for _ in range(2):
        await agent.run("Q", memory=memory)
    assert markers_in(script)[-1]
    assert "plan ref3." in "".join(script.prompts[-1])


async def test_without_sid_llm_views_are_unmasked():
    script = Script(SEARCH, SEARCH)
    await FunctionAgent(llm=ScriptedLLM(script), tools=SidToolSpec(retriever()).to_tool_list()).run(
        "Q"
    )
    assert script.prompts[-1][-1] == script.prompts[-2][-1]
    assert markers_in(script) == [0, 0, 0]


@pytest.mark.parametrize(
    "new_memory", [Memory.from_defaults, ChatMemoryBuffer.from_defaults, lambda: None]
)
async def test_without_sid_memory_the_tools_work_and_users_share_nothing(new_memory):
    script = Script(SEARCH, lambda prompt: read(references(prompt[-1])[0]))
    agent, memory = agent_for(script), new_memory()
    found, again = await outputs(agent.run("Q", memory=memory))
    assert "plan ref3." in again.content
    for own, works in [(new_memory(), False), (memory, memory is not None)]:
        script.steps.append(read(references(found.content)[0]))
        (output,) = await outputs(agent.run("Q", memory=own))
        assert output.is_error != works


@each_kind
@pytest.mark.filterwarnings("ignore:Skipping serialization of known unserializable key")
@pytest.mark.parametrize("through_json", [False, True])
@pytest.mark.parametrize("with_memory", [False, True])
async def test_continuing_a_context(kind, through_json, with_memory):
    script, memory = Script(SEARCH), SidMemory.from_defaults() if with_memory else None
    agent = agent_for(script, kind)
    ctx = Context(agent)
    (found,) = await outputs(agent.run("Q", ctx=ctx, memory=memory))
    if through_json:
        ctx = Context.from_dict(agent, json.loads(json.dumps(ctx.to_dict())))
    script.steps.extend([read(references(found.content)[0]), SEARCH])
    text, _ = await outputs(agent.run("Q", ctx=ctx, memory=memory))
    assert "plan ref3." in text.content
    assert markers_in(script)[-1]


async def test_tool_outputs_keep_their_source_nodes():
    script = Script(SEARCH, lambda prompt: read(references(prompt[-1])[0]))
    for output in await outputs(agent_for(script).run("Q")):
        assert [(n.node_id, n.text) for n in output.raw_output] == [("refunds", TEXTS["refunds"])]


async def test_a_tool_of_ones_own_can_take_filters():
    spec = SidToolSpec()

    async def find(ctx: Context, query: str, topic: str):
        """Search one topic."""
        return await spec.views(
            ctx, query, [NodeWithScore(node=n) for n in nodes() if n.id_ == topic]
        )

    call = Call("find", {"query": "clause 3", "topic": "privacy"})
    script = Script(call, call, lambda prompt: read(references(prompt[-1])[0][:6]))
    await agent_for(script, tools=[find, *spec.to_tool_list()]).run("Q")
    assert markers_in(script)[2]
    assert "plan pri26." in script.prompts[-1][-1]


@pytest.mark.parametrize("memory_class", [SidMemory, Memory])
async def test_a_tool_that_edits_the_state_and_so_copies_the_memory(memory_class):
    async def note(ctx: Context):
        """Take a note."""
        async with ctx.store.edit_state() as state:
            state["note"] = "Noted."

    script, memory = Script(Call("note", {}), SEARCH), memory_class.from_defaults()
    agent = agent_for(script, tools=[note, *SidToolSpec(retriever()).to_tool_list()])
    _, found = await outputs(agent.run("Q", memory=memory))
    script.steps.append(read(references(found.content)[0]))
    assert "plan ref3." in (await outputs(agent.run("Q", memory=memory)))[0].content


@pytest.mark.filterwarnings("ignore:Skipping serialization of known unserializable key")
async def test_one_context_with_two_users_memories():
    script = Script(SEARCH)
    agent = agent_for(script)
    alice, bob = (ChatMemoryBuffer.from_defaults(chat_store_key=name) for name in "ab")
    ctx = Context(agent)
    (found,) = await outputs(agent.run("Q", ctx=ctx, memory=alice))
    script.steps.append(read(references(found.content)[0]))
    assert (await outputs(agent.run("Q", ctx=ctx, memory=bob)))[0].is_error


@each_kind
@pytest.mark.parametrize("memory_class", [Memory, ChatMemoryBuffer])
async def test_resetting_a_plain_memory_ends_its_conversation(kind, memory_class):
    script, memory = Script([SEARCH], search("privacy")), memory_class.from_defaults()
    agent = agent_for(script, kind)
    _, private = await outputs(agent.run("Q", memory=memory))
    await memory.areset()
    for call in (SEARCH, read(references(private.content)[0])):
        script.steps.append(call)
        (output,) = await outputs(agent.run(private.content, memory=memory))
    assert output.is_error


@each_kind
async def test_a_result_that_went_straight_to_the_user_is_not_shown(kind):
    spec, memory = SidToolSpec(retriever()), SidMemory.from_defaults()
    tools = spec.to_tool_list(
        None, {"search": ToolMetadata("Finds.", "search", return_direct=True)}
    )
    (found,) = await outputs(agent_for(Script(SEARCH), kind, tools).run("Q", memory=memory))
    assert memory.citations(references(found.content)[0])[0].status == "unshown"


async def test_node_postprocessors_run_before_the_views_are_made():
    spec = SidToolSpec(retriever(6), node_postprocessors=[OnlyPrivacy()])
    (found,) = await outputs(agent_for(Script(SEARCH), tools=spec.to_tool_list()).run("Q"))
    assert [node.node_id for node in found.raw_output] == ["privacy"]
    assert "covers refunds" not in found.content
    with pytest.raises(TypeError, match="leave SidPostprocessor out"):
        SidToolSpec(retriever(), node_postprocessors=[SidPostprocessor()])


class OnlyPrivacy(BaseNodePostprocessor):
    def _postprocess_nodes(self, nodes, query_bundle=None):
        return [node for node in nodes if node.node_id == "privacy"]


@pytest.mark.filterwarnings("ignore:Skipping serialization of known unserializable key")
async def test_a_continued_context_does_not_outlive_the_reset_of_its_memory():
    script, memory = Script(SEARCH), ChatMemoryBuffer.from_defaults()
    agent = agent_for(script)
    ctx = Context(agent)
    (found,) = await outputs(agent.run("Q", ctx=ctx, memory=memory))
    memory.reset()
    script.steps.append(read(references(found.content)[0]))
    assert (await outputs(agent.run("Q", ctx=ctx, memory=memory)))[0].is_error
