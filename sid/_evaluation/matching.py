"""Finds an answer's text in a hit, whatever its white space, case or style of quotes."""

import functools
import itertools
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from sid._spans import Span

_PLAIN_SIGNS = str.maketrans("‘’“”‐–—−", "''\"\"----")
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)(?=[.,]?\d)|(?<=\d[.,])(?=\d)")


@functools.lru_cache(maxsize=2**14)
def _folded_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    visible = (part for part in parts if not part.isspace() and unicodedata.category(part) != "Cf")
    return "".join(visible).translate(_PLAIN_SIGNS)


def folded(text: str) -> str:
    return "".join(map(_folded_character, text))


class Searchable:
    """A hit's text, folded once for all the answers that are sought in it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._folded = folded(text)

    @functools.cached_property
    def _offsets(self) -> list[int]:
        """Where each character, and then the text's end, stands in the folded text."""
        return list(itertools.accumulate(map(len, map(_folded_character, self._text)), initial=0))

    def find(self, answer: str) -> Iterator[Span]:
        """The ranges that hold the answer as whole words: "ten" is not in "often"."""
        wanted, at = folded(answer), -1
        while (at := self._folded.find(wanted, at + 1)) >= 0:
            offsets, past = self._offsets, at + len(wanted)
            start, end = bisect_right(offsets, at) - 1, bisect_left(offsets, past)
            is_whole_characters = (offsets[start], offsets[end]) == (at, past)
            if is_whole_characters and self._is_edge(start) and self._is_edge(end):
                yield start, end

    def _is_edge(self, at: int) -> bool:
        if at in (0, len(self._text)):
            return True
        before, after = self._text[at - 1], self._text[at]
        if _INSIDE_A_NUMBER.match(self._text, at) or _is_accent(after):
            return False
        return not ((_has_case(before) or _is_accent(before)) and _has_case(after))


def _has_case(character: str) -> bool:
    """Scripts without case often have no spaces, or join particles to their words."""
    return character.lower() != character.upper()


def _is_accent(character: str) -> bool:
    return "\u0300" <= character <= "\u036f"
