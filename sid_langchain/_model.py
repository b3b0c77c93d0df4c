"""Puts masking after every other middleware, by attaching it to the request's model."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, cast

from langchain.agents.middleware import ModelRequest
from langchain_core.runnables import RunnableConfig, RunnableWithFallbacks, ensure_config
from langchain_core.runnables.base import RunnableBindingBase

from sid._providers import drops_context
from sid_langchain import _sent
from sid_langchain._masking import mask_input, texts_in

_CALLS = frozenset({"invoke", "ainvoke", "stream", "astream"})
_BINDINGS = frozenset({"bind", "bind_tools", "with_config", "with_retry", "with_fallbacks"})


_OnSent = Callable[[list[str], RunnableConfig], None]


class MaskingModel:
    """A model in every way, but that it masks what it is called with."""

    def __init__(self, model: Any, mask: bool | None, on_sent: _OnSent) -> None:
        self._model = model._model if type(model) is MaskingModel else model
        self._mask = mask
        self._on_sent = on_sent

    # The agent and providers' middleware choose what to do by the model's class.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._model)

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(object.__getattribute__(self, "_model"), name)
        if name in _CALLS:
            return functools.partial(self._call, attribute)
        if name in _BINDINGS:
            return lambda *args, **kwargs: MaskingModel(
                attribute(*args, **kwargs), self._mask, self._on_sent
            )
        return attribute

    def _call(self, method: Any, input: Any, config: Any = None, **kwargs: Any) -> Any:
        masks = not _may_drop(self._model) if self._mask is None else self._mask
        self._on_sent(texts_in(input), ensure_config(config))
        return method(mask_input(input) if masks else input, config, **kwargs)

    def __or__(self, other: Any) -> Any:
        return self._model | other


def with_masking(model: Any, mask: bool | None = None) -> Any:
    """For a hand-built graph: `model`, with repeats masked on the way to it."""
    return MaskingModel(model, mask, _sent.note_sent)


def _may_drop(model: Any) -> bool:
    if isinstance(model, RunnableWithFallbacks):
        return any(map(_may_drop, model.runnables))
    if isinstance(model, RunnableBindingBase):
        return drops_context(model.kwargs.get) or _may_drop(model.bound)
    extra = getattr(model, "model_kwargs", None) or {}
    return drops_context(lambda name: extra.get(name) or getattr(model, name, None))


class MaskingRequest(ModelRequest[Any]):
    """Keeps masking when a later middleware swaps the model, as fallbacks and routers do."""

    _mask: bool | None
    _prompts: list[list[str]]

    @classmethod
    def of(cls, request: ModelRequest[Any], mask: bool | None) -> "MaskingRequest":
        values = {field.name: getattr(request, field.name) for field in dataclasses.fields(request)}
        own = cls(**values)
        vars(own).update(_mask=mask, _prompts=[[]])
        return own.override(model=request.model)

    def sent_texts(self) -> list[str]:
        """The texts, before masking, of the last prompt that went to a model."""
        return self._prompts[-1]

    def override(self, **overrides: Any) -> "MaskingRequest":
        if "model" in overrides:
            overrides["model"] = MaskingModel(
                overrides["model"], self._mask, lambda texts, _: self._prompts.append(texts)
            )
        request = cast(MaskingRequest, super().override(**overrides))
        vars(request).update(_mask=self._mask, _prompts=self._prompts)
        return request
