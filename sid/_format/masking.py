"""Masks, within one prompt, the text that the prompt has already displayed."""

import sys
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from sid._checks import brief_repr, check_count, check_list
from sid._format import rendering
from sid._format.displayed import Addition, Displayed
from sid._format.parsing import VIEW_START, ParsedView, parse_views
from sid._spans import Span, split_by_seen
from sid.document_cache import MIN_SEEN_OVERLAP_DEFAULT

_MAX_KEPT_BYTES = 24_000_000
_MAX_KEPT_PASSES = 256
# More than the tuples, lists and table slots that hold one text or one piece of a document.
_OVERHEAD_BYTES = 500

# A text with views, whether it is verbatim, and the number of restarts before it.
_Item = tuple[str, bool, int]


def mask_repeats(
    texts: Iterable[str],
    *,
    verbatim: Iterable[int] = (),
    restarts: Iterable[int] = (),
    min_seen_overlap: int = MIN_SEEN_OVERLAP_DEFAULT,
) -> list[str]:
    """A prompt's texts, in order, with markers for what an earlier view in them displayed.

    A stretch is masked only where the identical characters came before, under the same id and
    offsets. The result depends on the arguments alone, and appending a text never changes the
    output for those before it. A prompt that extends a recent one costs what is new in it.

    Args:
        texts: The texts of the final prompt, after any trimming.
        verbatim: The indices of texts that count as seen but are not masked, such as reads.
        restarts: The indices of texts before which the model has nothing, as after a compaction.
        min_seen_overlap: The fewest characters that a marker replaces in part of a view.
    """
    min_seen_overlap = check_count("min_seen_overlap", min_seen_overlap)
    restarts = sorted(check_count("each of restarts", index) for index in restarts)
    verbatim = set(verbatim)
    result = _checked(texts)
    # Other texts, such as a system prompt with the time in it, may change at no cost.
    places = [index for index, text in enumerate(result) if VIEW_START in text]
    if not places:
        return result
    items = [(result[index], index in verbatim, bisect_right(restarts, index)) for index in places]
    masking = _recent.take(items, min_seen_overlap)
    for index, masked in zip(places, masking.advance_to(items), strict=False):
        if masked is not None:
            result[index] = masked
    _recent.keep(masking)
    return result


def _checked(texts: Iterable[str]) -> list[str]:
    texts = check_list("texts", texts)
    if set(map(type, texts)) != {str}:
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise TypeError(f"texts[{index}] must be a string, got {brief_repr(text)}")
    return texts


class _Pass:
    """One pass over a prompt, which can go on from any of its texts."""

    def __init__(self, min_seen_overlap: int) -> None:
        self.min_seen_overlap = min_seen_overlap
        self.items: list[_Item] = []
        self._size = 0
        self._displayed = Displayed()
        self._outputs: list[str | None] = []
        self._additions: list[list[Addition]] = []
        self._sizes: list[int] = []

    def advance_to(self, items: list[_Item]) -> list[str | None]:
        """Each item's masked text, or `None` if it is unchanged. More may follow the last."""
        shared = min(len(items), len(self.items))
        if items[:shared] != self.items[:shared]:
            shared = next(index for index, item in enumerate(items) if item != self.items[index])
        if shared < len(items):
            while len(self.items) > shared:
                self._undo()
            for item in items[shared:]:
                self._append(item)
        return self._outputs

    def shrink_to(self, limit: int) -> int:
        """Forget the last texts until the rest fit in `limit` bytes. Return their size."""
        # These keep their room when entries are removed.
        tables = self._displayed.table_bytes() + 4 * sys.getsizeof(self.items)
        while self.items and self._size + tables > limit:
            self._undo()
        return self._size + tables

    def _append(self, item: _Item) -> None:
        text, is_verbatim, epoch = item
        parts, done, additions = [], 0, []
        size = _size(text)
        for view in parse_views(text):
            repeats, added = self._displayed.add(view, epoch)
            additions += added
            size += sum(sys.getsizeof(piece) for _, (_, piece) in added)
            size += len(added) * (sys.getsizeof(view.id) + _OVERHEAD_BYTES)
            if not repeats or view.markers or is_verbatim:
                continue
            if masked := _masked(view, repeats, self.min_seen_overlap):
                parts += [text[done : view.position[0]], masked]
                done = view.position[1]
        output = "".join([*parts, text[done:]]) if parts else None
        size += _size(output) if output else 0
        self.items.append(item)
        self._outputs.append(output)
        self._additions.append(additions)
        self._sizes.append(size)
        self._size += size

    def _undo(self) -> None:
        del self.items[-1], self._outputs[-1]
        self._displayed.remove(self._additions.pop())
        self._size -= self._sizes.pop()


def _size(text: str) -> int:
    # Python attaches its UTF-8 form to a string beyond ASCII, once a client asks for that.
    encoded = 0 if text.isascii() else len(text.encode(errors="surrogatepass"))
    return sys.getsizeof(text) + encoded + _OVERHEAD_BYTES


def _masked(view: ParsedView, repeats: list[Span], min_seen_overlap: int) -> str | None:
    ((first, text),) = view.displayed
    kept, markers = split_by_seen((first, first + len(text)), repeats, min_seen_overlap)
    if not markers:
        return None
    reference, body = rendering.snippet(view.id, view.doc_length, text, first, kept, markers)
    return rendering.element(reference, view.doc_length, view.attributes, body)


class _Kept(NamedTuple):
    masking: _Pass
    size: int
    # A prompt that has this item at this index probably shares half of the pass or more.
    middle: int
    item: _Item


class _RecentPasses:
    """The passes over recent prompts, oldest first.

    A caller owns the pass that it pops, until it puts it back. Each step is one atomic operation
    on a dict, so there is no lock for a thread to wait on or for a forked child to inherit.
    """

    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}

    def take(self, items: list[_Item], min_seen_overlap: int) -> _Pass:
        for key, (masking, _, middle, item) in reversed(self._kept.copy().items()):
            if (
                middle < len(items)
                and items[middle] == item
                and masking.min_seen_overlap == min_seen_overlap
                and self._kept.pop(key, None) is not None
            ):
                return masking
        return _Pass(min_seen_overlap)

    def keep(self, masking: _Pass) -> None:
        size = masking.shrink_to(_MAX_KEPT_BYTES)
        if not masking.items:
            return
        middle = (len(masking.items) - 1) // 2
        self._kept[id(masking)] = _Kept(masking, size, middle, masking.items[middle])
        total = 0
        for count, (key, kept) in enumerate(reversed(self._kept.copy().items())):
            total += kept.size
            if total > _MAX_KEPT_BYTES or count >= _MAX_KEPT_PASSES:
                self._kept.pop(key, None)


_recent = _RecentPasses()
