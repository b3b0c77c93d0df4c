"""Records as plain JSON, with tags for the types that JSON lacks."""

import base64
import dataclasses
import datetime
import decimal
import enum
import hashlib
import json
import math
import pathlib
import uuid
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from sid._checks import brief_repr, well_formed
from sid._errors import StoreError
from sid._format.rendering import plain
from sid.stores._family import Record

_TAG = "$type"
_RECORD_PARTS = [field.name for field in dataclasses.fields(Record)]
_MICROSECOND = datetime.timedelta(microseconds=1)

# Tag: type, how to write it, how to read it. `datetime` is a kind of `date`, so it goes first.
_SCALARS: dict[str, tuple[type, Callable[[Any], str], Callable[[str], Any]]] = {
    "int": (int, hex, lambda text: int(text, 16)),
    "float": (float, repr, float),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, str, datetime.date.fromisoformat),
    "time": (datetime.time, str, datetime.time.fromisoformat),
    "timedelta": (
        datetime.timedelta,
        lambda value: str(value // _MICROSECOND),
        lambda text: int(text) * _MICROSECOND,
    ),
    "uuid": (uuid.UUID, str, uuid.UUID),
    "decimal": (decimal.Decimal, str, decimal.Decimal),
    "path": (pathlib.PurePath, str, pathlib.Path),
    "bytes": (bytes, lambda value: base64.b64encode(value).decode(), base64.b64decode),
}
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def check_version(found: object, known: int, what: str) -> None:
    if found != known:
        raise StoreError(
            f"{what} has format version {brief_repr(found)}, but this sid-retrievers reads version "
            f"{known}; upgrade it"
        )


def digest(data_id: Hashable) -> str:
    """A short key that is the same in every process."""
    text = json.dumps(encode(data_id, "data_id", exact=True))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def encode_record(record: Record, *, exact: bool) -> dict[str, Any]:
    """If `exact`, a value that would come back changed is refused; otherwise it becomes text."""
    try:
        return {part: encode(getattr(record, part), part, exact) for part in _RECORD_PARTS}
    except RecursionError:
        raise TypeError(f"document {brief_repr(record.data_id)} contains itself") from None


def decode_record(data: Mapping[str, Any]) -> Record:
    return Record(**{part: decode(value) for part, value in data.items()})


def encode(value: Any, name: object, exact: bool) -> Any:
    value = plain(value)
    if value is None or isinstance(value, bool):
        return value
    # These pass for a string or a date, but would come back as something else.
    if isinstance(value, enum.Enum) or type(value).__name__ == "NaTType":
        return _unstorable(value, name, exact)
    if isinstance(value, str):
        return str(value) if exact else well_formed(str(value))
    # Checkpointers hold integers in 64 bits.
    if isinstance(value, int) and abs(value) < 2**63:
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, list):
        return [encode(item, name, exact) for item in value]
    if isinstance(value, Mapping):
        pairs = [
            [encode(key, name, exact), encode(item, key, exact)] for key, item in value.items()
        ]
        if all(isinstance(key, str) and key != _TAG for key, _ in pairs):
            return dict(pairs)
        return {_TAG: "dict", "value": pairs}
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {_TAG: tag, "value": encode([*value], name, exact)}  # type: ignore[misc]
    for tag, (scalar, write, _) in _SCALARS.items():
        if isinstance(value, scalar):
            return {_TAG: tag, "value": write(value)}
    return _unstorable(value, name, exact)


def _unstorable(value: object, name: object, exact: bool) -> str:
    if exact:
        raise TypeError(
            f"field {brief_repr(name)} holds a value of type {type(value).__name__}, which "
            "cannot be stored; convert it to text, a number, a date, or a list or dict of those"
        )
    return well_formed(str(value))


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    if (tag := data.get(_TAG)) is None:
        return {key: decode(item) for key, item in data.items()}
    if tag in _SCALARS:
        return _SCALARS[tag][2](data["value"])
    return (dict if tag == "dict" else _COLLECTIONS[tag])(decode(data["value"]))
