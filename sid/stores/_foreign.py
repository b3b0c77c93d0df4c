"""Other libraries' objects as Python's own, without importing those libraries."""

import array
import collections
import dataclasses
import enum
import re
import sys
import types
import urllib.parse
from collections.abc import Set, ValuesView
from typing import Any

from sid._checks import well_formed

_LISTS = (collections.deque, collections.UserList, ValuesView, array.array)
_URLS = (urllib.parse.ParseResult, urllib.parse.SplitResult, urllib.parse.DefragResult)
_ADDRESS = r" at 0x[0-9a-fA-F]{6,}"


def unwrapped(value: Any) -> Any:
    """What an object stands for, one level deep, or else the object itself."""
    kind = type(value)
    if isinstance(value, enum.Enum):
        return value.value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if _is_a(value, "numpy", "ndarray", "generic"):
        return _from_numpy(value)
    if _is_a(value, "pandas", "DataFrame"):
        return value.to_dict("list")
    if _is_a(value, "pandas", "Series", "Index", "Categorical") or _is_a(value, "torch", "Tensor"):
        return value.tolist()
    if _is_a(value, "pydantic.root_model", "RootModel"):
        return value.root
    if _is_a(value, "pydantic.main", "BaseModel"):
        excluded = {name for name, field in kind.model_fields.items() if field.exclude}
        fields = {**vars(value), **(value.model_extra or {})}
        return {name: item for name, item in fields.items() if name not in excluded}
    if _is_a(value, "pydantic.v1.main", "BaseModel") or isinstance(value, types.SimpleNamespace):
        return dict(vars(value))
    if dataclasses.is_dataclass(kind):
        return {field.name: _attribute(value, field.name) for field in dataclasses.fields(kind)}
    if hasattr(kind, "__attrs_attrs__"):
        return {field.name: _attribute(value, field.name) for field in kind.__attrs_attrs__}
    if isinstance(value, _URLS):
        return value.geturl()
    if isinstance(value, (bytearray, memoryview)):
        return bytes(value)
    if isinstance(value, _LISTS):
        return list(value)
    if isinstance(value, Set) and not isinstance(value, (set, frozenset)):
        return set(value)
    return value


def _is_a(value: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def _from_numpy(value: Any) -> Any:
    # `tolist` would give nanoseconds as an integer, and a long double as itself.
    if value.dtype.kind in "mM" and value.dtype.name.endswith("[ns]"):
        value = value.astype(value.dtype.name.replace("[ns]", "[us]"))
    elif value.dtype.char in "gG":
        value = value.astype(float if value.dtype.char == "g" else complex)
    return value.tolist()


def _attribute(value: object, name: str) -> Any:
    try:
        return getattr(value, name)
    except Exception:
        return None


def described(value: object) -> str:
    """An unknown object's own text, without the addresses that differ between processes."""
    kind: Any = type(value)
    if kind.__str__ is object.__str__ and kind.__repr__ is object.__repr__:
        return placeholder(value)
    text = re.sub(f"{_ADDRESS}|(?:0x)?{id(value):x}|{id(value)}", "", str(value))
    # A spawned worker has another name for the main module.
    return well_formed(text.replace("__mp_main__.", "__main__."))


def placeholder(value: object) -> str:
    return f"<{type(value).__name__}>"
