"""Runs database calls away from the caller, who can then stop waiting for them."""

import asyncio
import contextlib
import contextvars
import functools
import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from sqlalchemy.util import greenlet_spawn

_T = TypeVar("_T")
_Job = tuple[Callable[[], Any], Future[Any]]
_IDLE_SECONDS = 10.0


class _Worker(threading.Thread):
    def __init__(self, idle: "list[_Worker]") -> None:
        super().__init__(name="sid-sql", daemon=True)
        self.inbox: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._idle = idle

    def run(self) -> None:
        while self._serve_one():
            pass

    def _serve_one(self) -> bool:
        try:
            job = self.inbox.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            try:
                self._idle.remove(self)
            except ValueError:
                return True  # A caller has just taken this thread.
            return False
        if job is None:
            return False
        future = job[1]
        try:
            report = functools.partial(future.set_result, job[0]())
        except BaseException as error:
            report = functools.partial(future.set_exception, error)
        # Once the caller wakes, this thread must be free and must not keep the store alive.
        del job
        self._idle.append(self)
        report()
        return True


class Background:
    """One process's threads. Unlike an executor's, a stuck one cannot keep it from exiting."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        # Reentrant, since the garbage collector may close a store at any point.
        self._lock = threading.RLock()

    def start(self, call: Callable[[], _T], is_async: bool) -> Future[_T]:
        """`is_async` says that `call` uses an async driver through SQLAlchemy's blocking API."""
        if is_async:
            return asyncio.run_coroutine_threadsafe(greenlet_spawn(call), self._own_loop())
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker(self._idle)
            worker.start()
        future: Future[_T] = Future()
        future.set_running_or_notify_cancel()
        # An engine's listeners may read the caller's context, to pick a tenant.
        worker.inbox.put((functools.partial(contextvars.copy_context().run, call), future))
        return future

    def stop_idle_threads(self) -> None:
        with contextlib.suppress(IndexError):
            while worker := self._idle.pop():
                worker.inbox.put(None)
                worker.join()

    def _own_loop(self) -> asyncio.AbstractEventLoop:
        """An async driver's connections belong to one loop, and it cannot be a caller's."""
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.SelectorEventLoop()
                threading.Thread(target=self._loop.run_forever, name="sid-sql", daemon=True).start()
            return self._loop


# A child keeps its parent's entry, since closing that loop would unhook the parent's sockets.
_BY_PROCESS: dict[int, Background] = {}


def background() -> Background:
    process = os.getpid()
    return _BY_PROCESS.get(process) or _BY_PROCESS.setdefault(process, Background())
