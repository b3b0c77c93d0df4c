"""Records as plain JSON, with tags for the types that JSON lacks."""

import contextlib
import hashlib
import json
import math
from collections.abc import Hashable, Iterator
from typing import Any

from sid._checks import brief_repr
from sid._errors import StoreError
from sid.stores._family import Record
from sid.stores._foreign import unwrapped
from sid.stores._plain import plain_dict
from sid.stores._scalars import SCALARS

_TAG = "$type"
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_PART_TYPES: dict[str, Any] = {
    "id": str,
    "data_id": Hashable,
    "document": dict,
    "origin": dict | None,
}


def check_version(found: object, known: int, what: str) -> None:
    """Raise a `StoreError` that names `what`, unless the version `found` is the `known` one."""
    if type(found) is not int:
        raise StoreError(f"{what} is damaged: its format version is {brief_repr(found)}")
    if found != known:
        raise StoreError(
            f"{what} has format version {brief_repr(found)}, but this sid-retrievers reads version "
            f"{known}; upgrade it"
        )


@contextlib.contextmanager
def reading(what: str) -> Iterator[None]:
    """Within this, a failure to parse stored data is a `StoreError` that names `what`."""
    try:
        yield
    except KeyError as error:
        raise StoreError(f"{what} is damaged: it lacks {brief_repr(error.args[0])}") from error
    except StoreError:
        raise
    except Exception as error:
        raise StoreError(f"{what} is damaged: {str(error)[:200]}") from error


def digest(data_id: Hashable) -> str:
    """A short key for `data_id` that is the same in every process."""
    text = json.dumps(_encode_data_id(data_id))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def encode_record(record: Record) -> dict[str, Any]:
    """A `record` as JSON values. Its document and origin take the forms of `plain_metadata`."""
    return {
        "id": record.id,
        "data_id": _encode_data_id(record.data_id),
        "document": encode(plain_dict(record.document)),
        "origin": None if record.origin is None else encode(plain_dict(record.origin)),
    }


def decode_record(data: object, what: str) -> Record:
    """The record that `encode_record` was given.

    Args:
        data: What `encode_record` returned, or that as JSON text.
        what: Names the item in the `StoreError` that damaged data raises.
    """
    with reading(what):
        stored = _expect(json.loads(data) if isinstance(data, str) else data, dict, "it")
        parts = {
            part: _expect(decode(stored[part]), kind, f"its {part}")
            for part, kind in _PART_TYPES.items()
        }
        hash(parts["data_id"])
        return Record(**parts)


def _encode_data_id(data_id: Hashable) -> Any:
    # A plain form will not do here, since two different ids may have the same one.
    try:
        return encode(data_id)
    except (TypeError, RecursionError):
        raise TypeError(
            f"the data_id {brief_repr(data_id)} cannot be stored; use text, a number, a date, a "
            "UUID, or a tuple of those"
        ) from None


def encode(value: Any) -> Any:
    """Raises `TypeError` for a value that would not come back equal."""
    kind = type(value)
    if kind is str or kind is bool or value is None:
        return value
    # Checkpointers hold integers in 64 bits.
    if (kind is int and abs(value) < 2**63) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [encode(item) for item in value]
    if kind is dict:
        if _TAG not in value and all(type(key) is str for key in value):
            return {key: encode(item) for key, item in value.items()}
        return {_TAG: "dict", "value": [[encode(key), encode(item)] for key, item in value.items()]}
    if kind not in (int, float) and (inner := unwrapped(value)) is not value:
        if inner is None or inner != value:
            raise TypeError(kind)
        return encode(inner)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, (int, float)) and kind not in (int, float):
        return encode(int(value) if isinstance(value, int) else float(value))
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            items = encode([*value])  # type: ignore[misc]
            return {_TAG: tag, "value": items if tag == "tuple" else sorted(items, key=_place)}
    for tag, scalar in SCALARS.items():
        if isinstance(value, scalar.kind):
            return {_TAG: tag, "value": scalar.write(value)}
    raise TypeError(kind)


def _place(item: object) -> tuple[float, str]:
    """A set's own order differs between processes."""
    return (item, "") if isinstance(item, (int, float)) else (math.inf, json.dumps(item))


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    if _TAG not in data:
        return {key: decode(item) for key, item in data.items()}
    tag = _expect(data[_TAG], str, "a type's name")
    if tag in SCALARS:
        return SCALARS[tag].read(_expect(data["value"], str, f"a stored {tag}"))
    if tag != "dict" and tag not in _COLLECTIONS:
        raise ValueError(f"it holds a value of the unknown type {brief_repr(tag)}")
    items = decode(_expect(data["value"], list, f"a stored {tag}"))
    if tag == "dict":
        return dict(_expect(pair, list, "a dict's entry") for pair in items)
    return _COLLECTIONS[tag](items)


def _expect(value: object, kind: Any, name: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{name} is of type {type(value).__name__}")
    return value
