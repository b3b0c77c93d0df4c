"""Any metadata, as values that every store gives back equal."""

import decimal
import itertools
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from sid._checks import well_formed
from sid.stores._foreign import described, placeholder, unwrapped
from sid.stores._scalars import SCALARS

MAX_DEPTH = 32
LEFT_OUT = "..."
# A value that is referred to twice is copied twice. Such copies may add this many values, and
# ten for each value that was met once.
_MAX_REPEATS = 50_000
_REPEATS_PER_VALUE = 10
_CHARS_PER_VALUE = 64
_LONG_TEXT = 1024
# Python refuses to print an integer much longer than this.
_MAX_INT_BITS = 14_000
_BUILT_IN = frozenset({str, bytes, dict, list, tuple, set, frozenset})


def plain_metadata(metadata: Mapping[Any, Any] | None) -> dict[Any, Any]:
    """A detached copy that is the same on every store and in every process. It never raises.

    Args:
        metadata: A hit's metadata, with values of any kind.
    """
    return plain_dict(metadata, 1)


def plain_dict(mapping: Mapping[Any, Any] | None, room: int = 2) -> dict[Any, Any]:
    """`room` multiplies the limits. A record gets more, so that it holds plain metadata as is."""
    if type(mapping) is dict:
        copy = mapping.copy()
        for key, value in copy.items():
            kind = type(value)
            if type(key) is not str or not (key.isascii() or well_formed(key) is key):
                break
            if kind is str:
                if not (value.isascii() or well_formed(value) is value):
                    break
            elif kind is int:
                if value.bit_length() > _MAX_INT_BITS:
                    break
            elif not (value == value if kind is float else kind is bool or value is None):
                break
        else:
            return copy
    result = _Copier(room).copy(mapping)
    if isinstance(result, dict):
        return result
    return {} if result is None else {"value": result}


class _Copier:
    def __init__(self, room: int) -> None:
        self._max_depth = MAX_DEPTH * room
        self._allowance = _MAX_REPEATS * room
        self._earning = _REPEATS_PER_VALUE * room
        # By address. Holding the values keeps their addresses from being used again.
        self._met: dict[int, object] = {}
        self._path: set[int] = set()

    def copy(self, value: Any, depth: int = 0, is_repeat: bool = False) -> Any:
        kind = type(value)
        if kind is str and len(value) < _LONG_TEXT:
            return well_formed(value)
        if kind is float:
            return value if value == value else None
        if kind is int:
            return value if value.bit_length() <= _MAX_INT_BITS else hex(value)
        if kind is bool or value is None:
            return value
        address = id(value)
        is_repeat = is_repeat or address in self._met
        if address in self._path or (is_repeat and self._allowance < 0):
            return LEFT_OUT
        self._met[address] = value
        self._path.add(address)
        try:
            return self._converted(value, depth, is_repeat)
        except Exception:
            return placeholder(value)
        finally:
            self._path.remove(address)

    def _converted(self, value: Any, depth: int, is_repeat: bool) -> Any:
        if type(value) not in _BUILT_IN and (inner := unwrapped(value)) is not value:
            return self.copy(inner, depth, is_repeat)
        if not isinstance(value, (list, tuple, set, frozenset, Mapping)):
            result = self._single(value)
            if isinstance(result, (str, bytes)):
                self._count(len(result) // _CHARS_PER_VALUE, is_repeat)
            return result
        if depth >= self._max_depth:
            return LEFT_OUT
        self._count(len(value), is_repeat)
        if isinstance(value, Mapping):
            return _dict_of(
                (self.copy(key, depth + 1, is_repeat), self.copy(item, depth + 1, is_repeat))
                for key, item in list(value.items())
            )
        items = [self.copy(item, depth + 1, is_repeat) for item in value]
        if isinstance(value, (list, tuple)):
            return items if isinstance(value, list) else tuple(items)
        if all(map(_is_hashable, items)):
            return set(items) if isinstance(value, set) else frozenset(items)
        return sorted(items, key=_stable_text)

    def _single(self, value: Any) -> Any:
        # The base class's own method gives the value, whatever a subclass would print.
        if isinstance(value, str):
            return well_formed(str.__str__(value))
        if isinstance(value, (int, float)):
            return self.copy(int.__int__(value) if isinstance(value, int) else float(value))
        if type(value) is bytes:
            return value
        if isinstance(value, decimal.Decimal) and value.is_nan():
            return None
        for kind, write, read in SCALARS.values():
            if isinstance(value, kind):
                return read(well_formed(write(value)))
        return described(value)

    def _count(self, values: int, is_repeat: bool) -> None:
        self._allowance += -values if is_repeat else values * self._earning


def _dict_of(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """Keys that have become equal are numbered, so that no value is lost."""
    result: dict[Hashable, Any] = {}
    numbers = itertools.count(2)
    for key, item in pairs:
        free = name = key if type(key) is str or _is_hashable(key) else _stable_text(key)
        while free in result:
            free = f"{name if isinstance(name, str) else _stable_text(name)} ({next(numbers)})"
        result[free] = item
    return result


def _is_hashable(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_hashable, value))
    return isinstance(value, Hashable)


def _stable_text(value: object) -> str:
    """Like `repr`, whose order for a set differs between processes."""
    if isinstance(value, dict):
        pairs = (f"{_stable_text(key)}: {_stable_text(item)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, (set, frozenset)):
        return f"{{{', '.join(sorted(map(_stable_text, value)))}}}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_stable_text, value))}]"
    return repr(value)
