"""Runs database calls away from the caller, who can then stop waiting for them."""

import asyncio
import contextvars
import functools
import os
import queue
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from sqlalchemy.util import greenlet_spawn

_T = TypeVar("_T")
_Job = tuple[Callable[[], Any], Future[Any]]
_IDLE_SECONDS = 10.0


class Background:
    """One process's threads. Unlike an executor's, a stuck one cannot keep it from exiting."""

    def __init__(self) -> None:
        self._idle: list[queue.SimpleQueue[_Job]] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        # Reentrant, since the garbage collector may close a store at any point.
        self._lock = threading.RLock()

    def start(self, call: Callable[[], _T], is_async: bool) -> Future[_T]:
        """`is_async` says that `call` uses an async driver through SQLAlchemy's blocking API."""
        if is_async:
            return asyncio.run_coroutine_threadsafe(greenlet_spawn(call), self.loop)
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=self._serve, args=[inbox], name="sid-sql", daemon=True).start()
        future: Future[_T] = Future()
        future.set_running_or_notify_cancel()
        # An engine's listeners may read the caller's context, to pick a tenant.
        inbox.put((functools.partial(contextvars.copy_context().run, call), future))
        return future

    def _serve(self, inbox: queue.SimpleQueue[_Job]) -> None:
        while True:
            try:
                self._run_next(inbox)
            except queue.Empty:
                try:
                    return self._idle.remove(inbox)
                except ValueError:
                    continue  # A caller has just taken this thread.

    def _run_next(self, inbox: queue.SimpleQueue[_Job]) -> None:
        call, future = inbox.get(timeout=_IDLE_SECONDS)
        try:
            report = functools.partial(future.set_result, call())
        except BaseException as error:
            report = functools.partial(future.set_exception, error)
        # Once the caller wakes, this thread must be free and must not keep the store alive.
        del call
        self._idle.append(inbox)
        report()

    @property
    def loop(self) -> asyncio.AbstractEventLoop:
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


def run_on_own_loop(coroutine: Coroutine[Any, Any, _T]) -> _T:
    return asyncio.run_coroutine_threadsafe(coroutine, background().loop).result()
