"""Runs blocking work for async callers."""

import asyncio
import contextvars
import functools
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

_T = TypeVar("_T")
_MAX_THREADS = 64

_CALLERS_LOOP = contextvars.ContextVar[asyncio.AbstractEventLoop | None]("sid_loop", default=None)


async def in_thread(work: Callable[..., _T], *arguments: Any) -> _T:
    """Run `work` off the event loop. An async `embed` that it needs runs back on that loop."""
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()
    context.run(_CALLERS_LOOP.set, loop)
    return await loop.run_in_executor(_pool(os.getpid()), context.run, work, *arguments)


def callers_loop() -> asyncio.AbstractEventLoop | None:
    """Inside `in_thread`, the loop that is waiting for this work, and is free to run more."""
    return _CALLERS_LOOP.get()


def is_on_a_loop() -> bool:
    """Whether blocking here would block an event loop."""
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def run_on(loop: asyncio.AbstractEventLoop, coroutine: Coroutine[Any, Any, _T]) -> _T:
    # The coroutine inherits this context, and must not take itself for work off the loop.
    context = contextvars.copy_context()
    context.run(_CALLERS_LOOP.set, None)
    return context.run(asyncio.run_coroutine_threadsafe, coroutine, loop).result()


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Not the loop's own, which would deadlock once all its threads were waiting for the loop."""
    return ThreadPoolExecutor(_MAX_THREADS, thread_name_prefix=f"sid-{process}")
