"""Finds the references in an answer, outside code, as the answer arrives.

Nothing is decided until all the text that bears on it is there, so any split of an answer gives
the same result. No decision looks further than `REACH`, so the time is linear.
"""

import functools
import re

from sid._citations.code import LINE_HEAD, CodeBlocks, inline_code
from sid._format.grammar import (
    CLOSERS,
    CONTEXT,
    REACH,
    WORD,
    WORD_STARTS,
    Grammar,
    Mark,
    grammar_of,
)
from sid._format.spellings import UNIT, fold, pattern
from sid.id_stream import IdStream

_END_OF_PRE = "</pre>"
_LEAD = pattern(rf"""(?:[ \t\\^*_"'`:=#.@-]|{WORD}){{0,24}}""")
_LETTERS = pattern(r"[a-z]*")
# All that a reference in a sentence could go on to take in, and the word that ends it.
_SENTENCE = pattern(rf"(?:[!-~]|[ \t](?![a-z])|[ \t](?={WORD}))*(?:[ \t][a-z]*)?")
_BETWEEN_LISTED = pattern(r"[ \t]*(?:[,;/&]|,? and|,? or)[ \t]*")
_BEFORE_A_BRACKET = pattern(r"[ \t,;]*")
_BEFORE_A_NUMBER = pattern(rf":|[ ,]*{UNIT}[ :]+")
# Such as `sleep(100000)`, or a colour: `(#336699)`.
_JUST_A_NUMBER = pattern(r"\w\(\d+\)|[\s\S]\(#\d+\)")
_UNFINISHED = pattern(r"[\r\n \t]*\Z")


class _Undecided(Exception):
    """What comes next in the answer will tell."""


@functools.lru_cache(maxsize=16)
def _trigger(grammar: Grammar) -> re.Pattern[str]:
    return pattern(rf"[\n`#\\\[({{<]|(?<!{grammar.character}){grammar.character}")


@functools.cache
def _inside(opener: str, any_words: bool) -> re.Pattern[str]:
    """What may stand between a pair of brackets, with one more pair within."""
    pair = re.escape(opener + CLOSERS[opener])
    no_prose = rf"(?:[^{pair}a-z\r\n\x80-\U0010ffff]|{WORD}|(?<=[#\d])[a-z])"
    one = rf"[^{pair}\r\n]" if any_words else no_prose
    inner = rf"{re.escape(opener)}{one}*(?:{re.escape(CLOSERS[opener])}|[a-z]*\Z)"
    return pattern(rf"(?:{one}|{inner}|\r?\n(?=[ \t]*[#\d]))*")


