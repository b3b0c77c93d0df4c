"""Turns any reply into plain JSON data, within the limits."""

import contextlib
import json
import math
import re
from typing import Any

from sid._checks import well_formed
from sid._format.rendering import plain
from sid._replies.limits import MAX_CHARS, MAX_DEPTH, MAX_VALUES, PassThrough, check_limit
from sid._replies.names import is_prose
from sid._replies.reprs import read_repr
from sid._structures import fields_of

_OPENS_DATA = re.compile(
    r"""(?:```(?:json)?\s+)?(?=[\[(\s]*(?:\{\s*["']|[A-Z]\w*\(\w+=)|(?:\[\s*){3})"""
    r"""|(?=(?P<maybe>["\[(]\s*["'\[({\d]))"""
)
_BETWEEN_VALUES = re.compile(r"\s*")
_JSON = json.JSONDecoder(strict=False)
_SHORTEST_VECTOR = 64
_SHORTEST_TEXT_IN_DATA = 60


class Reader:
    """Reads one reply. Its counts also end a cycle, or an object that recurs many times over."""

    def __init__(self) -> None:
        self.chars = 0
        self._values = 0
        self._texts = 0

    def read(self, reply: Any) -> Any:
        if isinstance(reply, str):
            check_limit(len(reply), MAX_CHARS, "characters")
            try:
                reply = _decoded(reply)
            except ValueError:
                raise PassThrough("it opens like JSON, but is not") from None
        return self._plain(reply, 0)

    def _plain(self, value: Any, depth: int) -> Any:
        self._values += 1
        check_limit(self._values, MAX_VALUES, "values")
        check_limit(depth, MAX_DEPTH, "levels")
        value = plain(value)
        if isinstance(value, str):
            return self._string(value, depth)
        if value is None or type(value) in (bool, int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else str(value)
        if (fields := fields_of(value)) is not None:
            return self._mapping(dict(fields), depth)
        if isinstance(value, (list, tuple, set, frozenset)):
            if len(value) >= _SHORTEST_VECTOR and all(type(item) is float for item in value):
                self._values += len(value) // _SHORTEST_VECTOR
                return Vector(value)
            items = [self._plain(item, depth + 1) for item in value]
            return items[0] if len(items) == 1 and _is_text_block(next(iter(value))) else items
        if isinstance(value, (bytes, bytearray)):
            raise PassThrough("it holds binary data")
        return self._text(str(value))

    def _mapping(self, fields: dict[Any, Any], depth: int) -> Any:
        if _is_text_block(fields):
            return self._plain(fields["text"], depth + 1)
        if fields.get("isError") is True:
            raise PassThrough("it is an error")
        if "blob" in fields or ("mimeType" in fields and isinstance(fields.get("data"), str)):
            raise PassThrough("it holds binary data")
        if fields.keys() >= {"type", "resource"} and fields_of(fields["resource"]):
            return self._plain(fields["resource"], depth + 1)
        data = {
            self._text(str(key)): self._text(value)
            if key == "page_content" and isinstance(value, str)
            else self._plain(value, depth + 1)
            for key, value in fields.items()
        }
        if "page_content" in data and data.get("type") == "Document":
            del data["type"]
        # An MCP server says everything twice, for older clients.
        if data.get("structuredContent", ()) in (said := data.get("content"), {"result": said}):
            del data["structuredContent"]
        return data

    def _string(self, text: str, depth: int) -> Any:
        """JSON within a string is opened if there is text in it. Otherwise it is the text."""
        chars, texts = self.chars, self._texts
        with contextlib.suppress(ValueError):
            if len(text) <= MAX_CHARS and (decoded := _decoded(text)) is not text:
                data = self._plain(decoded, depth + 1)
                if self._texts > texts:
                    return data
                self.chars = chars
                return Opaque(self._text(text))
        return self._text(text)

    def _text(self, text: str) -> str:
        self.chars += len(text)
        check_limit(self.chars, MAX_CHARS, "characters")
        self._texts += len(text) >= _SHORTEST_TEXT_IN_DATA and is_prose(text)
        return well_formed(text)


class Vector(list[float]):
    """An embedding, or a series of measurements."""


class Opaque(str):
    """JSON with no text in it."""


def _is_text_block(value: Any) -> bool:
    fields = fields_of(value) or {}
    return (
        isinstance(fields.get("text"), str)
        and isinstance(kind := fields.get("type"), str)
        and kind == "text"
        and fields.keys() <= {"type", "text", "id", "annotations", "meta", "_meta", "extras"}
    )


def _decoded(text: str) -> Any:
    """The data that a text spells out, or the text. `ValueError` if it is broken data."""
    body = text.lstrip("\ufeff \t\r\n")
    if not (opening := _OPENS_DATA.match(body, 0, 200)):
        return text
    body = body[opening.end() :].rstrip().removesuffix("```").rstrip()
    try:
        with contextlib.suppress(json.JSONDecodeError):
            return _json_values(body)
        return read_repr(body)
    except (ValueError, RecursionError) as error:
        if opening["maybe"]:
            return text
        raise ValueError from error


def _json_values(text: str) -> Any:
    """One value, or a list of those that follow each other, as in JSON Lines."""
    values: list[Any] = []
    position = 0
    while position < len(text):
        value, position = _JSON.raw_decode(text, position)
        values.append(value)
        check_limit(len(values), MAX_VALUES, "values")
        if gap := _BETWEEN_VALUES.match(text, position):
            position = gap.end()
    return values[0] if len(values) == 1 else values
