"""Finds the family of the agent that is calling a tool."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from llama_index.core.workflow import Context

from sid._agents.conversation import Conversation
from sid._agents.recall import RECALL, LiveFamily
from sid.stores._codec import check_version
from sid_llamaindex._attached import Attached
from sid_llamaindex._chat_store import notes_on
from sid_llamaindex._memory import SidMemory

_CONTEXT_KEY = "sid_family"
_CONTEXT_VERSION = 1
# Keeps a family from being let go while its memory lives.
_IN_USE: Attached[set[LiveFamily]] = Attached()


@asynccontextmanager
async def conversation_of(ctx: Context) -> AsyncIterator[Conversation]:
    memory: BaseMemory | None = await ctx.store.get("memory", default=None)
    # An agent keeps the messages of the current run here until it ends.
    messages: list[ChatMessage] = await ctx.store.get("scratchpad", default=[])
    messages = [*(await memory.aget_all() if memory else ()), *messages]
    history = [message.content or "" for message in messages]
    family = (
        memory._bound().family if isinstance(memory, SidMemory) else await _family_for(ctx, memory)
    )
    try:
        yield Conversation(family, history)
    finally:
        if isinstance(family, LiveFamily):
            RECALL.touch(family)


async def _family_for(ctx: Context, memory: BaseMemory | None) -> LiveFamily:
    """A continued context has a new copy of its memory, so it carries the family's token too."""
    session = getattr(memory, "session_id", None) or getattr(memory, "chat_store_key", None)
    chats = getattr(memory, "sql_store", None) or getattr(memory, "chat_store", None)
    keys: list[Hashable] = [(notes_on(chats or memory or ctx.store).token, session)]
    if saved := await ctx.store.get(_CONTEXT_KEY, default=None):
        check_version(saved["version"], _CONTEXT_VERSION, "this context")
        if saved["session"] == session and RECALL.get(saved["token"]):
            keys.append(saved["token"])
    family = RECALL.get(keys[0]) or RECALL.open(keys)
    _IN_USE.get(memory or ctx.store, set).add(family)
    entry = {"version": _CONTEXT_VERSION, "token": family.token, "session": session}
    await ctx.store.set(_CONTEXT_KEY, entry)
    return family
