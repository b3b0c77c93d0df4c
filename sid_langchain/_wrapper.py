"""Masks at the last step before a model, where its settings and its prompt are both final."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from typing import Any, NamedTuple

from langchain_core.caches import BaseCache
from langchain_core.globals import get_llm_cache
from langchain_core.messages import AIMessage
from langchain_core.runnables import (
    Runnable,
    RunnableBinding,
    RunnableConfig,
    RunnableWithFallbacks,
    ensure_config,
)

from sid.adapters import in_thread, should_mask
from sid_langchain._entries import Entry, carrying
from sid_langchain._prompt import (
    Prompt,
    in_form_of,
    mask_messages,
    messages_in,
    strip_bookkeeping,
    texts_since_last_reply,
)
from sid_langchain._runnables import configured, is_configurable, is_model, with_parts
from sid_langchain._sent import Sent
from sid_langchain._unsent import unsent_by


class Masker(NamedTuple):
    mask: bool | None
    # Each is told of every prompt that a model has accepted, and may give an entry for the reply.
    listeners: tuple[Callable[[Sent], Entry | None], ...]
    # What has been bound to the model, which may keep it out of sight.
    settings: Mapping[str, Any] = {}

    def around(self, inner: "Masker") -> "Masker":
        """Two choices for one model. Forbidding wins over forcing, and forcing over neither."""
        choices = [mask for mask in (self.mask, inner.mask) if mask is not None]
        listeners = tuple(dict.fromkeys(self.listeners + inner.listeners))
        settings = {**inner.settings, **self.settings}
        return Masker(all(choices) if choices else None, listeners, settings)

    def given(self, settings: Mapping[str, Any]) -> "Masker":
        return self._replace(settings={**self.settings, **settings})

    def attach(self, runnable: Any, maker: Any = None) -> Any:
        """`runnable` with each model in it masked. If it hides its model, that is `maker`."""
        attached = self.inside(runnable)
        return MaskingModel(runnable, self, maker) if attached is runnable else attached

    def inside(self, runnable: Any) -> Any:
        """The same, but a runnable in which no model can be seen is returned as it is."""
        if type(runnable) is MaskingModel:
            wrapped, masker, model = runnable.masking_parts
            return MaskingModel(wrapped, self.around(masker), model)
        if is_model(runnable):
            return MaskingModel(runnable, self, runnable)
        if issubclass(type(runnable), RunnableBinding):
            return with_parts(runnable, self.given(runnable.kwargs).inside)
        # A fallback is given the same prompt as the model that it stands in for.
        if issubclass(type(runnable), RunnableWithFallbacks) and not self.masks(runnable, {}):
            return with_parts(runnable, self._replace(mask=False).inside)
        return with_parts(runnable, self.inside)

    def masks(self, model: Any, settings: Mapping[str, Any]) -> bool:
        return should_mask(self.mask, model, {**self.settings, **settings}, Runnable)


class _Call(NamedTuple):
    runnable: Any
    input: Any
    config: RunnableConfig
    # Takes the reply, or its first chunk, and gives the one to pass on.
    accepted: Callable[[Any], Any] = lambda reply: reply


@Runnable.register
class MaskingModel:
    """A model in every way, but that it masks what it is called with."""

    # What is called, how to mask, and the model that will get the prompt, if that is known.
    masking_parts: tuple[Any, Masker, Any]

    def __init__(self, wrapped: Any, masker: Masker, model: Any) -> None:
        vars(self)["masking_parts"] = (wrapped, masker, model)

    # The agent and providers' middleware choose what to do by the model's class.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        wrapped, _, model = self.masking_parts
        return type(wrapped) if wrapped is model else MaskingModel

    def __getattr__(self, name: str) -> Any:
        wrapped, masker, model = self.masking_parts
        attribute = getattr(wrapped, name)
        if not inspect.isroutine(attribute) or inspect.iscoroutinefunction(attribute):
            return attribute

        @functools.wraps(attribute)
        def keep_masking(*args: Any, **kwargs: Any) -> Any:
            result = attribute(*args, **kwargs)
            if not hasattr(type(result), "invoke"):
                return result
            return masker.given(kwargs if name.startswith("bind") else {}).attach(result, model)

        return keep_masking

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.masking_parts[0], name, value)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return Masker.attach, (self.masking_parts[1], self.masking_parts[0], self.masking_parts[2])

    def __repr__(self) -> str:
        return f"with_masking({self.masking_parts[0]!r})"

    def _prepare(self, input: Any, config: RunnableConfig | None, kwargs: dict[str, Any]) -> _Call:
        wrapped, masker, model = self.masking_parts
        config = ensure_config(config)
        if is_configurable(wrapped):
            # Built once, here, in place of the build that the call itself would make.
            built, config = configured(wrapped, config)
            return _Call(masker.attach(built), input, config)
        if (messages := messages_in(input)) is None:
            return _Call(wrapped, input, config)

        prompt = Prompt.of(messages, unsent_by(model, messages))
        if masker.masks(model, kwargs):
            mask_messages(messages, prompt)
        if _may_cache_replies(model):
            strip_bookkeeping(messages)

        def accepted(reply: Any) -> Any:
            sent = Sent(prompt.texts, texts_since_last_reply(messages, prompt), config)
            for entry in [listener(sent) for listener in masker.listeners]:
                if entry and isinstance(reply, AIMessage):
                    reply = carrying(reply, entry)
            return reply

        return _Call(wrapped, in_form_of(input, messages), config, accepted)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        call = self._prepare(input, config, kwargs)
        return call.accepted(call.runnable.invoke(call.input, call.config, **kwargs))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        call = self._prepare(input, config, kwargs)
        reply = await call.runnable.ainvoke(call.input, call.config, **kwargs)
        return await in_thread(call.accepted, reply)

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[Any]:
        call = self._prepare(input, config, kwargs)
        for index, chunk in enumerate(call.runnable.stream(call.input, call.config, **kwargs)):
            yield chunk if index else call.accepted(chunk)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[Any]:
        call, is_first = self._prepare(input, config, kwargs), True
        async for chunk in call.runnable.astream(call.input, call.config, **kwargs):
            yield await in_thread(call.accepted, chunk) if is_first else chunk
            is_first = False

    def _events(
        self, method: str, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Any:
        call = self._prepare(input, config, kwargs)
        # Events begin before the model has answered, so they do not show that it has accepted.
        listening = call.runnable.with_listeners(on_end=lambda _: call.accepted(None))
        return getattr(listening, method)(call.input, call.config, **kwargs)

    stream_events = functools.partialmethod(_events, "stream_events")
    astream_events = functools.partialmethod(_events, "astream_events")

    # These are built on the methods above.
    batch, abatch = Runnable.batch, Runnable.abatch
    batch_as_completed = Runnable.batch_as_completed
    abatch_as_completed = Runnable.abatch_as_completed
    transform, atransform = Runnable.transform, Runnable.atransform
    astream_log, as_tool, pipe = Runnable.astream_log, Runnable.as_tool, Runnable.pipe
    __or__, __ror__ = Runnable.__or__, Runnable.__ror__


def _may_cache_replies(model: Any) -> bool:
    if model is None:
        return True
    cache = getattr(model, "__dict__", {}).get("cache")
    return isinstance(cache, BaseCache) or (cache is not False and get_llm_cache() is not None)
