"""Masks, within one prompt, the text that the prompt has already displayed."""

from bisect import bisect_left, insort
from collections.abc import Iterable

from sid._checks import brief_repr, check_count, check_list
from sid._format import rendering
from sid._format.parsing import ParsedView, parse_views
from sid._spans import Span, gaps, merged, split_by_seen
from sid.document_cache import MIN_SEEN_OVERLAP_DEFAULT

# Pieces are filed by page, so that no list grows long, whatever order they come in.
_PAGE_CHARS = 4096

_Piece = tuple[int, str]


def mask_repeats(
    texts: Iterable[str],
    *,
    verbatim: Iterable[int] = (),
    min_seen_overlap: int = MIN_SEEN_OVERLAP_DEFAULT,
) -> list[str]:
    """A prompt's texts, in order, with markers for what an earlier view in them displayed.

    A stretch is masked only where the identical characters came before, under the same id and
    offsets. Texts whose index is in `verbatim` count as seen, but are not masked. Appending a
    text never changes the output for those before it.
    """
    min_seen_overlap = check_count("min_seen_overlap", min_seen_overlap)
    verbatim = set(verbatim)
    displayed = _Displayed()
    result = []
    for index, text in enumerate(check_list("texts", texts)):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}] must be a string, got {brief_repr(text)}")
        parts, done = [], 0
        for view in parse_views(text):
            repeats = displayed.add(view)
            if not repeats or view.markers or index in verbatim:
                continue
            if masked := _masked(view, repeats, min_seen_overlap):
                parts += [text[done : view.position[0]], masked]
                done = view.position[1]
        result.append("".join([*parts, text[done:]]))
    return result


def _masked(view: ParsedView, repeats: list[Span], min_seen_overlap: int) -> str | None:
    ((first, text),) = view.displayed
    kept, markers = split_by_seen((first, first + len(text)), repeats, min_seen_overlap)
    if not markers:
        return None
    reference, body = rendering.snippet(view.id, view.doc_length, text, first, kept, markers)
    return rendering.element(reference, view.doc_length, view.attributes, body)


class _Displayed:
    """The characters displayed so far, by document and offset."""

    def __init__(self) -> None:
        self._pages: dict[tuple[str, int, int], list[_Piece]] = {}

    def add(self, view: ParsedView) -> list[Span]:
        """Record a view and return what it repeats. One that contradicts another is ignored."""
        repeats: list[Span] = []
        fresh: list[tuple[list[_Piece], _Piece]] = []
        for first, text in view.displayed:
            last = first + len(text)
            for number in range(first // _PAGE_CHARS, (last - 1) // _PAGE_CHARS + 1):
                page = self._pages.setdefault((view.id, view.doc_length, number), [])
                start, end = max(first, number * _PAGE_CHARS), min(last, (number + 1) * _PAGE_CHARS)
                known = []
                for at, piece in _near(page, start, end):
                    low, high = max(at, start), min(at + len(piece), end)
                    if low < high:
                        if not text.startswith(piece[low - at : high - at], low - first):
                            return []
                        known.append((low, high))
                repeats += known
                for low, high in gaps(known, start, end):
                    fresh.append((page, (low, text[low - first : high - first])))
        for page, new_piece in fresh:
            insort(page, new_piece)
        return merged(repeats)


def _near(page: list[_Piece], start: int, end: int) -> list[_Piece]:
    return page[max(bisect_left(page, (start,)) - 1, 0) : bisect_left(page, (end,))]