class Scanner:
    def __init__(self, id_stream: IdStream) -> None:
        self._grammar = grammar_of(id_stream)
        self._blocks = CodeBlocks()
        # The end of the answer so far. Its first line follows a line break, like any other.
        self._text = self._folded = "\n"
        self._offset = -1
        self._position = 0
        self._is_whole = False
        self._found: list[Mark] = []
        self._last: Mark | None = None
        # No reference that is yet to be found starts before this offset of the answer.
        self.settled = 0

    def feed(self, text: str, is_last: bool = False) -> list[Mark]:
        """Takes the next part of the answer, and gives the references that are now complete."""
        done = max(self._position - CONTEXT, 0)
        self._text = self._text[done:] + text
        self._folded = self._folded[done:] + fold(text)
        self._offset += done
        self._position -= done
        self._is_whole, self._found = is_last, []
        try:
            while self._position < len(self._text):
                self._position = self._step()
        except _Undecided:
            pass
        self.settled = max(self.settled, self._offset + self._first_in_doubt())
        return self._found

    def _first_in_doubt(self) -> int:
        if not self._blocks.in_pre:
            for found in _trigger(self._grammar).finditer(self._folded, self._position):
                if found[0] not in "\n`":
                    return found.start()
        return len(self._text)

    def _need(self, end: int) -> None:
        """Waits if a decision rests on the character at `end`, and that has not come."""
        if not self._is_whole and len(self._text) <= min(end, self._position + REACH):
            raise _Undecided

    def _match(self, regex: re.Pattern[str], start: int) -> re.Match[str]:
        """For a pattern that matches anywhere, if only the empty string."""
        found = regex.match(self._folded, start, self._position + REACH)
        assert found
        self._need(found.end())
        return found

    def _step(self) -> int:
        """Reads past one thing, and returns where it ends."""
        text, start = self._text, self._position
        if self._blocks.in_pre:
            return self._past_pre()
        if self._blocks.in_code and text[start] != "\n":
            return end if (end := text.find("\n", start)) >= 0 else len(text)
        found = _trigger(self._grammar).search(self._folded, start)
        if not found:
            return len(text)
        self._position = start = found.start()
        if found[0] == "\n":
            head = LINE_HEAD.match(text, start + 1, start + REACH)
            assert head
            self._need(head.end())
            return self._blocks.start_line(head)
        if text[start] in "`<" and (past_code := self._past_inline_code()):
            return past_code
        if found[0] == "\\":
            self._need(start + 1)
            if self._folded.startswith(("`", "\\"), start + 1):
                return start + 2
            return self._brackets(start + 1) or start + 1
        if found[0] in CLOSERS:
            return self._brackets(start) or start + 1
        return start + 1 if found[0] == "`" else self._unbracketed()

    def _past_pre(self) -> int:
        end = self._text.find(_END_OF_PRE, self._position)
        if end < 0:
            self._position = max(self._position, len(self._text) - len(_END_OF_PRE))
            raise _Undecided
        self._blocks.in_pre = False
        return end

    def _past_inline_code(self) -> int | None:
        end, decided_at = inline_code(self._text, self._position, self._position + REACH)
        self._need(decided_at)
        return end

    def _brackets(self, opened: int) -> int | None:
        text, opener = self._folded, self._folded[opened : opened + 1]
        if opener not in CLOSERS:
            return None
        closer, square = CLOSERS[opener], opener == "["
        self._need(opened + 1)
        depth = 2 if text.startswith(opener, opened + 1) else 1
        first = self._end_of_words(self._match(_LEAD, opened + depth).end())
        token = self._grammar.token.match(text, first, self._position + REACH)
        if not token and not text[first : first + 1].isdigit():
            return None
        if token:
            self._need(token.end())
        is_id = token is not None and len(token[0]) == self._grammar.length
        end = self._match(_inside(opener, square and is_id), opened + depth).end()
        if not text.startswith(closer, end):
            self._match(_LETTERS, end)
            if _UNFINISHED.match(text, end, self._position + REACH):
                self._need(len(text))
            return None
        self._need(end + depth - 1)
        if not text.startswith(closer * depth, end):
            return None

        inside = text[opened + depth : end]
        marks, is_all = self._grammar.in_brackets(
            inside, square, self._id_before(_BEFORE_A_BRACKET)
        )
        if not marks or ("`" in inside and not (square and is_all)):
            return None
        if is_all:
            references = [reference for mark in marks for reference in mark.references]
            if _JUST_A_NUMBER.match(text, self._position - 1, end + depth):
                references = [reference._replace(sure=False) for reference in references]
            return self._keep(Mark(self._position, end + depth, references))
        for start, stop, references in marks:
            self._keep(Mark(opened + depth + start, opened + depth + stop, references))
        return end + depth

    def _end_of_words(self, end: int) -> int:
        """Waits if the text ends in what may become a word of a reference."""
        letters = _LETTERS.match(self._folded, end, end + CONTEXT)
        if letters and letters[0].lower() in WORD_STARTS:
            self._need(letters.end())
        return end

    def _unbracketed(self) -> int:
        text, start = self._folded, self._position
        token = self._grammar.token.match(text, start, start + REACH)
        end = token.end() if token else start + 1
        self._need(end)
        previous = self._id_before(_BEFORE_A_NUMBER if token else _BEFORE_A_BRACKET)
        if token:
            is_likely = len(token[0]) == self._grammar.length or text.startswith(("#", "\\"), end)
        else:
            is_likely = text[end : end + 1].isdigit()
        if not (is_likely or previous):
            return end
        if not self._is_whole:
            self._match(_SENTENCE, start)
        mark = self._grammar.without_id(text, start, previous) if previous or not token else None
        if token and is_likely and not mark:
            listed = self._id_before(_BETWEEN_LISTED, only_sure=True)
            mark = self._grammar.in_a_sentence(text, token, bool(listed))
        return self._keep(mark) if mark else end

    def _id_before(self, gap: re.Pattern[str], only_sure: bool = False) -> str:
        """The id of the last reference, if only `gap` stands between that and here."""
        if not self._last:
            return ""
        end, last = self._last.end - self._offset, self._last.references[-1]
        is_near = self._position - end < 20 and gap.fullmatch(self._folded, end, self._position)
        return last.id if is_near and not last.numbered and (last.sure or not only_sure) else ""

    def _keep(self, mark: Mark) -> int:
        self._last = Mark(mark.start + self._offset, mark.end + self._offset, mark.references)
        self._found.append(self._last)
        return mark.end


def find_references(text: str, id_stream: IdStream) -> list[Mark]:
    return Scanner(id_stream).feed(text, is_last=True)
