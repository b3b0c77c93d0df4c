"""Tells the code in Markdown from its text."""

import re

# Enough of a line to tell what it is. If this reaches the end of the text, more is needed.
LINE_HEAD = re.compile(
    r"(?P<indent>[ \t]*)(?P<quote>(?:>[ \t]*)*)(?P<bullet>(?:[-*+•]|\d{1,3}[.)])[ \t]+)?"
    r"(?:(?P<fence>`{3,}|~{3,})(?P<info>[^`\n]*`?)|(?P<pre><pre[ >])"
    r"|(?:[-*+•]|\d{1,3}[.)]?|`{1,2}|~{1,2}|<(?:p(?:re?)?)?)\Z)?\r?"
)
_TICKS = re.compile("`+")
_CODE_TAG = re.compile(r"<code[ >]|<(?:c(?:o(?:de?)?)?)?\Z")


def inline_code(text: str, start: int, limit: int) -> tuple[int | None, int]:
    """Where to read on from if code opens at `start`, and the last offset that bears on that.

    Code that isn't closed on its line is text, so a stray backtick hides nothing.
    """
    if opening := _TICKS.match(text, start, limit):
        closing = re.compile(f"\n|(?<!`)`{{{len(opening[0])}}}(?!`)")
    elif opening := _CODE_TAG.match(text, start):
        closing = re.compile("\n|</code>")
    else:
        return None, start
    found = closing.search(text, opening.end(), limit)
    if found and found[0] != "\n":
        return found.end(), found.end()
    return opening.end() if text[start] == "`" else None, found.start() if found else limit


class CodeBlocks:
    """Follows the blocks of code, line by line."""

    def __init__(self) -> None:
        self.in_pre = False
        self._fence = ""
        self._quoted = False
        self._indented = False
        self._in_list = False
        self._after_blank = False
        self._started = False

    @property
    def in_code(self) -> bool:
        return bool(self._fence) or self._indented

    def start_line(self, head: re.Match[str]) -> int:
        """Takes the `LINE_HEAD` of the next line, and returns where to read on from."""
        fence, info = head["fence"] or "", head["info"] or ""
        if self._fence and (head["quote"] or not self._quoted):
            if fence.startswith(self._fence) and not info[:1].isalnum():
                self._fence = ""
                return head.end("fence")
            return head.start()

        self._fence, self._indented = "", self._indented and not fence
        if head.string.startswith("\n", head.end()) and not head[0].strip():
            self._after_blank = self._started
            return head.start()
        indent = len(head["indent"].expandtabs(4))
        may_be_code = self._indented or (self._after_blank and not head["bullet"])
        self._indented = indent >= 4 and may_be_code and not (self._in_list or fence)
        if not self._indented:
            self._in_list = bool(head["bullet"]) or (
                self._in_list and (indent > 0 or not self._after_blank)
            )
            self.in_pre = bool(head["pre"])
        if fence and not info.endswith("`"):
            self._fence, self._quoted = fence, bool(head["quote"])
        self._started, self._after_blank = True, False
        return head.start()
