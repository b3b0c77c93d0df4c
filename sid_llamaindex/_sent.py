"""Tells the running agent's conversation what a model was given, once the model has accepted it."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from sid_llamaindex._masking import Prompt
from sid_llamaindex._runs import session_in_use


def watching(messages: object) -> Callable[[Any], Any]:
    """A function to pass the model's reply through, which may be a stream."""
    if not isinstance(messages, (list, tuple)) or (session := session_in_use()) is None:
        return lambda reply: reply
    texts = Prompt.of(messages).texts

    def accepted() -> None:
        session.note_sent(texts)

    def watch(reply: Any) -> Any:
        if inspect.isasyncgen(reply):
            return _awatched(reply, accepted)
        if inspect.isgenerator(reply):
            return _watched(reply, accepted)
        accepted()
        return reply

    return watch


def _watched(stream: Iterator[Any], accepted: Callable[[], None]) -> Iterator[Any]:
    for first in stream:
        accepted()
        yield first
        yield from stream


async def _awatched(stream: AsyncIterator[Any], accepted: Callable[[], None]) -> AsyncIterator[Any]:
    async for first in stream:
        accepted()
        yield first
        async for chunk in stream:
            yield chunk
