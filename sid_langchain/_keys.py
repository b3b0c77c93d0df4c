"""Finds a conversation's key in its own state, or makes one if continuity can't be shown."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, empty_checkpoint

from sid.stores import check_version
from sid_langchain import _compat, _entries
from sid_langchain._state import messages_of

Checkpointer = BaseCheckpointSaver[Any]
# The checkpoint namespace of a thread in which its key is kept, if its state has no room for it.
_NAMESPACE = "sid"
_KEY, _VERSION = "sid_key", "sid_version"


def latest_entry(messages: Sequence[BaseMessage]) -> _entries.Entry | None:
    return next(filter(None, map(_entries.entry_of, reversed(messages))), None)


def from_messages(messages: Sequence[BaseMessage]) -> str:
    """For a history that the caller passes back."""
    entry = latest_entry(messages)
    if entry is None:
        return _entries.new_key()
    return entry["key"] or _entries.new_key(adopts_version_1=True)


def for_agent(checkpointer: Checkpointer, thread: str, messages: Sequence[BaseMessage]) -> str:
    """For a thread of `create_agent` whose channel is empty."""
    if _entries.is_version_1(entry := latest_entry(messages)):
        return _entries.new_key(adopts_version_1=True)
    checkpoint = _latest(checkpointer, thread) if len(messages) > 1 else None
    if checkpoint is None or not _compat.has_called_model(checkpoint):
        # Whatever history it has was given to it, perhaps from another conversation.
        return _entries.new_key()
    return entry["key"] if entry and entry["key"] else _entries.new_key(adopts_version_1=True)


def kept_beside(checkpointer: Checkpointer, thread: str, messages: Sequence[BaseMessage]) -> str:
    """For any other graph, an empty checkpoint holds the key. It goes with `delete_thread`."""
    if key := kept_key(checkpointer, thread):
        return key
    earlier = [*_latest_messages(checkpointer, thread), *messages]
    is_version_1 = any(_entries.is_version_1(_entries.entry_of(each)) for each in earlier)
    key = _entries.new_key(adopts_version_1=is_version_1)
    metadata: Any = {"source": "update", "step": -1, "parents": {}, _KEY: key}
    metadata[_VERSION] = _entries.VERSION
    checkpointer.put(_config(thread, _NAMESPACE), empty_checkpoint(), metadata, {})
    return key


def kept_key(checkpointer: Checkpointer, thread: str) -> str | None:
    if (kept := checkpointer.get_tuple(_config(thread, _NAMESPACE))) is None:
        return None
    check_version(kept.metadata.get(_VERSION), _entries.VERSION, "this thread's key")
    return str(kept.metadata.get(_KEY))


def has_message(checkpointer: Checkpointer, thread: str, message: BaseMessage) -> bool:
    ids = (each.id for each in _latest_messages(checkpointer, thread))
    return message.id is not None and message.id in ids


def _latest_messages(checkpointer: Checkpointer, thread: str) -> list[BaseMessage]:
    checkpoint = _latest(checkpointer, thread)
    return messages_of(checkpoint["channel_values"] if checkpoint else None)


def _latest(checkpointer: Checkpointer, thread: str) -> Checkpoint | None:
    return checkpointer.get(_config(thread, ""))


def _config(thread: str, namespace: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace}}
