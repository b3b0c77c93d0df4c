"""Asks a search function or either framework's retriever, sync or async."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from sid._checks import brief_repr
from sid._evaluation.hits import hits_among
from sid._evaluation.progress import counted
from sid._evaluation.questions import Question
from sid._hits import Hit
from sid._threads import in_thread, run_on

_LABEL = "Searching"


def search_all(
    retriever: Any, questions: Sequence[Question], progress: bool | None
) -> list[Sequence[Hit]]:
    search = _function(retriever, questions, "retrieve", "invoke")
    with _own_loop() as loop, counted(_LABEL, questions, progress) as each:

        def ask(query: str) -> list[Hit]:
            reply = search(query)
            return hits_among(run_on(loop, _awaited(reply)) if _is_pending(reply) else reply)

        return [ask(q.query) if q.hits is None else q.hits for q in each]


async def asearch_all(
    retriever: Any, questions: Sequence[Question], progress: bool | None
) -> list[Sequence[Hit]]:
    search = _function(retriever, questions, "aretrieve", "ainvoke", "retrieve", "invoke")

    async def ask(query: str) -> list[Hit]:
        return await in_thread(hits_among, await _awaited(await in_thread(search, query)))

    with counted(_LABEL, questions, progress) as each:
        return [await ask(q.query) if q.hits is None else q.hits for q in each]


def _function(retriever: Any, questions: Sequence[Question], *methods: str) -> Callable[[str], Any]:
    search: Callable[[str], Any] = next(
        (getattr(retriever, name) for name in methods if hasattr(retriever, name)), retriever
    )
    is_needless = retriever is None and all(question.hits is not None for question in questions)
    if not (callable(search) or is_needless):
        advice = "; call its as_retriever()" if hasattr(retriever, "as_retriever") else ""
        raise TypeError(
            "retriever must be a function from a query to hits, or a LangChain or LlamaIndex "
            f"retriever, got {brief_repr(retriever)}{advice}"
        )
    return search


def _is_pending(reply: Any) -> bool:
    return inspect.isawaitable(reply) or isinstance(reply, AsyncIterable)


async def _awaited(reply: Any) -> Any:
    reply = await reply if inspect.isawaitable(reply) else reply
    return [hit async for hit in reply] if isinstance(reply, AsyncIterable) else reply


@contextlib.contextmanager
def _own_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """One loop, as a client stays bound to its first; on a thread, as a notebook's is taken."""
    started: Future[asyncio.Future[None]] = Future()

    async def serve() -> None:
        started.set_result(done := asyncio.get_running_loop().create_future())
        await done

    thread = threading.Thread(target=lambda: asyncio.run(serve()), name="sid-evaluate", daemon=True)
    thread.start()
    done = started.result()
    try:
        yield done.get_loop()
    finally:
        done.get_loop().call_soon_threadsafe(done.set_result, None)
        thread.join()
