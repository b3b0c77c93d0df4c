"""How a hand-built graph, which has no middleware, tells its conversation what a model got."""

from typing import NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.store.base.batch import AsyncBatchedBaseStore

from sid.adapters import Attached, is_on_a_loop
from sid_langchain import _entries
from sid_langchain._calls import Call

# The runs of graphs that mask their prompts, and so are agents that can read what they are shown.
_MASKING: Attached[bool] = Attached()


class Sent(NamedTuple):
    """A prompt that a model has accepted. Its texts are as they were before masking."""

    texts: list[str]
    since_last_reply: list[str]
    config: RunnableConfig


def note_sent(sent: Sent) -> _entries.Entry | None:
    """The entry for the reply, inside a graph. Its receipt holds on any worker and branch."""
    if (call := Call.within(sent.config, state=())) is None:
        return None
    _MASKING.set(call.graph_run, True)
    received = _entries.receipt(sent.since_last_reply)
    if (session := call.open_session()) is None:
        return _entries.new_entry("", received=received)
    # What is noted in a store outlasts the messages. In memory, only this worker would have it.
    if session.has_top_agent or session.store is not None:
        return session.add_reply(sent.texts, received=received)
    entry = session.add_entry(received=received)
    session.tip = entry["entry"]
    return entry


def call_in_agent(config: RunnableConfig | None) -> Call | None:
    """The call that a post-processor is part of, if it can join an agent's conversation."""
    if (call := Call.within(config)) is None:
        return None
    session = call.open_session()
    if not (session or call.is_agent or _MASKING.get(call.graph_run)):
        return None
    # Opening a session, or using such a store, may wait for the very loop that is running this.
    may_wait = session is None or isinstance(session.store, AsyncBatchedBaseStore)
    return None if may_wait and is_on_a_loop() else call
