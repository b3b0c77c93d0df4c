"""Each internal of the framework that `_compat.py` relies on still behaves as it assumes."""

import re
import time

import pytest
import sqlalchemy as sa
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.memory import Memory
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context
from support.llamaindex_chat import agent_for, retriever

from examples.scripted import Call, Script
from examples.scripted.for_llamaindex import ScriptedLLM
from sid_llamaindex import _compat

each_kind = pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])


async def test_a_row_has_its_time_in_nanoseconds_and_outlives_a_flush():
    memory, start = Memory.from_defaults("s", token_limit=50), time.time_ns()
    assert _compat.engine_of(memory.sql_store) is None
    for role in ("user", "assistant") * 3:
        await memory.aput(ChatMessage("word " * 20, role=role))
    table = _compat.chat_table(memory.sql_store.table_name, None)
    query = sa.select(table).order_by(table.c.id)
    first, *_ = await _compat.transact(memory.sql_store, lambda own: own.execute(query).all())
    assert (first.key, first.status, first.data["role"]) == ("s", "archived", "user")
    assert start <= first.timestamp <= time.time_ns()
    assert _compat.engine_of(memory.sql_store).url.database == ":memory:"


@each_kind
@pytest.mark.filterwarnings("ignore:Skipping serialization of known unserializable key")
async def test_a_context_has_its_memory_what_was_asked_and_a_store_for_each_run(kind):
    memory, found, stores = Memory.from_defaults(), [], []

    async def look(ctx: Context, topic: str):
        """Looks."""
        found.append((await _compat.memory_in(ctx) is memory, await _compat.asked_in(ctx)))
        stores.append(ctx.store)

    first, second = (Call("look", {"topic": topic}) for topic in "ab")
    agent = agent_for(Script(first, second, "Done.", first), kind, [look])
    ctx = Context(agent)
    for _ in range(2):
        await agent.run("Q", ctx=ctx, memory=memory)
    assert found == [(True, ["Q"]), (True, [{"topic": "a"}, "Q"]), (True, ["Q"])]
    assert stores[0] is stores[1] is not stores[2]


@each_kind
@pytest.mark.parametrize("is_direct", [False, True])
async def test_a_forged_reply_can_be_told_from_a_models(kind, is_direct):
    memory = Memory.from_defaults()
    tool = FunctionTool.from_defaults(lambda: "Found.", name="look", return_direct=is_direct)
    await agent_for(Script(Call("look", {})), kind, [tool]).run("Q", memory=memory)
    assert ("Found." in str(_compat.answered_texts(await memory.aget_all()))) != is_direct


def test_the_citation_engine_makes_its_sources_with_the_method_that_we_wrap(monkeypatch):
    name = "_create_citation_nodes"
    monkeypatch.setattr(CitationQueryEngine, name, getattr(CitationQueryEngine, name))
    _compat.wrap_citation_splitting(lambda nodes, split: split(nodes)[:1])
    engine = CitationQueryEngine(retriever(2), llm=ScriptedLLM(Script()))
    assert [source.text[:9] for source in engine.query("refunds").source_nodes] == ["Source 1:"]


def test_a_function_calling_llm_has_no_hook_that_we_do_not_pass_on():
    hooks = {own for name, own in vars(FunctionCallingLLM).items() if re.match("_[a-z]", name)}
    ours = {_compat.PREPARE_TOOLS, _compat.VALIDATE_TOOLS}
    assert {hook.__name__ for hook in filter(callable, hooks - ours)} <= {
        "_prepare_chat_with_tools_compat"
    }
