"""One middleware's way to conversations, from inside a graph and from outside."""

import itertools
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore

from sid.adapters import RECENT, Attached
from sid.stores import Store
from sid_langchain import _compat, _entries, _keys
from sid_langchain._calls import BY_KEY, Call, thread_in
from sid_langchain._entries import Entry
from sid_langchain._graph_store import as_store
from sid_langchain._session import Session
from sid_langchain._state import CHANNEL, messages_of, values_of

# A graph's output lacks the private channel, so its last reply keeps the session from being let go.
OF_REPLY: Attached[Session] = Attached()


class Sessions:
    def __init__(self, store: Store | BaseStore | None) -> None:
        if store is not None and not isinstance(store, (Store, BaseStore)):
            raise TypeError(f"store must be a sid.SqlStore or a BaseStore, got {store!r:.100}")
        self._store = store
        self._latest: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    def of_call(self, call: Call) -> Session:
        session = call.session(self._store)
        if session.thread:
            self._latest[session.thread] = session
        return session

    def without_graph(self, config: RunnableConfig) -> Session:
        """For a tool that is called directly. With no state, a thread's id is all that there is."""
        thread = thread_in(config)
        with self._lock:
            if (session := self._direct(thread)) is None:
                session = Session("", thread)
                session.store = self._store
                if thread:
                    self._latest[thread] = session
        return session

    def of_state(
        self, state: Any, config: RunnableConfig | None, store: BaseStore | None
    ) -> tuple[Session, Mapping[str, Any]]:
        """The conversation as far as `state` goes, and that state's values."""
        config, key = ensure_config(config), None
        thread = thread_in(config)
        if isinstance(graph := state, Pregel):
            state, store = graph.get_state(config), graph.store if store is None else store
            if thread and isinstance(graph.checkpointer, BaseCheckpointSaver):
                key = _keys.kept_key(graph.checkpointer, thread)
        values = values_of(state)
        call = Call.within(config)
        if call and (running := call.open_session()):
            return running, values
        messages, log = messages_of(values), values.get(CHANNEL) or []
        last = _entries.checked(log[-1]) if log else _keys.latest_entry(messages)
        if last and last["key"]:
            cached = self._cached(last, messages, thread)
            session = self._as_far_as(last, cached, thread, log, messages)
        else:
            cached = self._running(thread) if state is None else None
            cached = cached or self._direct(thread) or self._unlabelled(thread, values)
            # A history without entries may be version 1's. No history at all is nobody's.
            key = key or ("" if messages else _entries.new_key())
            session = cached or self._rebuilt(key, thread, [], messages)
        stores = (self._store, store, cached.store if cached else None, _graph_store(config))
        session.store = next((each for each in stores if each is not None), None)
        return session, values

    def _running(self, thread: str | None) -> Session | None:
        session = self._latest.get(thread or "")
        lifetime = session.run.lifetime if session else None
        return session if lifetime and lifetime() else None

    def _direct(self, thread: str | None) -> Session | None:
        session = self._latest.get(thread or "")
        return session if session and not session.key else None

    def _unlabelled(self, thread: str | None, values: Mapping[str, Any]) -> Session | None:
        """For a hand-built graph whose state has no entry, as when only sub-agents searched."""
        if not (thread and values):
            return None
        latest, messages = self._latest.get(thread), messages_of(values)
        for session in _cached_for(thread):
            keeper = session.run.key_keeper
            if keeper is None and session is latest and not session.has_top_agent:
                return session
            if keeper and (saver := keeper()) and _keys.kept_key(saver, thread) == session.key:
                is_ours = session is latest or _keys.ends_with(saver, thread, messages)
                if is_ours:
                    return session
        return None

    def _cached(
        self, last: Entry, messages: Sequence[BaseMessage], thread: str | None
    ) -> Session | None:
        of_replies = filter(None, map(OF_REPLY.get, reversed(messages)))
        for session in (next(of_replies, None), BY_KEY.get(last["key"])):
            if session and last["entry"] in session.entries and thread in (None, session.thread):
                return session
        return None

    def _as_far_as(
        self,
        last: Entry,
        cached: Session | None,
        thread: str | None,
        log: list[Entry],
        messages: Sequence[BaseMessage],
    ) -> Session:
        if cached is None:
            return self._rebuilt(last["key"], thread, log, messages)
        with cached.lock:
            ids = list(cached.entries)
            count = ids.index(last["entry"]) + 1
            # In a hand-built graph, the entries that follow in the same run are its sub-agents'.
            is_same_run = cached.run.key_keeper or count > cached.run.earlier_entries
            if count == len(ids) or (is_same_run and not cached.has_top_agent):
                return cached
            log = log or list(itertools.islice(cached.entries.values(), count))
        return self._rebuilt(last["key"], cached.thread, log, messages)

    def _rebuilt(
        self, key: str, thread: str | None, log: list[Entry], messages: Sequence[BaseMessage]
    ) -> Session:
        session = Session(key, thread)
        session.absorb(log, are_written=True)
        session.catch_up(messages, are_written=True)
        return session

    def delete(self, config: RunnableConfig, store: BaseStore | None) -> None:
        if (thread := thread_in(config := ensure_config(config))) is None:
            raise ValueError('the config needs {"configurable": {"thread_id": ...}}')
        latest = self._latest.pop(thread, None)
        stores = (self._store, store, _graph_store(config), latest.store if latest else None)
        for each in {id(each): each for each in stores if each is not None}.values():
            as_store(each).delete_family(thread)
        RECENT.drop(latest)
        for session in _cached_for(thread):
            RECENT.drop(BY_KEY.pop(session.key, None))


def _cached_for(thread: str) -> list[Session]:
    sessions = (reference() for reference in BY_KEY.valuerefs())
    return [session for session in sessions if session and session.thread == thread]


def _graph_store(config: RunnableConfig | None) -> BaseStore | None:
    runtime = _compat.runtime_in(ensure_config(config))
    return runtime.store if runtime else None
