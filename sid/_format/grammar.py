"""The grammar of references. What can't be read for sure is marked as such."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

from sid._format import spellings
from sid._format.spellings import HASH, UNIT, any_word, pattern, read_ranges
from sid._spans import Span
from sid.id_stream import IdStream

# A reference is judged by no more than this much text from its start, and before it.
REACH, CONTEXT = 2_000, 100
CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">"}

# In a sentence only these make a number a reference: an order has an "ID" too.
_SURE_LABELS = ("source", "sources", "doc", "docs", "docid", "cite", "citation", "citations")
_LABELS = (*_SURE_LABELS, "document", "documents", "id", "ids", "ref", "refs", "reference")
_OTHER_WORDS = ("references", "see", "cf", "per", "src", "passage", "chunk", "result", "seen")
_WORDS = (*_LABELS, *_OTHER_WORDS, *spellings.UNITS, *spellings.OTHER_UNITS, *spellings.JOINERS)
WORD = any_word(*_WORDS)
WORD_STARTS = frozenset(word[:end] for word in _WORDS for end in range(len(word) + 1))

_AFTER_LABEL = r"""[ \t*_:=#>"'.-]{0,6}"""
_SURE_BEFORE = pattern(
    rf"(?:(?<![a-z]){any_word(*_SURE_LABELS)}(?:[ _-]?ids?)?{_AFTER_LABEL}"
    rf"|\[(?:[^\[\]\n]*(?<![a-z]){any_word(*_LABELS)}{_AFTER_LABEL})?)\Z"
)
_ENDS_A_BRACKET = pattern(r"\[[^\[\]\n]*[a-z\x80-\U0010ffff][ .,;:|#_-]{0,3}\Z|<sup>\Z")
_CLOSES = pattern(r"\](?!\()|</")
_LABEL_BEFORE = pattern(rf"(?<![a-z]){any_word(*_LABELS)}{_AFTER_LABEL}\Z")
_PART_OF_SOMETHING = pattern(r"(?:[a-z0-9$€£¥#]|\d[.,-])\Z")
_IN_A_URL = pattern(r"""://[^\s\[\]()<>"\x80-\U0010ffff]*\Z""")
_HASH_RANGE = pattern(rf"{HASH}\d+(?::|(?P<dash>-))\d")
_ANY_WORD = pattern(rf"(?<![a-z]){WORD}")
_LABEL = pattern(any_word(*_LABELS))
_EXPLICIT = pattern(rf"{HASH}|\d:\d|{UNIT}")
_NUMBERS = pattern(r"(\d+)(?: ?- ?(\d+))?")
_LIST_OF_NUMBERS = pattern(r"[\s,;:^#.&*\\]*(?:\d{1,3}(?: ?- ?\d{1,2})?(?:[\s,;&]+|\Z))+")
_LONGEST_RUN = 10
_LETTER = re.compile(r"[^\W\d_]")


class Reference(NamedTuple):
    id: str
    span: Span | None = None
    # What was written, if it can't be read. Its `id` is then "" unless that much is clear.
    unreadable: str = ""
    # If not, this is a reference only if its id is known: it may be just a number.
    sure: bool = True
    # Whether `id` is a source's number, as in `[2]`.
    numbered: bool = False

    def __str__(self) -> str:
        return self.unreadable or (
            f"{self.id}#{self.span[0]}:{self.span[1]}" if self.span else self.id
        )


class Mark(NamedTuple):
    """A stretch of text that consists of references."""

    start: int
    end: int
    references: list[Reference]


class Grammar:
    """Reads the references to one kind of id. Every text given to it has been through `fold`."""

    def __init__(self, alphabet: str, length: int) -> None:
        self.length, self.is_decimal = length, set(alphabet) == set("0123456789")
        self.character = character = f"(?-i:[{re.escape(alphabet)}])"
        self.token = pattern(f"(?<!{character}){character}+")
        self._next_range = spellings.next_range(f"{character}{{{length}}}(?!{character})")
        # A pattern that opens with a class of characters skips ahead several times faster.
        one = f"[{re.escape(alphabet)}]"
        self.mention = re.compile(f"{one}(?<!{one}{one}){one}{{{length - 1}}}(?!{one})")

    def in_a_sentence(self, text: str, token: re.Match[str], listed: bool) -> Mark | None:
        """The reference that starts with `token`. If `listed`, it follows a sure one."""
        start = token.start()
        before = text[max(start - CONTEXT, 0) : start]
        if _IN_A_URL.search(before) or not (mark := self._item(text, token, start + REACH)):
            return None
        if _HASH_RANGE.match(text, token.end(), mark.end):
            return mark
        # Such as `[Quelle 004218]`, but not the text of a link.
        ends_a_bracket = _CLOSES.match(text, mark.end) and _ENDS_A_BRACKET.search(before)
        is_expected = listed or ends_a_bracket
        if (
            not is_expected
            and _PART_OF_SOMETHING.search(before)
            and not _LABEL_BEFORE.search(before)
        ):
            return None
        sure = is_expected or "#" in text[start : mark.end] or _SURE_BEFORE.search(before)
        return mark._replace(references=[r._replace(sure=bool(sure)) for r in mark.references])

    def without_id(self, text: str, start: int, previous: str) -> Mark | None:
        """A range by itself. It belongs to the `previous` id, if it directly follows one."""
        found = _HASH_RANGE.match(text, start, start + REACH)
        looks_like_one = found and not found["dash"]
        if not (previous or looks_like_one):
            return None
        end = self._end_of_ranges(text, start - (text[start] != "#"), start + REACH)
        if previous and (spans := read_ranges(text[start:end])):
            return Mark(start, end, [Reference(previous, span) for span in spans])
        if looks_like_one and not _IN_A_URL.search(text[max(start - CONTEXT, 0) : start]):
            return Mark(start, end, [Reference("", unreadable=text[start:end])])
        return None

    def in_brackets(self, inside: str, square: bool, previous: str = "") -> tuple[list[Mark], bool]:
        """The references between two brackets, and whether there is nothing else."""
        inside = inside.replace("\r", " ").replace("\n", " ")
        if whole := self._without_ids(inside, square, previous):
            return [Mark(0, len(inside), whole)], True
        marks: list[Mark] = []
        position = 0
        while token := self.token.search(inside, position):
            is_word = _ANY_WORD.fullmatch(token[0])
            mark = None if is_word else self._item(inside, token, len(inside) + REACH)
            position = mark.end if mark else token.end()
            marks += [mark] if mark else []

        starts = [*(mark.start for mark in marks), len(inside)]
        others = [
            inside[: starts[0]],
            *(inside[m.end : s] for m, s in zip(marks, starts[1:], strict=True)),
        ]
        if not marks or any(map(str.isdigit, others[0])):
            return self._misspelt(inside, square)
        for index, (mark, after) in enumerate(zip(marks, others[1:], strict=True)):
            if _may_be_a_range(after):
                end = mark.end + len(after.rstrip(" ,;"))
                unreadable = Reference(mark.references[0].id, unreadable=inside[mark.start : end])
                marks[index] = Mark(mark.start, end, [unreadable])
        return marks, not any(map(_has_words, others))

    def _without_ids(self, inside: str, square: bool, previous: str) -> list[Reference]:
        """Such as `[#120:480]`, or the numbers of sources: `[1, 2]`."""
        bare = _ANY_WORD.sub("", inside)
        if (
            (square or _LABEL.search(inside))
            and self.length > 3
            and _LIST_OF_NUMBERS.fullmatch(bare)
        ):
            sure = square and bool(_LABEL.search(inside))
            return [
                Reference(str(number), sure=sure, numbered=True)
                for first, last in _NUMBERS.findall(bare)
                for number in _from_to(int(first), int(last or first))
            ]
        if spans := read_ranges(inside):
            if previous and (square or _EXPLICIT.search(inside)):
                return [Reference(previous, span) for span in spans]
            if square and inside.lstrip().startswith("#"):
                return [Reference("", unreadable=inside.strip())]
        return []

    def _misspelt(self, inside: str, square: bool) -> tuple[list[Mark], bool]:
        """An id with a digit too few or too many, or a marker that was copied out."""
        lengths = [len(token) for token in self.token.findall(inside)]
        near = square and self.is_decimal and all(abs(n - self.length) <= 1 for n in lengths)
        labelled = _LABEL.search(inside) and (square or max(lengths, default=0) > 3)
        if lengths and not _has_words(inside) and (near or labelled or _HASH_RANGE.search(inside)):
            return [Mark(0, len(inside), [Reference("", unreadable=inside.strip())])], True
        return [], False

    def _item(self, text: str, token: re.Match[str], limit: int) -> Mark | None:
        """An id and all its ranges."""
        start, id_ = token.start(), token[0]
        if len(id_) != self.length:
            ranged = _HASH_RANGE.match(text, token.end(), limit)
            if not ranged or (ranged["dash"] and len(id_) < 4):
                return None
            id_ = ""
        end = self._end_of_ranges(text, token.end(), limit)
        if end == token.end():
            return Mark(start, end, [Reference(id_)])
        if id_ and end < limit - CONTEXT and (spans := read_ranges(text[token.end() : end])):
            return Mark(start, end, [Reference(id_, span) for span in spans])
        return Mark(start, end, [Reference(id_, unreadable=text[start:end])])

    def _end_of_ranges(self, text: str, position: int, limit: int) -> int:
        closer = ""
        while found := self._next_range.match(text, position, limit):
            position = found.end()
            closer = "]" if "[" in found[0] else ")" if "(" in found[0] else closer
            if closer and text.startswith(closer, position, limit):
                position, closer = position + 1, ""
        return position


def _from_to(first: int, last: int) -> Iterable[int]:
    return range(first, last + 1) if 0 <= last - first < _LONGEST_RUN else (first, last)


def _has_words(text: str) -> bool:
    return bool(_LETTER.search(_ANY_WORD.sub("", text)))


def _may_be_a_range(leftover: str) -> bool:
    """A title after a reference may have a number in it, as in `[004218, Annual report 2024]`."""
    numbers = len(re.findall(r"\d+", leftover))
    return numbers > _has_words(leftover) or "#" in leftover.rstrip("#")


_grammar = functools.lru_cache(maxsize=16)(Grammar)


def grammar_of(id_stream: IdStream) -> Grammar:
    return _grammar(id_stream.alphabet, id_stream.length)
