"""Finds a conversation's key in its own state, or makes one if continuity can't be shown."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint
from langgraph.store.base import BaseStore

from sid.adapters import id_mentions
from sid.stores import Family, Store
from sid_langchain import _compat, _entries, _margins
from sid_langchain._graph_store import as_store
from sid_langchain._state import CHANNEL, messages_of

Checkpointer = BaseCheckpointSaver[Any]
_KEY = "key"


def latest_entry(messages: Sequence[BaseMessage]) -> _entries.Entry | None:
    entries = filter(None, map(_entries.entry_of, reversed(messages)))
    return next((entry for entry in entries if not _entries.is_keyless_receipt(entry)), None)


class Thread(NamedTuple):
    """A thread whose key this run does not know yet."""

    name: str | None
    messages: Sequence[BaseMessage]
    store: Store | BaseStore | None

    def key_in_messages(self) -> str | None:
        """For a history that the caller passes back."""
        entry = latest_entry(self.messages)
        return entry["key"] or self._key_after_version_1() if entry else None

    def key_for_agent(self, checkpointer: Checkpointer) -> str:
        """For a thread of `create_agent` whose channel is empty."""
        if _entries.is_version_1(latest_entry(self.messages)):
            return self._key_after_version_1()
        checkpoint = _latest(checkpointer, self.name) if len(self.messages) > 1 else None
        if checkpoint is None or not _compat.has_called_model(checkpoint):
            # Whatever history it has was given to it, perhaps from another conversation.
            return _entries.new_key()
        return self.key_in_messages() or self._key_after_version_1()

    def key_kept_in(self, checkpointer: Checkpointer) -> str:
        """Any other graph's state has no room for the key, so it is kept beside that."""
        assert self.name is not None
        if not (key := kept_key(checkpointer, self.name)):
            checkpoint = _latest(checkpointer, self.name)
            earlier = messages_of(checkpoint["channel_values"] if checkpoint else None)
            thread = self._replace(messages=earlier or self.messages)
            if checkpoint and CHANNEL in checkpoint["channel_versions"]:
                # This is a sub-agent, and its agent has yet to make a call of its own in this run.
                return thread.key_for_agent(checkpointer)
            is_older = thread._was_written_by_version_1() or self._was_written_by_version_1()
            key = self._key_after_version_1() if is_older else _entries.new_key()
            _margins.write(checkpointer, self.name, _KEY, key)
        return key

    def _was_written_by_version_1(self) -> bool:
        if any(_entries.is_version_1(_entries.entry_of(message)) for message in self.messages):
            return True
        # A supervisor has only its workers' references.
        said = "\n".join(message.text for message in self.messages if message.type != "human")
        family = self._filed_by_version_1()
        return bool(family and family.find(id_mentions(said, family.id_stream)))

    def _key_after_version_1(self) -> str:
        family = self._filed_by_version_1()
        return _entries.key_after_version_1(is_filed=bool(family and not family.is_empty()))

    def _filed_by_version_1(self) -> Family | None:
        if self.name is None or self.store is None:
            return None
        return as_store(self.store).family(self.name)


def kept_key(checkpointer: Checkpointer, thread: str) -> str | None:
    key: str | None = _margins.read(checkpointer, thread, _KEY)
    return key


def ends_with(checkpointer: Checkpointer, thread: str, messages: Sequence[BaseMessage]) -> bool:
    """Whether the last of these messages is one of the thread's own."""
    checkpoint = _latest(checkpointer, thread)
    ids = {own.id for own in messages_of(checkpoint["channel_values"] if checkpoint else None)}
    return any(message.id and message.id in ids for message in messages[-1:])


def _latest(checkpointer: Checkpointer, thread: str | None) -> Checkpoint | None:
    return checkpointer.get({"configurable": {"thread_id": thread, "checkpoint_ns": ""}})
