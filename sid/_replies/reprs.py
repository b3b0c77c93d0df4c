"""Reads the `repr` of Python data, which is what frameworks make of a tool's list or dict.

`ast.literal_eval` refuses `Document(...)` and dates, and hostile input can crash it.
"""

import codecs
import re
from typing import Any, NamedTuple

from sid._replies.limits import MAX_DEPTH, MAX_VALUES, check_limit

_TOKEN = re.compile(
    r"""\s*(?:(?P<string>'[^'\\\n]*(?:\\.[^'\\\n]*)*'|"[^"\\\n]*(?:\\.[^"\\\n]*)*")"""
    r"|(?P<open>[\w.]*\(|[\[{])|(?P<close>[\])}])|(?P<key>[:=])|(?P<comma>,)"
    r"|(?P<word>[\w.+-]+|<[^<>]*>))"
)
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})""")
_COMMON_ESCAPES = {"\\n": "\n", "\\'": "'", "\\\\": "\\"}
_NUMBER = re.compile(r"-?\d{1,30}(\.\d+)?(e[+-]?\d+)?")
_CONSTANTS = {"None": None, "True": True, "False": False}


class _Open(NamedTuple):
    token: re.Match[str] | None
    values: list[Any]
    # The indices of the values that are keys.
    keys: list[int]


def read_repr(text: str) -> Any:
    """The data, with `Name(key=value)` as a dict. Raises `ValueError` for anything else."""
    stack = [_Open(None, [], [])]
    position, count, after_value = 0, 0, False
    while token := _TOKEN.match(text, position):
        position, kind, count = token.end(), token.lastgroup, count + 1
        check_limit(count // 4, MAX_VALUES, "values")
        if kind != "close" and after_value != (kind in ("key", "comma")):
            raise ValueError("misplaced punctuation")
        after_value = kind in ("string", "word", "close")
        if kind == "open":
            stack.append(_Open(token, [], []))
            check_limit(len(stack), MAX_DEPTH, "levels")
        elif kind == "key":
            stack[-1].keys.append(len(stack[-1].values) - 1)
        elif kind == "close":
            value = _closed(stack.pop(), position)
            stack[-1].values.append(value)
        elif kind == "string":
            stack[-1].values.append(_ESCAPE.sub(_unescaped, token[kind][1:-1]))
        elif kind == "word":
            stack[-1].values.append(_word(token[kind]))
    if position < len(text) or len(stack) > 1 or len(stack[0].values) != 1:
        raise ValueError("not one whole value")
    return stack[0].values[0]


def _closed(bracket: _Open, end: int) -> Any:
    token, values, keys = bracket
    if token is None:
        raise ValueError("a bracket closes that was never opened")
    if (keys or token["open"] == "{") and keys == list(range(0, len(values), 2)):
        return dict(zip(map(str, values[::2]), values[1::2], strict=True))
    if not keys and len(token["open"]) == 1:
        return values
    # Such as `UUID('...')`, or else `datetime.date(2024, 5, 1)`.
    return values[0] if len(values) == 1 else token.string[token.start("open") : end]


def _unescaped(escape: re.Match[str]) -> str:
    return _COMMON_ESCAPES.get(escape[0]) or codecs.decode(escape[0], "unicode_escape")


def _word(word: str) -> Any:
    if number := _NUMBER.fullmatch(word):
        return float(word) if number.lastindex else int(word)
    return _CONSTANTS.get(word, word)
