"""Rebuilds any provider's LLM from its `to_dict`. LlamaIndex's own loader knows only three."""

import importlib
import inspect
from collections.abc import Iterator
from typing import Any

from llama_index.core.llms import LLM
from llama_index.core.llms.loading import load_llm


def class_path(llm: LLM) -> str:
    return f"{type(llm).__module__}:{type(llm).__qualname__}"


def rebuild(data: dict[str, Any], path: str | None) -> LLM:
    """`path` is the LLM's `class_path`, which version 1 of the stored form lacks."""
    if path is None:
        return load_llm(data)
    module, _, name = path.partition(":")
    # Stored data may import an integration, and nothing else.
    if module.startswith(("llama_index.llms.", "llama_index.core.llms.")):
        importlib.import_module(module)
    for kind in _subclasses(LLM):
        if (kind.__module__, kind.__qualname__) == (module, name):
            return _built(kind, data)
    raise ValueError(f"cannot load the LLM {name}: import {module} first")


def _subclasses(kind: Any) -> Iterator[type[LLM]]:
    for subclass in reversed(kind.__subclasses__()):
        yield subclass
        yield from _subclasses(subclass)


def _built(kind: type[LLM], data: dict[str, Any]) -> LLM:
    """Several providers' constructors take only some of the fields that they store."""
    parameters = inspect.signature(kind.__init__).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return kind.from_dict(data)
    return kind.from_dict({name: value for name, value in data.items() if name in parameters})
