"""Finds the references of an answer that is text, or data with text in it."""

import contextlib
import enum
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sid._checks import brief_repr, check_text
from sid._citations.model import Path, Place
from sid._citations.scanning import find_references
from sid._format.grammar import Reference
from sid._format.references import in_a_field
from sid._format.rendering import plain
from sid._structures import fields_of, vocabulary, words_of
from sid.id_stream import IdStream

MAX_DEPTH = 100

Found = Iterator[tuple[Reference, Place]]

_CITING = vocabulary(
    "source sources citation citations cite cites cited reference references ref refs",
    "doc docs docid document documents evidence passage passages",
)
_IDS = vocabulary("id ids")
_OF_SOURCES = vocabulary("helpful relevant supporting used chunk result")
_UNITS = vocabulary("char character index idx offset pos position")
_BOUNDS = {
    **dict.fromkeys(["start", "begin"], "start"),
    **dict.fromkeys(["end", "stop"], "end"),
    **dict.fromkeys(["range", "ranges", "span", "spans", "offsets", "chars"], "range"),
}
_JSON = re.compile(r'[\s\ufeff]*(?:```(?:json)?\s*)?(?=(?:\[\s*)?\{\s*")')
_COLLECTIONS = (list, tuple, set, frozenset)
# Under a key that doesn't say it cites, a smaller number is not an id that lost its zeros.
_LEAST_LIKELY_ID = 1_000


def references_in(answer: object, id_stream: IdStream) -> Found:
    if not (isinstance(answer, (str, *_COLLECTIONS)) or fields_of(answer) is not None):
        raise TypeError(
            "an answer must be a string, dict, list, dataclass or pydantic model; "
            f"got {brief_repr(answer)}"
        )
    return _walk(answer, (), id_stream)


def _walk(value: Any, path: Path, id_stream: IdStream) -> Found:
    if len(path) > MAX_DEPTH:
        raise ValueError(f"the answer is nested more than {MAX_DEPTH} levels deep")
    value = _decoded(value.value if isinstance(value, enum.Enum) else plain(value))
    if (fields := fields_of(value)) is not None:
        beside = _range_among(fields)
        for key, item in fields.items():
            inner = (*path, key)
            found = _walk(item, inner, id_stream)
            yield from _with_range(found, inner, beside, id_stream) if beside else found
            if isinstance(key, str):
                # An answer may map references to what they say.
                for reference, _ in _in_text(key, inner, id_stream, _cites(path) and key.isdigit()):
                    yield reference, Place(0, 0, "", inner)
    elif isinstance(value, _COLLECTIONS):
        for index, item in enumerate(value):
            yield from _walk(item, (*path, index), id_stream)
    elif isinstance(value, str):
        is_field = _cites(path) and not (value.isdigit() and len(value) < 4 and _is_own_id(path))
        yield from _in_text(check_text(value, "the answer"), path, id_stream, is_field)
    elif type(value) is int or (type(value) is float and value.is_integer()):
        sure = _cites(path) and not (_is_own_id(path) and value < _LEAST_LIKELY_ID)
        if sure or value >= _LEAST_LIKELY_ID:
            written = brief_repr(int(value))
            marks = in_a_field(written, id_stream) if value >= 0 else []
            for reference in marks[0].references if marks else [Reference("", unreadable=written)]:
                yield reference._replace(sure=sure), Place(0, len(written), written, path)


def _decoded(value: Any) -> Any:
    if isinstance(value, str) and (opening := _JSON.match(value)):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value[opening.end() :].rstrip().removesuffix("```"), strict=False)
    return value


def _in_text(text: str, path: Path, id_stream: IdStream, is_field: bool) -> Found:
    marks = in_a_field(text, id_stream) if is_field else []
    for start, end, references in marks or find_references(text, id_stream):
        place = Place(start, end, text[start:end], path)
        for reference in references:
            # In a field of sources, `999999 (Refunds)` is no mere number.
            opens_field = is_field and start == 0 and not reference.numbered
            yield reference._replace(sure=True) if opens_field else reference, place


def _keys(path: Path) -> list[tuple[str, ...]]:
    return [words_of(key) for key in path if isinstance(key, str)]


def _cites(path: Path) -> bool:
    """Whether the nearest key says that its value is a source: `doc_ids`, but not `order_id`."""
    if not (keys := _keys(path)):
        return bool(path)
    words = keys[-1]
    if words[-1] in _IDS:
        return len(words) == 1 or not (_CITING | _OF_SOURCES).isdisjoint(words)
    return words[-1] in _CITING or (words[-1] == "used" and words[0] in _CITING)


def _is_own_id(path: Path) -> bool:
    """Steps and rows have an `id` too, and a bare list may be of anything."""
    keys = _keys(path)
    return not keys or (keys[-1] == ("id",) and all(_CITING.isdisjoint(key) for key in keys))


def _range_among(fields: Mapping[Any, Any]) -> str:
    """The range that fields such as `start` and `end` give to the id beside them."""
    bounds: dict[str, Any] = {}
    for key, value in fields.items():
        words = [word for word in words_of(str(key)) if word not in _UNITS]
        if len(words) == 1 and words[0] in _BOUNDS and value not in (None, "", [], ()):
            bounds[_BOUNDS[words[0]]] = value
    if "range" not in bounds:
        return f"{bounds.get('start', '')}:{bounds.get('end', '')}" if bounds else ""
    ranges = bounds["range"]
    several = isinstance(ranges, (list, tuple)) and not isinstance(ranges[0], int)
    return ", #".join(map(_spelled_range, ranges if several else [ranges]))


def _spelled_range(value: Any) -> str:
    if (fields := fields_of(value)) is not None:
        return _range_among(fields)
    return ":".join(map(str, value)) if isinstance(value, (list, tuple)) else str(value).lstrip("#")


def _with_range(found: Found, path: Path, ranges: str, id_stream: IdStream) -> Found:
    """Gives `ranges` to the bare ids that are the value at `path`, or the items of its list."""
    for reference, place in found:
        is_direct = not _keys(place.path[len(path) :])
        is_a_value = _cites(path) or (place.start == 0 and place.text.isalnum())
        if reference.span or reference.unreadable or not (is_direct and is_a_value):
            yield reference, place
            continue
        written = f"{reference.id}#{ranges}"
        marks = in_a_field(written, id_stream)
        for ranged in marks[0].references if marks else [reference._replace(unreadable=written)]:
            yield ranged._replace(sure=reference.sure), place
