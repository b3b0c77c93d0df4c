"""Footnotes as Markdown and as HTML. Whatever comes from a source stays text."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from html import escape

from sid._citations.model import Marker, Note

_UNVERIFIED = "[unverified]"
_UNTITLED = "Untitled source"
_QUOTE_STYLE = "margin: 0.3em 0 0.8em; padding-left: 0.8em; border-left: 3px solid #8886"
# Markup, what opens a list, and what renderers make a link or a formula of.
_MEANS_SOMETHING = re.compile(
    r"[\\`*_\[\]#|~$@{}]|(?<=\])\(|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.IGNORECASE
)


def _as_markdown_text(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        # Only a number that opens the text could open a list.
        follows_number = found[0] in ".)" and text[found.start() - 1].isdigit()
        is_harmless = follows_number and not (
            found.start() < 10 and text[: found.start()].isdigit()
        )
        return found[0] if is_harmless else "\\" + found[0]

    return escape(_MEANS_SOMETHING.sub(escaped, text), quote=False)


class MarkdownAnswer:
    """Writes the parts of one answer, in as many calls as they come in."""

    def __init__(self) -> None:
        self._line_has_words = False
        self._marker_opens_line = False

    def write(self, parts: Iterable[str | Marker]) -> str:
        return "".join(map(self._part, parts))

    def _part(self, part: str | Marker) -> str:
        if isinstance(part, Marker):
            self._marker_opens_line = not self._line_has_words
            return "".join(f"[{n}]" for n in part.numbers) + _UNVERIFIED * part.unverified
        # A line that opens with `[1]:` would vanish, and turn each `[1]` into a link.
        defines_a_link = self._marker_opens_line and part.startswith(":")
        _, new_line, last = part.rpartition("\n")
        has_words = any(map(str.isalpha, last))
        self._line_has_words = has_words or (self._line_has_words and not new_line)
        self._marker_opens_line = False
        return "\\" * defines_a_link + part


def markdown_notes(notes: Sequence[Note]) -> str:
    # The rule keeps the notes from running on from a list that ends the answer.
    return "\n\n".join(["", "---", *map(_markdown_note, notes)]) if notes else ""


def _markdown_note(note: Note) -> str:
    number, title = f"{note.number}. ", _as_markdown_text(_title(note))
    source = f"[{title}]({note.url})" if note.url else title
    page = f", page {_as_markdown_text(note.page)}" if note.page else ""
    return f"{number}{source}{page}\n{' ' * len(number)}> {_as_markdown_text(note.quote)}"


def _title(note: Note) -> str:
    return note.title or note.url or _UNTITLED


def html(parts: Sequence[str | Marker], notes: Sequence[Note]) -> str:
    # A page may hold many answers, each with its own first note.
    anchor = "sid-" + hashlib.blake2b(ascii((parts, notes)).encode(), digest_size=4).hexdigest()
    answer = "".join(
        escape(part) if isinstance(part, str) else _html_marker(part, anchor) for part in parts
    )
    items = "".join(_html_note(note, anchor) for note in notes)
    listed = f'<ol class="sid-notes">\n{items}</ol>\n' if notes else ""
    return (
        '<div class="sid-footnotes">\n'
        f'<p class="sid-answer" dir="auto" style="white-space: pre-wrap">{answer}</p>\n'
        f"{listed}</div>"
    )


def _html_marker(marker: Marker, anchor: str) -> str:
    links = "".join(f'<a href="#{anchor}-{n}">[{n}]</a>' for n in marker.numbers)
    warning = f'<mark class="sid-unverified">{_UNVERIFIED}</mark>' * marker.unverified
    return f'<sup style="line-height: 0">{links}{warning}</sup>'


def _html_note(note: Note, anchor: str) -> str:
    source = f"<cite>{escape(_title(note))}</cite>"
    if note.url:
        source = f'<a href="{escape(note.url)}" rel="noopener noreferrer">{source}</a>'
    page = f", page {escape(note.page)}" if note.page else ""
    quote = f'<blockquote dir="auto" style="{_QUOTE_STYLE}">{escape(note.quote)}</blockquote>'
    return f'<li id="{anchor}-{note.number}">{source}{page}{quote}</li>\n'
