"""A graph's state: its messages, and the private channel that holds a thread's entries."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.channels.delta import DeltaChannel
from langgraph.types import GraphOutput, StateSnapshot

CHANNEL = "sid_entries"
# Each run reads every checkpoint since the last snapshot, which copies the channel. At three writes
# a turn, this keeps both small beside what the messages themselves cost.
_WRITES_BETWEEN_SNAPSHOTS = 30


def _append(log: list[Any], writes: Sequence[list[Any]]) -> list[Any]:
    """A retried node, or a state that is written back whole, repeats entries."""
    entries = [*log, *(entry for write in writes for entry in write)]
    return list({entry.get("entry"): entry for entry in entries}.values())


class SidState(AgentState[Any], total=False):
    sid_entries: Annotated[
        list[dict[str, Any]],
        PrivateStateAttr,
        DeltaChannel(_append, snapshot_frequency=_WRITES_BETWEEN_SNAPSHOTS),
    ]


def values_of(state: Any) -> Mapping[str, Any]:
    """From a graph's state, its output, a snapshot, or a list of messages."""
    if isinstance(state, StateSnapshot):
        state = state.values
    elif isinstance(state, GraphOutput):
        state = state.value
    if isinstance(state, (list, tuple)):
        return {"messages": state} if state else {}
    return state if isinstance(state, Mapping) else getattr(state, "__dict__", {})


def messages_of(state: Any) -> list[BaseMessage]:
    values = values_of(state)
    if "messages" in values:
        with contextlib.suppress(KeyError, NotImplementedError, TypeError, ValueError):
            return convert_to_messages(values["messages"])
    # A graph may keep them under another key, or keep something else under that one.
    lists = (value for value in values.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, BaseMessage)]
