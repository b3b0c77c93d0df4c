"""Our pools of connections, which are closed when dropped, before a fork and at exit."""

import atexit
import concurrent.futures
import contextlib
import os
import threading
import time
import weakref
from collections.abc import Hashable, Iterator

import sqlalchemy as sa

from sid.stores._sql.background import background
from sid.stores._sql.engines import engine_for, pool_beside
from sid.stores._sql.inherited import LockHandover


class Connections:
    """Shared by the stores that have the same database and time limit."""

    def __init__(self, engine: sa.Engine, timeout: float) -> None:
        self.engine = engine
        self.timeout = timeout
        self.pool = pool_beside(engine, timeout)
        # For SQLite: the path, and the device and inode that the connections have open.
        self.path: str | None = None
        self.file: tuple[int, int] | None = None
        self._close_when_dropped = self._finalizer()

    @staticmethod
    def to(source: sa.URL | sa.Engine, timeout: float) -> "Connections":
        key = (source if isinstance(source, sa.URL) else source.pool, timeout)
        if (known := _OPEN.get(key)) is not None:
            return known
        engine = engine_for(source, timeout) if isinstance(source, sa.URL) else source
        with GATE.changed:
            return _OPEN.setdefault(key, Connections(engine, timeout))

    def _finalizer(self) -> "weakref.finalize[..., Connections]":
        finalizer = weakref.finalize(self, _close, self.pool, self.engine.dialect.is_async)
        finalizer.atexit = False
        return finalizer

    def close(self, wait: bool = True) -> None:
        """Close the idle connections. In any case, no later operation gets one of them."""
        if (closing := _close(self.pool, self.engine.dialect.is_async)) and wait:
            concurrent.futures.wait([closing], self.timeout)

    def leave_to_parent(self) -> None:
        """A connection that was stuck at the fork is not the child's to use, or to close."""
        self._close_when_dropped.detach()
        _INHERITED.append(self.pool)
        self.pool = self.pool.recreate()
        self._close_when_dropped = self._finalizer()


def _close(pool: sa.Pool, is_async: bool) -> concurrent.futures.Future[None] | None:
    if not is_async:
        pool.dispose()
    elif isinstance(pool, sa.QueuePool) and pool.checkedin():
        closing = background().start(pool.dispose, is_async=True)
        _CLOSING.add(closing)
        closing.add_done_callback(_CLOSING.discard)
        return closing
    return None


class Gate:
    """Lets a fork wait for the operations under way, and keeps new ones waiting meanwhile."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._deadlines: list[float] = []
        self._forks = 0

    @contextlib.contextmanager
    def passing(self, deadline: float) -> Iterator[None]:
        with self.changed:
            if not self.changed.wait_for(lambda: not self._forks, deadline - time.monotonic()):
                raise TimeoutError
            self._deadlines.append(deadline)
        try:
            yield
        finally:
            with self.changed:
                self._deadlines.remove(deadline)
                if self._forks:
                    self.changed.notify_all()

    def shut(self) -> None:
        with self.changed:
            self._forks += 1
            # An operation that is cut short at its deadline needs a moment to clean up.
            patience = max(self._deadlines, default=0) + 1 - time.monotonic()
            self.changed.wait_for(lambda: not self._deadlines, patience)

    def open(self) -> None:
        with self.changed:
            self._forks -= 1
            self.changed.notify_all()


GATE = Gate()
_OPEN: weakref.WeakValueDictionary[Hashable, Connections] = weakref.WeakValueDictionary()
_CLOSING: set[concurrent.futures.Future[None]] = set()
_INHERITED: list[sa.Pool] = []
_HANDOVER = LockHandover()


def _all_open() -> list[Connections]:
    with GATE.changed:
        return list(_OPEN.values())


@atexit.register
def _close_all() -> None:
    for connections in _all_open():
        connections.close()
    concurrent.futures.wait(_CLOSING.copy(), timeout=5)


def _before_fork() -> None:
    # A child would share a server's socket with its parent. Worse, SQLite would believe that the
    # child holds its parent's file locks, and the parent would delete the log under it.
    GATE.shut()
    _close_all()
    # Python warns about a fork in a process with threads.
    background().stop_idle_threads()
    _HANDOVER.prepare({each.path for each in _all_open() if each.path})


def _in_parent() -> None:
    try:
        _HANDOVER.wait_for_child()
    finally:
        GATE.open()


def _in_child() -> None:
    Gate.__init__(GATE)
    _CLOSING.clear()
    _HANDOVER.take()
    for connections in _all_open():
        connections.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
