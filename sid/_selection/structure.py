"""What a long text is made of, and whether a query can choose within it."""

from typing import NamedTuple

from sid import _engine
from sid._checks import check_text
from sid._selection.selectors import checked_texts


class Section(NamedTuple):
    """A heading and what is under it, subsections included, in code points."""

    level: int
    title: str
    start: int
    end: int


def outline(text: str) -> list[Section]:
    """The sections of a text in reading order, under the headings that `Passages` recognises.

    Args:
        text: The whole text. What comes before its first heading is in no section.
    """
    return [Section(*section) for section in _engine.outline(check_text(text))]


def points_somewhere(query: str, text: str, language: str | None = None) -> bool:
    """Whether a query is of any use for choosing within a text.

    It is of none if it asks for a summary, or if its words are nowhere or nearly everywhere.

    Args:
        query: What was asked.
        text: The whole text.
        language: The text's language, which by default is detected.
    """
    checked_texts(query, [text], language)
    return _engine.points_somewhere(query, text, language)
