"""Finds what a tool was asked, among the arguments of its call."""

import re
from collections.abc import Iterator
from typing import Any

from sid._checks import MAX_QUERY_CHARS
from sid._replies.names import is_prose
from sid._structures import fields_of, vocabulary, words_of

# The likeliest come first.
_NAMES = (
    *("query", "queries", "q", "question", "questions", "search", "keywords", "keyword", "term"),
    *("terms", "objective", "prompt", "input", "text", "topic"),
)
# An argument with one of these words is a setting, a place or a payload.
_OTHER = vocabulary(
    "id ids url urls uri link path file filename dir directory cursor token key secret",
    "password type depth mode format language lang country location domain domains date",
    "time range sort order filter category engine selector headers exclude sql code",
)
_LOCATOR = re.compile(
    r"[a-zA-Z][\w+.-]{1,20}://\S*|www\.\S+|[~.]{0,2}/\S*|[\w-]+(?:\.[\w-]+)+/\S*"
    r"|[\d#:-]{5,}|(?=[a-fA-F-]*\d)[\da-fA-F-]{12,}"
)
_DEEPEST = 3


def query_of(arguments: Any) -> str | None:
    """The query among a call's arguments, whatever it is called. It is never a URL or an id."""
    best = min(_candidates("input", arguments, 0), key=lambda found: found[0], default=None)
    return best[1][:MAX_QUERY_CHARS] if best else None


def _candidates(key: str, value: Any, depth: int) -> Iterator[tuple[tuple[int, int], str]]:
    words = words_of(key)
    if depth > _DEEPEST or (words[-1] not in _NAMES[:5] and not _OTHER.isdisjoint(words)):
        return
    if (fields := fields_of(value)) is not None:
        for name, item in fields.items():
            yield from _candidates(str(name), item, depth + 1)
        return
    items = value if isinstance(value, (list, tuple)) else [value]
    for item in items:
        if fields_of(item) is not None:
            yield from _candidates(key, item, depth + 1)
    texts = [item.strip() for item in items if isinstance(item, str)]
    texts = [text for text in texts if text and not _LOCATOR.fullmatch(text)]
    rank = min((_NAMES.index(word) for word in words if word in _NAMES), default=len(_NAMES))
    # Under a name that says nothing, only several words are surely a query.
    if texts and (rank < len(_NAMES) or any(map(is_prose, texts))):
        query = " ".join(texts)
        yield (rank, -len(query)), query
