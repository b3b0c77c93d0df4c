"""Footnotes for an answer that arrives token by token."""

import inspect
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Iterator,
    Sequence,
)
from typing import Any

from sid._checks import check_text
from sid._citations import markup
from sid._citations.model import Citation
from sid._citations.notes import Footnotes, Invalid, Numbering
from sid._citations.scanning import Scanner
from sid._format.grammar import Mark, Reference
from sid.id_stream import IdStream

Citations = Sequence[Citation[Any]]


class FootnoteStream:
    """The Markdown of `footnotes`, piece by piece. Only an open reference is held back.

    Iterate over it once, with `for` or with `async for`. `footnotes` then has the whole answer.

    Args:
        tokens: The answer's strings, from an iterator or an async iterator.
        cite: From a text to its citations. It is called once for each distinct reference.
            Under `async for` it may be async.
        invalid: Whether to mark an invalid reference as unverified, or to drop it.
        max_quote: The most characters of a source to quote. By default a quote is whole.
        id_stream: Says what an id looks like, if it is not six digits.
    """

    def __init__(
        self,
        tokens: Iterable[str] | AsyncIterable[str],
        cite: Callable[[str], Citations | Awaitable[Citations]],
        *,
        invalid: Invalid = "mark",
        max_quote: int | None = None,
        id_stream: IdStream | None = None,
    ) -> None:
        self._tokens, self._cite = tokens, cite
        self._scanner = Scanner(id_stream or IdStream())
        self._numbering = Numbering(invalid, max_quote)
        self._markdown = markup.MarkdownAnswer()
        self._checked: dict[str, Citations] = {}
        # The text that has not been passed on, and its offset in the answer.
        self._held, self._offset = "", 0
        self.footnotes: Footnotes | None = None

    def __iter__(self) -> Iterator[str]:
        if not isinstance(self._tokens, Iterable):
            raise TypeError("these tokens need `async for`")
        for token in self._tokens:
            yield from self._step(check_text(token, "a token"))
        yield from self._step(None)

    async def __aiter__(self) -> AsyncIterator[str]:
        if not isinstance(self._tokens, AsyncIterable):
            raise TypeError("these tokens need `for`, without `async`")
        async for token in self._tokens:
            if piece := await self._astep(check_text(token, "a token")):
                yield piece
        if piece := await self._astep(None):
            yield piece

    def _step(self, token: str | None) -> Iterator[str]:
        marks = self._scan(token)
        for question in self._unchecked(marks):
            citations = self._cite(question)
            if not isinstance(citations, Sequence):
                raise TypeError(
                    "cite must return a list of citations; an async one needs `async for`"
                )
            self._checked[question] = citations
        if piece := self._write(marks, token is None):
            yield piece

    async def _astep(self, token: str | None) -> str:
        marks = self._scan(token)
        for question in self._unchecked(marks):
            found = self._cite(question)
            self._checked[question] = await found if inspect.isawaitable(found) else found
        return self._write(marks, token is None)

    def _scan(self, token: str | None) -> list[Mark]:
        if self.footnotes is not None:
            raise ValueError("this stream has been read; its footnotes are in `footnotes`")
        self._held += token or ""
        return self._scanner.feed(token or "", is_last=token is None)

    def _unchecked(self, marks: Iterable[Mark]) -> list[str]:
        questions = (_question(r) for mark in marks for r in mark.references if r.id)
        return [question for question in dict.fromkeys(questions) if question not in self._checked]

    def _write(self, marks: Iterable[Mark], is_last: bool) -> str:
        numbering, position = self._numbering, 0
        first = len(numbering.parts)
        for mark in marks:
            if citations := [c for r in mark.references if (c := self._citation(r))]:
                numbering.add_text(self._held[position : mark.start - self._offset])
                numbering.add_references(citations)
                position = mark.end - self._offset
        settled = self._scanner.settled - self._offset
        numbering.add_text(self._held[position:settled])
        self._held, self._offset = self._held[settled:], self._scanner.settled
        notes = ""
        if is_last:
            self.footnotes = numbering.finish()
            notes = markup.markdown_notes(self.footnotes.notes)
        return self._markdown.write(numbering.parts[first:]) + notes

    def _citation(self, reference: Reference) -> Citation[Any] | None:
        found = next(iter(self._checked.get(_question(reference), ())), None)
        is_known = found is not None and (found.status != "unknown" or reference.numbered)
        if not (reference.sure or is_known):
            return None
        if found is None or reference.unreadable:
            return Citation(str(reference), reference.id, "unreadable")
        return found


def _question(reference: Reference) -> str:
    """The reference in a spelling that needs no context. Of an unreadable one, only its id."""
    return f"[{reference.id if reference.unreadable else reference}]"
