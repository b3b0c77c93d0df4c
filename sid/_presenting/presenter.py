"""The options that every adapter takes, and the views that follow from them."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence

from sid._checks import brief_repr, check_language, check_list, check_size
from sid._hits import Hit
from sid._presenting.candidates import Candidate, candidates_among
from sid._presenting.cap import Selection, shrink
from sid._presenting.choosing import choose, common, with_budget
from sid._presenting.tokens import LONGEST_TOKEN, most_tokens, rough_tokens
from sid._selection import Passages, Selector, Windows
from sid._spans import Span


class Presenter:
    """Holds the options that every adapter takes, and nothing that grows.

    Args:
        selector: Which parts of the hits to show. The default is `sid.Passages()`.
        display_fields: The metadata keys that the model may see.
        identity_fields: The metadata keys that, with its text, say which document a hit is.
        language: The language of the documents. By default it is detected for each.
        max_tokens: A cap on each whole result, markup included.
        count_tokens: Counts a text's tokens. Without it, the cap uses a high estimate.
        can_read: Whether the model can ask for more of a document, so that less need be shown.
    """

    def __init__(
        self,
        *,
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        identity_fields: Iterable[str] | None = None,
        language: str | None = None,
        max_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        can_read: bool = False,
    ) -> None:
        selector = Passages() if selector is None else selector
        if isinstance(selector, type) or not callable(getattr(selector, "select", None)):
            raise TypeError(
                f"selector must be an object like sid.Passages(), got {brief_repr(selector)}"
            )
        if count_tokens is not None and not callable(count_tokens):
            raise TypeError(f"count_tokens must be a function, got {brief_repr(count_tokens)}")
        if can_read and isinstance(selector, Passages):
            selector = selector.for_agent()
        self.selector = selector
        self.display_fields = _keys("display_fields", display_fields)
        self.identity_fields = _keys("identity_fields", identity_fields)
        self.language = None if language is None else check_language(language)
        self.max_tokens = None if max_tokens is None else check_size("max_tokens", max_tokens)
        self.count_tokens = count_tokens
        self.can_read = can_read

    def with_snippet_size(self, words: int, hits: int) -> "Presenter":
        """The same options, showing about this many words for each of `hits`."""
        return self.with_selector(with_budget(self.selector, words * max(hits, 1), hits))

    def with_selector(self, selector: Selector) -> "Presenter":
        other = copy.copy(self)
        other.selector = selector
        return other

    def candidates(self, hits: Sequence[Hit], also_display: Sequence[str] = ()) -> list[Candidate]:
        return candidates_among(hits, self.display_fields, self.identity_fields, also_display)

    def select(
        self,
        query: str,
        texts: Sequence[str],
        render: Callable[[Selection], str],
        pins: Sequence[Sequence[Span]] = (),
    ) -> Selection:
        """The ranges to show of each text, or of as many of the first as the cap has room for."""
        chosen = choose(self.selector, query, texts, self.language, pins) if texts else []
        if self.max_tokens is None or not texts or self.fits(render(chosen)):
            return chosen

        def select_fewer(count: int, words: int) -> Selection:
            selector = with_budget(self.selector, words, count)
            fewer = choose(selector, query, texts[:count], self.language, pins[:count])
            # A selector of the user's own may have had its reasons to leave text out.
            is_ours = isinstance(self.selector, (Passages, Windows))
            return fewer if is_ours else common(fewer, chosen)

        return shrink(
            len(texts), self.max_tokens, select_fewer, lambda own: self.fullness(render(own))
        )

    def fits(self, text: str, share: float = 1) -> bool:
        """Whether a text is within the cap, or within that share of it."""
        if self.count_tokens is None and len(text) > LONGEST_TOKEN * (self.max_tokens or math.inf):
            return False
        return self.fullness(text) <= share

    def fullness(self, text: str) -> float:
        """The share of the cap that a text takes."""
        return self._counted(text, most_tokens) / self.max_tokens if self.max_tokens else 0

    def tokens_in(self, text: str) -> int:
        return self._counted(text, rough_tokens)

    def _counted(self, text: str, estimate: Callable[[str], int]) -> int:
        count = (self.count_tokens or estimate)(text)
        if isinstance(count, list):
            raise TypeError("count_tokens must give a number, as in lambda text: len(encode(text))")
        return count


def _keys(name: str, keys: Iterable[str] | None) -> list[str] | None:
    return None if keys is None else check_list(name, keys)
