"""Where a question's evidence lies in its hits, and how much of it a setting displays."""

import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sid._evaluation.matching import Searchable
from sid._format.ranges import resolve_range
from sid._spans import Span, within

# A text to look for, or a hit's rank and a range of that hit.
Answer = str | tuple[int, int, int]
# For each hit, the sorted ranges of it that are displayed.
Shown = Sequence[Sequence[Span]]

_WORD = re.compile(r"\S+")


class _Place(NamedTuple):
    rank: int
    # The characters that count. For an answer given as text, white space does not.
    parts: list[Span]

    def share_in(self, shown: Shown) -> float:
        displayed = (span for part in self.parts for span in within(shown[self.rank], *part))
        return sum(b - a for a, b in displayed) / sum(b - a for a, b in self.parts)


class Evidence:
    """The pieces that a question needs, each with every place where its hits have it."""

    def __init__(self, pieces: Sequence[Sequence[Answer]], texts: Sequence[str]) -> None:
        self._texts = texts
        self._searchable: list[Searchable] = []
        places = [[place for answer in piece for place in self._places(answer)] for piece in pieces]
        self._found = [own for own in places if own]
        self.is_retrieved = bool(self._found)
        self.not_retrieved = [
            list(map(str, piece)) for piece, own in zip(pieces, places, strict=True) if not own
        ]

    def _places(self, answer: Answer) -> Iterator[_Place]:
        if isinstance(answer, str):
            self._searchable = self._searchable or list(map(Searchable, self._texts))
            for rank, searchable in enumerate(self._searchable):
                for span in searchable.find(answer):
                    yield _Place(rank, [w.span() for w in _WORD.finditer(self._texts[rank], *span)])
            return
        rank, start, end = answer
        if not 0 <= rank < len(self._texts):
            raise ValueError(
                f"the answer {answer} names a hit that is not among {len(self._texts)}"
            )
        length = len(self._texts[rank])
        yield _Place(rank, [resolve_range((start, end), length, "strict", f"hit {rank}")])

    def judge(self, shown: Shown, partial_credit: bool) -> tuple[float | None, list[str]]:
        """The score, or `None` if no piece was retrieved, and each cut piece's text."""
        if not self.is_retrieved:
            return None, []
        shares = [max(place.share_in(shown) for place in piece) for piece in self._found]
        lost = [piece[0] for piece, share in zip(self._found, shares, strict=True) if share < 1]
        texts = [self._texts[rank][parts[0][0] : parts[-1][1]] for rank, parts in lost]
        return statistics.fmean(shares) if partial_credit else float(not lost), texts
