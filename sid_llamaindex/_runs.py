"""Finds the conversation of the agent whose run a call is part of."""

import weakref

from llama_index.core.workflow import Context
from workflows.errors import WorkflowRuntimeError

from sid.adapters import Attached
from sid.stores import check_version, reading
from sid_llamaindex import _compat
from sid_llamaindex._chat_log import wait_for
from sid_llamaindex._memory import SidMemory
from sid_llamaindex._session import Session
from sid_llamaindex._sessions import Sessions

_CONTEXT_KEY = "sid_family"
_CONTEXT_VERSION = 1
# By the run's state store, which is new for each run.
_OF_RUN: Attached[Session] = Attached()
_BY_TOKEN: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()


def session_of(ctx: Context) -> Session:
    """Blocks the first time in a run."""
    return _OF_RUN.get(ctx.store) or _OF_RUN.setdefault(ctx.store, _find(ctx))


def _find(ctx: Context) -> Session:
    memory = wait_for(_compat.memory_in(ctx))
    if isinstance(memory, SidMemory):
        return memory._session()
    # A continued context has a new copy of its memory, so it carries the session's token too.
    sessions = None if memory is None else Sessions(memory)
    session_id, earlier = sessions and sessions.log.session_id, None
    if saved := wait_for(ctx.store.get(_CONTEXT_KEY, default=None)):
        with reading(what := f"the entry {_CONTEXT_KEY!r} of this context"):
            check_version(saved["version"], _CONTEXT_VERSION, what)
            earlier = _BY_TOKEN.get(saved["token"]) if saved["session"] == session_id else None
    session = sessions.current(earlier) if sessions else earlier or Session(None)
    _BY_TOKEN[session.token] = session
    entry = {"version": _CONTEXT_VERSION, "token": session.token, "session": session_id}
    wait_for(ctx.store.set(_CONTEXT_KEY, entry))
    return session


def _running_context() -> Context | None:
    try:
        return Context.get_step_context()
    except WorkflowRuntimeError:
        return None


def running_session() -> Session | None:
    """For a post-processor: the conversation of the agent that it is running inside, if any."""
    if (ctx := _running_context()) is None:
        return None
    is_agent = _OF_RUN.get(ctx.store) or wait_for(_compat.memory_in(ctx)) is not None
    return session_of(ctx) if is_agent else None


def session_in_use() -> Session | None:
    """The running agent's conversation, if one of its tools has used it. Never blocks."""
    return _OF_RUN.get(ctx.store) if (ctx := _running_context()) else None
