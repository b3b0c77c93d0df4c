"""What tools' replies and structured answers share: objects with fields, and the names of keys."""

import dataclasses
import functools
import re
from collections.abc import Mapping
from typing import Any

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+")


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The fields of a mapping, pydantic model, dataclass or named tuple, one level deep."""
    if isinstance(value, Mapping):
        return value
    if hasattr(type(value), "model_fields"):
        return dict(iter(value))
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=True))
    return None


def vocabulary(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


def words_of(key: str) -> tuple[str, ...]:
    """`sourceURL`, `source_url` and `Source-Url` all give `("source", "url")`."""
    return _words_of(key[-100:])


@functools.lru_cache(maxsize=1024)
def _words_of(key: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(key)) or ("",)
