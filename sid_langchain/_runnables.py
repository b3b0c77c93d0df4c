"""Finds the models in a runnable that LangChain has composed."""

from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseLanguageModel
from langchain_core.runnables import (
    Runnable,
    RunnableAssign,
    RunnableBranch,
    RunnableConfig,
    RunnableParallel,
    RunnableSequence,
    RunnableWithFallbacks,
)
from langchain_core.runnables.base import RunnableBindingBase, RunnableEachBase
from langchain_core.runnables.configurable import DynamicRunnable

from sid_langchain import _compat

# The fields in which each kind of composition holds its parts.
_PARTS: dict[type, tuple[str, ...]] = {
    RunnableBindingBase: ("bound",),
    RunnableEachBase: ("bound",),
    RunnableWithFallbacks: ("runnable", "fallbacks"),
    RunnableSequence: ("first", "middle", "last"),
    RunnableParallel: (_compat.PARALLEL_STEPS,),
    RunnableAssign: ("mapper",),
    RunnableBranch: ("branches", "default"),
}


# These test `type(runnable)`. A configurable model builds a whole client to answer for any
# attribute that it lacks, and `isinstance` on a pydantic class asks for one.
def is_configurable(runnable: object) -> bool:
    return issubclass(type(runnable), (_compat.ConfigurableModel, DynamicRunnable))


def is_model(runnable: object) -> bool:
    kind = type(runnable)
    if issubclass(kind, DynamicRunnable):
        return any(map(is_model, leaves(vars(runnable)["default"])))
    return issubclass(kind, (BaseLanguageModel, _compat.ConfigurableModel)) or hasattr(
        kind, "bind_tools"
    )


def configured(model: Any, config: RunnableConfig) -> tuple[Runnable[Any, Any], RunnableConfig]:
    """What a configurable model would build for one call, and the config it would pass on."""
    if issubclass(type(model), DynamicRunnable):
        return DynamicRunnable.prepare(model, config)
    return _compat.build_configured(model, config), config


def leaves(runnable: Any) -> list[Any]:
    """The runnables in a composition, at any depth, that are not themselves compositions."""
    parts: list[Any] = []
    with_parts(runnable, parts.append)
    return [leaf for part in parts for leaf in leaves(part)] if parts else [runnable]


def with_parts(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A composition with `replace` applied to its parts, or itself if none of them changes."""
    for kind, names in _PARTS.items():
        if issubclass(type(value), kind):
            parts = {name: getattr(value, name) for name in names}
            update = _each(parts, replace)
            return value if update is parts else value.model_copy(update=update)
    return value


def _each(value: Any, replace: Callable[[Any], Any]) -> Any:
    kind = type(value)
    if kind not in (dict, list, tuple):
        return replace(value)
    old = value.values() if kind is dict else value
    new = [_each(item, replace) for item in old]
    if all(after is before for after, before in zip(new, old, strict=True)):
        return value
    return kind(zip(value, new, strict=True) if kind is dict else new)
