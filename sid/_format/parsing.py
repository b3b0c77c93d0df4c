"""Finds the intact views in a text. Anything torn or inconsistent is not a view."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from sid._format.rendering import CUT_END, CUT_START, escape, unescape
from sid._spans import Span

VIEW_START = '<doc id="'

_ID = re.compile(rf'{VIEW_START}([^"#<>]+)')
_NUMBER = r"(0|[1-9][0-9]{0,9})"
# Text and values are escaped, so no part of an element can run past the next `<`.
_ELEMENT = re.compile(
    rf'{_ID.pattern}(?:#{_NUMBER}:{_NUMBER})?" doc_length={_NUMBER}((?: [^<>]*)?)>\n'
    r"([^<>]*)\n</doc>"
)
_MARKER = re.compile(rf'\[seen: "#{_NUMBER}:{_NUMBER}"\]')


class ParsedView(NamedTuple):
    id: str
    doc_length: int
    attributes: str
    # The offset in the document, and the text, of each displayed piece.
    displayed: list[tuple[int, str]]
    markers: list[Span]
    # Where the element stands in the text that was parsed.
    position: Span

    @property
    def displayed_spans(self) -> list[Span]:
        return [(start, start + len(text)) for start, text in self.displayed]

    def agrees_with(self, text: str) -> bool:
        return len(text) == self.doc_length and all(
            text.startswith(piece, start) for start, piece in self.displayed
        )


def parse_views(text: str) -> Iterator[ParsedView]:
    for match in _ELEMENT.finditer(text):
        if view := _parse(match):
            yield view


def first_id(text: str) -> str | None:
    """The id in the first opening tag, whether or not its view is intact."""
    match = _ID.search(text)
    return match[1] if match else None


def split_outside_views(text: str, separator: str) -> list[str]:
    """Cut `text` before each `separator` that is not inside a view. The pieces join to `text`."""
    cuts, searched, is_inside = [0], 0, False
    while (at := text.find(separator, searched + 1)) >= 0:
        if (tag := text.rfind("<", searched, at)) >= 0:
            is_inside = text.startswith(VIEW_START, tag)
        if not is_inside:
            cuts.append(at)
        searched = at
    return [text[start:end] for start, end in itertools.pairwise([*cuts, len(text)])]


def _parse(match: re.Match[str]) -> ParsedView | None:
    model_facing_id, first, last, doc_length, attributes, body = match.groups()
    length = int(doc_length)
    if first is not None:
        start, end = int(first), int(last)
        before, after = CUT_START if start else "", CUT_END if end < length else ""
        if not (body.startswith(before) and body.endswith(after)):
            return None
        body = body[len(before) : len(body) - len(after)]
    elif wholly_seen := _MARKER.fullmatch(body):
        start, end = int(wholly_seen[1]), int(wholly_seen[2])
    else:
        start, end = 0, length
    if not start < end <= length:
        return None

    displayed, markers = [], []
    offset = start
    parts = _MARKER.split(body)
    for i in range(0, len(parts), 3):
        if i:
            low, high = int(parts[i - 2]), int(parts[i - 1])
            if not offset == low < high:
                return None
            markers.append((low, high))
            offset = high
        if piece := unescape(parts[i]):
            if escape(piece) != parts[i]:
                return None
            displayed.append((offset, piece))
            offset += len(piece)
    if offset != end:
        return None
    return ParsedView(model_facing_id, length, attributes, displayed, markers, match.span())
