"""One call inside a graph, and the conversation that it belongs to."""

import logging
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore

from sid.adapters import RECENT, Attached
from sid.stores import Store
from sid_langchain import _compat, _entries, _keys
from sid_langchain._entries import Entry
from sid_langchain._keys import Checkpointer
from sid_langchain._session import Run, Session
from sid_langchain._state import CHANNEL, messages_of, values_of

_log = logging.getLogger("sid")


class _Opening:
    """Parallel sub-agents must not each open a session for their run."""

    def __init__(self) -> None:
        self.lock = threading.Lock()


BY_KEY: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
_BY_RUN: weakref.WeakValueDictionary[tuple[object, str | None], Session]
_BY_RUN = weakref.WeakValueDictionary()
_OPENING: weakref.WeakValueDictionary[object, _Opening] = weakref.WeakValueDictionary()
_LOCK = threading.Lock()
# A session is never let go while one of its graphs is running.
_RUNNING: Attached[set[Session]] = Attached()


def thread_in(config: RunnableConfig) -> str | None:
    return _thread_name(config.get("configurable", {}).get("thread_id"))


def _thread_name(thread_id: object) -> str | None:
    return None if thread_id in (None, "") else str(thread_id)


class Call:
    """A model call or a tool call.

    Args:
        config: The running node's. On Python 3.10, a call in a task of its own has none.
        runtime: The running node's.
        state: The graph's state, if the caller was given it.
    """

    def __init__(self, config: RunnableConfig, runtime: Runtime[Any], state: Any = None) -> None:
        self.config = config
        self._runtime = runtime
        info = runtime.execution_info
        self.task = info.checkpoint_ns if info else ""
        self.thread = thread_in(config) or _thread_name(info.thread_id if info else None)
        if state is None:
            names = ("messages", CHANNEL)
            state = {n: v for n in names if (v := _compat.read_channel(config, n)) is not None}
        self._log: list[Entry] | None = values_of(state).get(CHANNEL)
        self.messages: Sequence[BaseMessage] = (
            messages_of(state) if self._log is None else values_of(state)["messages"]
        )
        # Whether the graph is an agent with our middleware, and whether it is the outermost.
        self.is_agent = self._log is not None
        self._is_top_level = _compat.is_top_level(runtime)
        self.is_top_agent = self.is_agent and self._is_top_level

    @classmethod
    def within(cls, config: RunnableConfig | None, state: Any = None) -> "Call | None":
        """`None` outside any graph."""
        config = ensure_config(config)
        runtime = _compat.runtime_in(config)
        return cls(config, runtime, state) if runtime else None

    @property
    def graph_run(self) -> object:
        return _compat.lifetime_of_graph_run(self._runtime)

    @property
    def checkpointer(self) -> Checkpointer | None:
        return _compat.checkpointer_in(self.config) if self.thread else None

    def open_session(self) -> Session | None:
        """The run's session, if an earlier call has opened it."""
        identity = _compat.run_identity(self._runtime)
        session = _BY_RUN.get((identity, self.thread))
        if session is None or session.run.identity is not identity:
            return None
        # A caller may give one `RunControl` to several runs.
        lifetime = session.run.lifetime if self._is_top_level else None
        return session if lifetime is None or lifetime() is self.graph_run else None

    def session(self, store: Store | BaseStore | None = None) -> Session:
        """The conversation's session, brought up to date with this graph's state."""
        session = self.open_session()
        if session is None or (self.is_top_agent and not session.has_top_agent):
            session = self._open_once(self._runtime.store if store is None else store)
        if self._is_top_level:
            session.run.lifetime = weakref.ref(self.graph_run)
        if _compat.runtime_in(self.config) and self.is_top_agent:
            session.run.is_checkpointed = self.checkpointer is not None
        # Under an agent of ours, its store is the only one that the next request is sure to have.
        if store is not None and (self.is_top_agent or not session.has_top_agent):
            session.store = store
        _RUNNING.setdefault(self.graph_run, set()).add(session)
        self._read_state(session)
        return session

    def _open_once(self, store: Store | BaseStore | None) -> Session:
        identity = _compat.run_identity(self._runtime)
        with _LOCK:
            opening = _OPENING.setdefault(identity, _Opening())
        with opening.lock:
            earlier = self.open_session()
            if earlier and (earlier.has_top_agent or not self.is_top_agent):
                return earlier
            session = _BY_RUN[identity, self.thread] = self._open(store, earlier)
        return session

    def _open(self, store: Store | BaseStore | None, earlier: Session | None) -> Session:
        """`earlier` is one that a sub-agent opened, before the top agent made any call."""
        checkpointer, thread = self.checkpointer, _keys.Thread(self.thread, self.messages, store)
        keeper = None
        if self._log and self._is_top_level:
            key = _entries.checked(self._log[0])["key"]
        elif checkpointer is None:
            key = thread.key_in_messages() or (earlier.key if earlier else _entries.new_key())
        elif self.is_top_agent:
            key = earlier.key if earlier else thread.key_for_agent(checkpointer)
        else:
            key, keeper = thread.key_kept_in(checkpointer), weakref.ref(checkpointer)
        with _LOCK:
            session = BY_KEY.get(key)
            if session is None or not self._may_resume(session, keeper is not None):
                _log.debug("Reading the conversation of thread %r from its state.", self.thread)
                RECENT.drop(session)
                session = BY_KEY[key] = Session(key, self.thread)
            # Until this run writes, no other may resume from the same state and share with it.
            session.tip = None
        session.has_top_agent, session.store = self.is_top_agent, store
        session.run = Run(_compat.run_identity(self._runtime), keeper, len(session.entries))
        session.run.is_checkpointed = True if self._log else None
        if earlier:
            self._read_state(session)
            session.absorb(earlier.entries.values(), are_written=False)
        return session

    def _may_resume(self, session: Session, is_key_kept: bool) -> bool:
        """Only if this state goes on from all that the session knows."""
        if session.thread != self.thread or session.has_top_agent != self.is_top_agent:
            return False
        if is_key_kept:
            return True
        entries = (
            reversed(self._log) if self._log else map(_entries.entry_of, reversed(self.messages))
        )
        is_whole = not (session.has_top_agent and session.unwritten())
        return is_whole and any(entry and entry["entry"] == session.tip for entry in entries)

    def _read_state(self, session: Session) -> None:
        run = session.run
        if self._log and self.is_top_agent and not run.has_read_channel:
            session.absorb(self._log, are_written=True)
            run.has_read_channel = True
        # With a checkpointer, the channel must have what the messages do, as they may be trimmed.
        are_written = not session.has_top_agent or (self.is_top_agent and not run.is_checkpointed)
        session.catch_up(self.messages, are_written=are_written)
