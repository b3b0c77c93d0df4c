"""Argument checks and limits, with errors that name the cause."""

import operator
import re
import reprlib
from collections.abc import Iterable
from typing import SupportsIndex, TypeVar

from sid import _engine

SUPPORTED_LANGUAGES = tuple(_engine.languages())
MAX_TEXT_CHARS = 100_000_000
MAX_QUERY_CHARS = 1_000_000
# More than any text has words, and few enough for the engine on any platform.
_PLENTY = 2**31 - 1

_SURROGATE = re.compile("[\ud800-\udfff]")
_T = TypeVar("_T")
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 90


def brief_repr(value: object) -> str:
    """A value's `repr`, short enough that two fit in one error message."""
    try:
        return _BRIEF.repr(value)[:100]
    except ValueError:  # An integer with more digits than Python will print.
        return f"<huge {type(value).__name__}>"


def check_language(language: str) -> str:
    if language not in SUPPORTED_LANGUAGES:
        supported = ", ".join(SUPPORTED_LANGUAGES)
        raise ValueError(
            f"unsupported language {brief_repr(language)}; supported values: {supported}"
        )
    return language


def check_size(name: str, value: SupportsIndex) -> int:
    size = _integer(name, value)
    if size < 1:
        raise ValueError(f"{name} must be greater than zero, got {brief_repr(size)}")
    return size if size < _PLENTY else _PLENTY


def check_count(name: str, value: SupportsIndex) -> int:
    count = _integer(name, value)
    if count < 0:
        raise ValueError(f"{name} must not be negative, got {brief_repr(count)}")
    return count


def _integer(name: str, value: SupportsIndex) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, got {brief_repr(value)}") from None


def check_text(text: str, name: str = "text", limit: int = MAX_TEXT_CHARS) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string, got {brief_repr(text)}")
    if len(text) > limit:
        raise ValueError(f"{name} has {len(text):,} characters; the limit is {limit:,}")
    return text


def check_query(query: str) -> str:
    if type(query) is str and len(query) <= MAX_QUERY_CHARS:
        return query
    return check_text(query, "query", MAX_QUERY_CHARS)


def check_list(name: str, values: Iterable[_T]) -> list[_T]:
    """A lone string would pass for a list of its characters."""
    if isinstance(values, str):
        raise TypeError(f"{name} must be a list of strings, not the string {brief_repr(values)}")
    return list(values)


def well_formed(text: str) -> str:
    """Replace each lone surrogate with U+FFFD, which keeps every offset."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", text)
    return text
