"""A tool's reply as results, and the rest of what it said."""

import logging
from typing import Any, NamedTuple

from sid._replies.data import Reader
from sid._replies.finding import Finder
from sid._replies.limits import MIN_CHARS, PassThrough
from sid._replies.records import Result, is_empty, path_to, shown_fields, spelled

_log = logging.getLogger("sid")
# A reply whose rest is this many times its results' text is about something else.
_MOST_REST = 4


class Reply(NamedTuple):
    # The text and metadata of each result. Its title and link are `title` and `url`.
    results: list[tuple[str, dict[str, Any]]]
    # The keys of the metadata to display.
    fields: list[str]
    # Everything else that the tool said. It is the tool's own text, and is not escaped.
    rest: str


def parse_reply(reply: Any) -> Reply | None:
    """The results in a tool's reply, or None if it should reach the model as it is.

    Args:
        reply: Text, Markdown, HTML, JSON or the `repr` of data; or the data itself.
    """
    try:
        return _parse(reply)
    except (PassThrough, RecursionError, ValueError) as reason:
        _log.debug("A tool's reply passes through: %s", reason)
        return None


def _parse(reply: Any) -> Reply:
    reader, finder = Reader(), Finder()
    data = reader.read(reply)
    if (len(reply) if isinstance(reply, str) else reader.chars) < MIN_CHARS:
        raise PassThrough("it is small")
    rest = "\n".join(_lines("", finder.take(data)))
    results = [Result(fields) for fields in finder.results]
    if len(rest) >= _MOST_REST * sum(len(result.text) for result in results):
        raise PassThrough("it holds no results, or little else than other data")
    fields = shown_fields(results)
    return Reply([result.finished(fields) for result in results], fields, rest)


def _lines(path: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        prefix = path_to("", path) if path else ""
        return [line for key, item in value.items() for line in _lines(prefix + key, item)]
    if isinstance(value, list) and not path:
        return [spelled(item) for item in value]
    if is_empty(value):
        return []
    return [f"{path}: {spelled(value)}" if path else spelled(value)]
