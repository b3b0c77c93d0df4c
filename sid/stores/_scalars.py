"""The single values that JSON lacks, and their form as text."""

import base64
import datetime
import decimal
import pathlib
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

_MICROSECOND = datetime.timedelta(microseconds=1)


class Scalar(NamedTuple):
    kind: type
    write: Callable[[Any], str]
    read: Callable[[str], Any]


# By tag. `datetime` is a kind of `date`, so it goes first.
SCALARS = {
    "int": Scalar(int, hex, lambda text: int(text, 16)),
    "float": Scalar(float, repr, float),
    "datetime": Scalar(
        datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat
    ),
    "date": Scalar(datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": Scalar(datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "timedelta": Scalar(
        datetime.timedelta,
        lambda value: str(value // _MICROSECOND),
        lambda text: int(text) * _MICROSECOND,
    ),
    "uuid": Scalar(uuid.UUID, str, uuid.UUID),
    "decimal": Scalar(decimal.Decimal, str, decimal.Decimal),
    "path": Scalar(pathlib.PurePath, str, pathlib.Path),
    "bytes": Scalar(
        bytes,
        lambda value: base64.b64encode(value).decode(),
        lambda text: base64.b64decode(text, validate=True),
    ),
}
