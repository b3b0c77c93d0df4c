"""Puts masking after every other middleware, by attaching it to the request's model."""

import dataclasses
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase

from sid._providers import drops_context
from sid_langchain._masking import mask_input

_CALLS = frozenset({"invoke", "ainvoke", "stream", "astream"})
_BINDINGS = frozenset({"bind", "bind_tools", "with_config", "with_retry", "with_fallbacks"})


class MaskingModel:
    """A model in every way, but that it masks what it is called with."""

    def __init__(self, model: Any) -> None:
        self._model = model

    # The agent and providers' middleware choose what to do by the model's class.
    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._model)

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(object.__getattribute__(self, "_model"), name)
        if name in _CALLS:
            return lambda input, *args, **kwargs: attribute(mask_input(input), *args, **kwargs)
        if name in _BINDINGS:
            return lambda *args, **kwargs: _masking(attribute(*args, **kwargs))
        return attribute

    def __or__(self, other: Any) -> Any:
        return self._model | other


def _masking(model: Any) -> Any:
    return model if type(model) is MaskingModel or _may_drop(model) else MaskingModel(model)


def _may_drop(model: Any) -> bool:
    if isinstance(model, RunnableWithFallbacks):
        return any(map(_may_drop, model.runnables))
    if isinstance(model, RunnableBindingBase):
        return drops_context(model.kwargs.get) or _may_drop(model.bound)
    extra = getattr(model, "model_kwargs", None) or {}
    return drops_context(lambda name: extra.get(name) or getattr(model, name, None))


class MaskingRequest(ModelRequest[Any]):
    """Keeps masking when a later middleware swaps the model, as fallbacks and routers do."""

    @classmethod
    def of(cls, request: ModelRequest[Any]) -> "MaskingRequest":
        values = {field.name: getattr(request, field.name) for field in dataclasses.fields(request)}
        return cls(**values | {"model": _masking(request.model)})

    def override(self, **overrides: Any) -> ModelRequest[Any]:
        # Any other runnable might trim the messages before it reaches a model.
        if isinstance(model := overrides.get("model"), BaseChatModel):
            overrides["model"] = _masking(model)
        return super().override(**overrides)
