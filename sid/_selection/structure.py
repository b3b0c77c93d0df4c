"""What a long text is made of, and whether a query can choose within it."""

import re
from typing import NamedTuple


class Section(NamedTuple):
    """A heading and what is under it, subsections included, in code points."""

    level: int
    title: str
    start: int
    end: int


def outline(text: str) -> list[Section]:
    found = [(len(m[1]), m[2], m.start()) for m in re.finditer(r"(?m)^(#{1,6}) +(.*\S)", text)]
    return [
        Section(level, title, start, next((s for n, _, s in found[i:] if n <= level), len(text)))
        for i, (level, title, start) in enumerate(found, 1)
    ]


def points_somewhere(query: str, text: str, language: str | None = None) -> bool:
    lowercase = text.lower()
    return any(word in lowercase for word in re.findall(r"\w{4,}", query.lower()))
