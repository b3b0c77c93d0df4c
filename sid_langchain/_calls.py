"""One call inside a graph: which conversation it belongs to, and how it writes to its state."""

import logging
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.runtime import Runtime
from langgraph.store.base import BaseStore

from sid.adapters import RECENT, Attached, Result
from sid.stores import TEXT_FIELD, Store
from sid_langchain import _compat, _entries, _keys
from sid_langchain._entries import Entry
from sid_langchain._session import Run, Session, summed
from sid_langchain._state import CHANNEL, messages_of, values_of

_log = logging.getLogger("sid")
_LONG_CHARS = 20_000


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
        config: The running node's. In async code on Python 3.10, a model call has none.
        runtime: The running node's.
        state: The graph's state, if the caller was given it.
    """

    def __init__(self, config: RunnableConfig, runtime: Runtime[Any], state: Any = None) -> None:
        self.config = config
        self._runtime = runtime
        info = runtime.execution_info
        self._task = info.checkpoint_ns if info else ""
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
        self._is_top_agent = self.is_agent and self._is_top_level

    @classmethod
    def within(cls, config: RunnableConfig | None, state: Any = None) -> "Call | None":
        """`None` outside any graph."""
        config = ensure_config(config)
        runtime = _compat.runtime_in(config)
        return cls(config, runtime, state) if runtime else None

    @property
    def graph_run(self) -> object:
        return _compat.lifetime_of_graph_run(self._runtime)

    def open_session(self) -> Session | None:
        """The run's session, if an earlier call has opened it."""
        identity = _compat.run_identity(self._runtime)
        session = _BY_RUN.get((identity, self.thread))
        if session is None or session.run is None or session.run.identity is not identity:
            return None
        # A caller may give one `RunControl` to several runs.
        lifetime = session.run.lifetime if self._is_top_level else None
        return session if lifetime is None or lifetime() is self.graph_run else None

    def session(self, store: Store | BaseStore | None = None) -> Session:
        """The conversation's session, brought up to date with this graph's state."""
        identity = _compat.run_identity(self._runtime)
        if (session := self.open_session()) is None:
            with _LOCK:
                opening = _OPENING.setdefault(identity, _Opening())
            with opening.lock:
                session = _BY_RUN[identity, self.thread] = self.open_session() or self._open()
        run = _run_of(session)
        if self._is_top_level:
            run.lifetime = weakref.ref(self.graph_run)
        if _compat.runtime_in(self.config) and self._is_top_agent:
            run.is_checkpointed = _compat.checkpointer_in(self.config) is not None
        # Under an agent of ours, its store is the only one that the next request is sure to have.
        if store is not None and (self._is_top_agent or not session.has_top_agent):
            session.store = store
        _RUNNING.setdefault(self.graph_run, set()).add(session)
        self._read_state(session, run)
        return session

    def _open(self) -> Session:
        checkpointer = _compat.checkpointer_in(self.config)
        keeper = None
        if self._log and self._is_top_level:
            key = _entries.checked(self._log[0])["key"]
        elif checkpointer is None or self.thread is None:
            key = _keys.from_messages(self.messages)
        elif self._is_top_agent:
            key = _keys.for_agent(checkpointer, self.thread, self.messages)
        else:
            key = _keys.kept_beside(checkpointer, self.thread, self.messages)
            keeper = weakref.ref(checkpointer)
        with _LOCK:
            session = BY_KEY.get(key)
            if session is None or not self._may_resume(session, keeper is not None):
                _log.debug("Reading the conversation of thread %r from its state.", self.thread)
                RECENT.drop(session)
                session = BY_KEY[key] = Session(key, self.thread)
            # Until this run writes, no other may resume from the same state and share with it.
            session.tip = None
        session.has_top_agent = self._is_top_agent
        session.store = self._runtime.store
        session.run = Run(_compat.run_identity(self._runtime), keeper)
        session.run.is_checkpointed = True if self._log else None
        return session

    def _may_resume(self, session: Session, is_key_kept: bool) -> bool:
        """Only if this state goes on from all that the session knows."""
        if session.thread != self.thread or session.has_top_agent != self._is_top_agent:
            return False
        if is_key_kept:
            return True
        entries = (
            reversed(self._log) if self._log else map(_entries.entry_of, reversed(self.messages))
        )
        is_whole = session.is_written or not session.has_top_agent
        return is_whole and any(entry and entry["entry"] == session.tip for entry in entries)

    def _read_state(self, session: Session, run: Run) -> None:
        if self._log and (graph := _compat.graph_of(self._task)) not in run.graphs_read:
            session.absorb(self._log, are_written=self._is_top_agent)
            run.graphs_read.add(graph)
        # With a checkpointer, the channel must have what the messages do, as they may be trimmed.
        are_written = not session.has_top_agent or (self._is_top_agent and not run.is_checkpointed)
        session.catch_up(self.messages, are_written=are_written)

    def record_result(self, session: Session, result: Result) -> Entry:
        """The entry for the message of a tool's result."""
        run, ids = _run_of(session), result.ids
        entry = session.add_entry(result.records, ids=ids)
        if session.has_top_agent and (run.is_checkpointed or not self._is_top_agent):
            run.entries_by_task.setdefault(self._task, []).append(entry)
            return _entries.without_documents(entry)
        session.absorb([entry], are_written=True)
        session.tip = entry["entry"]
        # Any other message may be removed, so this one repeats the documents that are short.
        long = {r.id for r in result.records if len(r.document[TEXT_FIELD]) > _LONG_CHARS}
        elsewhere = long & self._ids_of_carried_documents() if long else long
        documents = session.packed(id_ for id_ in ids if id_ not in elsewhere)
        return {**entry, "documents": documents} if documents else entry

    def _ids_of_carried_documents(self) -> set[str]:
        entries = filter(None, map(_entries.entry_of, self.messages))
        return {data["id"] for entry in entries for data in entry.get("documents", ())}

    def record_views(self, session: Session, result: Result) -> None:
        """For a post-processor's result, which has no message of its own."""
        entry = session.add_entry(result.records)
        _run_of(session).entries_by_task.setdefault(self._task, []).append(entry)

    def has_recorded(self, session: Session) -> bool:
        return self._task in _run_of(session).entries_by_task

    def record_reply(self, session: Session, prompt: list[str]) -> tuple[Entry, list[Entry]]:
        """The entry for a model's message, and the entries to write to the channel."""
        entry = session.add_reply(prompt)
        is_checkpointed = _run_of(session).is_checkpointed
        if session.has_top_agent and not self._is_top_agent:
            return entry, self._own_entries(session)
        self._own_entries(session)
        entries = session.take_unwritten()
        session.tip = entry["entry"]
        message_entry = summed(entry, entries, with_documents=not is_checkpointed)
        return message_entry, entries if self._is_top_agent and is_checkpointed is not False else []

    def finish_tool(self, session: Session) -> None:
        """One write for the whole task: a second would change the shape of streamed updates."""
        entries = self._own_entries(session)
        if not (self.is_agent and session.has_top_agent and _run_of(session).is_checkpointed):
            return
        # A sub-agent keeps its own as well, for when it is interrupted and resumed elsewhere.
        if self._is_top_agent and (entries := session.take_unwritten()):
            session.tip = entries[-1]["entry"]
        if entries:
            _compat.write_channel(self.config, CHANNEL, entries)

    def _own_entries(self, session: Session) -> list[Entry]:
        return _run_of(session).entries_by_task.pop(self._task, [])


def _run_of(session: Session) -> Run:
    assert session.run is not None
    return session.run
