"""An answer with numbered footnotes, as data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from sid._checks import brief_repr, check_size, check_text
from sid._citations import markup
from sid._citations.model import Citation, Marker, Note
from sid._citations.origins import one_line
from sid._spans import Span

Invalid = Literal["mark", "drop"]


@dataclass(frozen=True)
class Footnotes:
    """An answer for a person to read. `str()` gives its Markdown."""

    # The answer's own text, with a marker wherever it had references.
    parts: tuple[str | Marker, ...]
    notes: tuple[Note, ...]

    @property
    def markdown(self) -> str:
        return markup.MarkdownAnswer().write(self.parts) + markup.markdown_notes(self.notes)

    @property
    def html(self) -> str:
        """A fragment in which the answer, like its sources, is plain text."""
        return markup.html(self.parts, self.notes)

    def __str__(self) -> str:
        return self.markdown

    def _repr_html_(self) -> str:
        return self.html


class Numbering:
    """Builds footnotes from an answer's text and references, in the order in which they come."""

    def __init__(self, invalid: Invalid, max_quote: int | None) -> None:
        if invalid not in ("mark", "drop"):
            raise ValueError(f"invalid must be 'mark' or 'drop', got {brief_repr(invalid)}")
        self._drops = invalid == "drop"
        self._max_quote = None if max_quote is None else check_size("max_quote", max_quote)
        self._notes: dict[str, Note] = {}
        # The spaces before a reference that is dropped go with it.
        self._spaces: list[str] = []
        self.parts: list[str | Marker] = []

    def add_text(self, text: str) -> None:
        kept = text.rstrip(" ") if self._drops else text
        if kept:
            self._add(kept)
        self._spaces.append(text[len(kept) :])

    def add_references(self, citations: Sequence[Citation[Any]]) -> None:
        numbers = {self.note(citation).number for citation in citations if citation.valid}
        unverified = not self._drops and not all(citation.valid for citation in citations)
        if numbers or unverified:
            self._add(Marker(tuple(sorted(numbers)), unverified))
        self._spaces.clear()

    def note(self, citation: Citation[Any]) -> Note:
        if citation.reference not in self._notes:
            quote = one_line(citation.quote or "")
            if self._max_quote and len(quote) > self._max_quote:
                quote = quote[: self._max_quote - 1].rstrip() + "…"
            self._notes[citation.reference] = Note(
                len(self._notes) + 1, citation.title, citation.url, citation.page, quote, citation
            )
        return self._notes[citation.reference]

    def _add(self, part: str | Marker) -> None:
        self.parts += filter(None, ["".join(self._spaces), part])
        self._spaces.clear()

    def finish(self) -> Footnotes:
        self._add("")
        parts: list[str | Marker] = []
        for is_text, run in groupby(self.parts, key=lambda part: isinstance(part, str)):
            alike = list(run)
            parts += ["".join(map(str, alike))] if is_text else alike
        return Footnotes(tuple(parts), tuple(self._notes.values()))


def footnotes(
    answer: str,
    citations: Iterable[Citation[Any]],
    *,
    invalid: Invalid = "mark",
    max_quote: int | None = None,
) -> Footnotes:
    """The answer with a number for each valid reference, and a list of their sources.

    Args:
        answer: The text that was checked, or one of the texts of a structured answer.
        citations: The answer's citations.
        invalid: Whether to mark an invalid reference as unverified, or to drop it.
        max_quote: The most characters of a source to quote. By default a quote is whole.
    """
    check_text(answer, "the answer")
    numbering, citations = Numbering(invalid, max_quote), list(citations)
    position = 0
    for (start, end), own in sorted(by_place(answer, citations).items()):
        if start >= position:
            numbering.add_text(answer[position:start])
            numbering.add_references(own)
            position = end
    numbering.add_text(answer[position:])
    # A structured answer may list its sources apart from its text.
    for citation in citations:
        if citation.valid:
            numbering.note(citation)
    return numbering.finish()


def by_place(answer: str, citations: Iterable[Citation[Any]]) -> dict[Span, list[Citation[Any]]]:
    """The citations at each place of this text. Those of a structured answer may be elsewhere."""
    places: dict[Span, list[Citation[Any]]] = {}
    for citation in citations:
        for start, end, text, path in citation.places:
            if text and answer[start:end] == text:
                places.setdefault((start, end), []).append(citation)
            elif not path:
                raise ValueError(
                    f"the citations are of another text: this one has no {brief_repr(text)} "
                    f"at offset {start}"
                )
    return places
