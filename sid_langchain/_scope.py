"""Finds the family of the conversation that a call belongs to."""

import weakref
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore
from langgraph.types import GraphOutput, StateSnapshot

from sid._agents.conversation import Conversation
from sid._agents.recall import RECALL, LiveFamily
from sid._checks import brief_repr
from sid.stores._family import Family, Store
from sid_langchain._artifacts import last_run, restore
from sid_langchain._graph_store import GraphStoreFamily, delete_thread
from sid_langchain._masking import texts_of

# A graph's stream writer lives as long as its run, which so keeps its family from being let go.
_RUNNING: weakref.WeakKeyDictionary[Any, set[LiveFamily]] = weakref.WeakKeyDictionary()
# So that a worker's middleware, given no store, uses its supervisor's.
_STORES: weakref.WeakKeyDictionary[LiveFamily, Store | BaseStore] = weakref.WeakKeyDictionary()
# Where `langgraph.runtime.get_runtime` looks. It needs a context variable, which async code
# lacks on Python 3.10.
_RUNTIME_KEY = "__pregel_runtime"
# How conditional edges read the state.
_READ_KEY = "__pregel_read"


def messages_of(state: Any) -> list[BaseMessage]:
    """From a graph's state, its output, a snapshot, or the list itself."""
    if isinstance(state, StateSnapshot):
        state = state.values
    elif isinstance(state, GraphOutput):
        state = state.value
    if state is None or isinstance(state, list):
        return convert_to_messages(state or [])
    fields = state if isinstance(state, Mapping) else vars(state)
    if "messages" in fields:
        return convert_to_messages(fields["messages"])
    # A graph may keep them under another key.
    lists = (value for value in fields.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, BaseMessage)]


def messages_in_graph(config: RunnableConfig) -> list[BaseMessage]:
    """For a tool that a hand-written node calls, and so is not given the state."""
    read = config.get("configurable", {}).get(_READ_KEY)
    try:
        return messages_of(list(read("messages", False))) if read else []
    except (KeyError, TypeError):  # The graph has no such channel, or it is empty.
        return []


class Place(NamedTuple):
    """Where a call is made: in which thread, and in which run if in any."""

    thread: str | None
    runtime: Runtime[Any] | None

    @property
    def graph_store(self) -> BaseStore | None:
        return self.runtime.store if self.runtime else None

    @classmethod
    def of(cls, config: RunnableConfig | None) -> "Place":
        configurable = ensure_config(config).get("configurable", {})
        return cls(_name(configurable.get("thread_id")), configurable.get(_RUNTIME_KEY))

    @classmethod
    def within(cls, runtime: Runtime[Any] | None) -> "Place":
        info = runtime.execution_info if runtime else None
        return cls(_name(info.thread_id if info else None), runtime)


def _name(thread_id: object) -> str | None:
    return None if thread_id in (None, "") else str(thread_id)


class Scopes:
    """One middleware's way to families.

    Everything under one top-level run shares a family, whichever middleware it uses. Later
    runs find that family by their thread.
    """

    def __init__(self, store: Store | BaseStore | None) -> None:
        if store is not None and not isinstance(store, (Store, BaseStore)):
            raise TypeError(f"store must be a sid.SqlStore or a BaseStore, got {brief_repr(store)}")
        self.store = store
        # Two applications in one process may use the same thread ids.
        self._owner = object()

    @contextmanager
    def live(self, place: Place, messages: list[BaseMessage]) -> Iterator[LiveFamily]:
        """The family in memory, brought up to date with these messages."""
        keys: list[Hashable] = []
        if place.runtime and place.runtime.control:
            keys.append((place.runtime.control, place.thread))
        if place.thread:
            keys.append((self._owner, place.thread))
        elif not keys and (run := last_run(messages)):
            # After a run with no thread. A later run never gets here: it shares nothing.
            keys.append(run)
        family = RECALL.open(keys)
        if place.runtime and place.runtime.control:
            _RUNNING.setdefault(place.runtime.stream_writer, set()).add(family)
        if self.store is not None:
            _STORES[family] = self.store
        try:
            restore(family, messages)
            yield family
        finally:
            RECALL.touch(family)

    @contextmanager
    def conversation(
        self, place: Place, messages: list[BaseMessage], store: BaseStore | None = None
    ) -> Iterator[Conversation]:
        with self.live(place, messages) as live:
            family: Family = live
            durable = _first_store(self.store, _STORES.get(live), store, place.graph_store)
            if place.thread and isinstance(durable, BaseStore):
                family = GraphStoreFamily(durable, place.thread, live)
            elif place.thread and isinstance(durable, Store):
                family = durable.family(place.thread)
                live.copy_into(family)
            yield Conversation(family, history_of(messages))

    def holds_documents(self, place: Place) -> bool:
        """Whether the middleware's own store has them, so that the messages need not."""
        return self.store is not None and place.thread is not None

    def delete(self, place: Place, store: BaseStore | None) -> None:
        if place.thread is None:
            raise ValueError('the config needs {"configurable": {"thread_id": ...}}')
        for durable in (store, self.store, place.graph_store):
            if isinstance(durable, BaseStore):
                delete_thread(durable, place.thread)
            elif durable is not None:
                durable.delete_family(place.thread)
        RECALL.forget((self._owner, place.thread))


def _first_store(*stores: Store | BaseStore | None) -> Store | BaseStore | None:
    return next((store for store in stores if store is not None), None)


def history_of(messages: list[BaseMessage]) -> list[str]:
    return [text for message in messages for _, text in texts_of(message)]
