"""Copies a framework's message, of which a long prompt needs hundreds on every turn."""

from typing import Any, TypeVar

_M = TypeVar("_M")
_set = object.__setattr__


def with_field(model: _M, name: str, value: object) -> _M:
    """A pydantic model's `model_copy(update={name: value})`, in under half the time."""
    old: Any = model
    new = object.__new__(type(model))
    fields, extra, private = old.__dict__.copy(), old.__pydantic_extra__, old.__pydantic_private__
    fields[name] = value
    _set(new, "__dict__", fields)
    _set(new, "__pydantic_fields_set__", {*old.__pydantic_fields_set__, name})
    _set(new, "__pydantic_extra__", None if extra is None else extra.copy())
    _set(new, "__pydantic_private__", None if private is None else private.copy())
    return new
