"""The characters that a prompt has displayed so far, by document and offset."""

import sys
from bisect import bisect_left, insort

from sid._format.parsing import ParsedView
from sid._spans import Span, gaps, merged

# Pieces are filed by page, so that no list grows long, whatever order they come in.
_PAGE_CHARS = 4096

_Piece = tuple[int, str]
_PageKey = tuple[int, str, int, int]
Addition = tuple[_PageKey, _Piece]


class Displayed:
    def __init__(self) -> None:
        self._pages: dict[_PageKey, list[_Piece]] = {}

    def add(self, view: ParsedView, epoch: int) -> tuple[list[Span], list[Addition]]:
        """Record a view. Return what it repeats of its epoch, and what it adds.

        A view that contradicts an earlier one is ignored.
        """
        repeats: list[Span] = []
        additions: list[Addition] = []
        for first, text in view.displayed:
            last = first + len(text)
            for number in range(first // _PAGE_CHARS, (last - 1) // _PAGE_CHARS + 1):
                key = (epoch, view.id, view.doc_length, number)
                start, end = max(first, number * _PAGE_CHARS), min(last, (number + 1) * _PAGE_CHARS)
                known = []
                for at, piece in _near(self._pages.get(key, []), start, end):
                    low, high = max(at, start), min(at + len(piece), end)
                    if low < high:
                        if not text.startswith(piece[low - at : high - at], low - first):
                            return [], []
                        known.append((low, high))
                repeats += known
                for low, high in gaps(known, start, end):
                    additions.append((key, (low, text[low - first : high - first])))
        for key, new_piece in additions:
            insort(self._pages.setdefault(key, []), new_piece)
        return merged(repeats), additions

    def table_bytes(self) -> int:
        return sys.getsizeof(self._pages)

    def remove(self, additions: list[Addition]) -> None:
        for key, piece in additions:
            page = self._pages[key]
            del page[bisect_left(page, piece)]
            if not page:
                del self._pages[key]


def _near(page: list[_Piece], start: int, end: int) -> list[_Piece]:
    return page[max(bisect_left(page, (start,)) - 1, 0) : bisect_left(page, (end,))]
