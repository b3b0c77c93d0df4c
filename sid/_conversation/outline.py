"""A long document's table of contents, with the ranges to read."""

import itertools

from sid._format.rendering import escape, ranged_id
from sid._selection import Section, outline

# A shorter document takes one read.
LONG_DOCUMENT_CHARS = 10_000
_MAX_TITLE_CHARS = 70
_MAX_ENTRIES = 40
_FEWEST_ENTRIES = 6


def render_outline(model_facing_id: str, text: str, among: int = 1) -> str:
    """It is shorter if it stands `among` several outlines."""
    most_entries = max(_MAX_ENTRIES // among, _FEWEST_ENTRIES)
    sections = _top(outline(text), most_entries)
    if len(sections) < 2:
        sections = _even_parts(text, most_entries)
    levels = sorted({section.level for section in sections})
    lines = (
        f"{'  ' * levels.index(level)}{ranged_id(model_facing_id, start, end)} {_brief(title)}"
        for level, title, start, end in sections
    )
    return "\n".join([f"Outline of {model_facing_id}. Read a range, or give a query:", *lines])


def _top(sections: list[Section], most: int) -> list[Section]:
    """The highest levels, and of the first level that does not fit, the longest sections."""
    ranked = sorted(sections, key=lambda section: (section.level, section.start - section.end))
    return sorted(ranked[:most], key=lambda section: section.start)


def _even_parts(text: str, most: int) -> list[Section]:
    """For a text without headings: parts that start on a line, named by their first words."""
    size = max(LONG_DOCUMENT_CHARS, len(text) // most + 1)
    starts = [0]
    for at in range(size, len(text), size):
        starts.append(text.rfind("\n", at - size // 4, at) + 1 or at)
    return [
        Section(1, text[start : start + 2 * _MAX_TITLE_CHARS], start, end)
        for start, end in itertools.pairwise([*starts, len(text)])
    ]


def _brief(title: str) -> str:
    title = " ".join(title.split())
    return escape(title if len(title) <= _MAX_TITLE_CHARS else f"{title[:_MAX_TITLE_CHARS]}…")
