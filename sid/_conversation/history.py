"""What has been worked out from a conversation's texts, so that each is read only once."""

import sys
import threading
from collections.abc import Iterable

from sid._citations import id_mentions
from sid._conversation.result import Result, Shown
from sid._format.parsing import parse_views
from sid._format.viewed import viewed_ids
from sid._hits import text_of
from sid.id_stream import IdStream

# What an entry of these tables costs, roughly.
_ENTRY_BYTES = 120


class History:
    """Only a cache: a new one that is given the same texts behaves the same."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._lock = threading.Lock()
        # Hashes of texts.
        self._observed: set[int] = set()
        self._sent: set[int] = set()
        self._rendered: dict[int, Shown] = {}
        self._mentioned: set[str] = set()
        # By id: the texts that others rendered, and the hash of a document that we rendered.
        self._texts_viewing: dict[str, list[str]] = {}
        self._named: dict[str, int] = {}

    def observe(self, texts: Iterable[str], id_stream: IdStream) -> None:
        with self._lock:
            for text in [text for text in texts if hash(text) not in self._observed]:
                self._mentioned |= (mentions := id_mentions(text, id_stream))
                self._observed.add(hash(text))
                for id_ in (ids := viewed_ids(text)):
                    self._texts_viewing.setdefault(id_, []).append(text)
                self.nbytes += _ENTRY_BYTES * (1 + len(mentions) + len(ids))
                self.nbytes += sys.getsizeof(text) if ids else 0

    def observe_own(self, result: Result) -> None:
        """A result that was just rendered, which therefore needs no parsing or checking."""
        named = {r.id: hash(text_of(r)) for r in result.records if r.id in result.shown}
        with self._lock:
            self._observed.add(key := hash(result.text))
            self._sent.discard(key)
            self._rendered[key] = result.shown
            self._named |= named
            self.nbytes += _ENTRY_BYTES * (1 + len(named))

    def has_viewed(self, model_facing_id: str) -> bool:
        return model_facing_id in self._named or model_facing_id in self._texts_viewing

    def lets_name(self, model_facing_id: str, text: str) -> bool:
        """An id that the family has lost may be used again only by the document that had it."""
        if model_facing_id in self._named:
            return self._named[model_facing_id] == hash(text)
        views = [
            view
            for message in self._texts_viewing.get(model_facing_id, ())
            for view in parse_views(message)
            if view.id == model_facing_id
        ]
        if views:
            return all(view.agrees_with(text) for view in views)
        return model_facing_id not in self._mentioned

    def take_unsent(self, texts: Iterable[str]) -> tuple[list[Shown], list[str]]:
        """Of the texts not sent before: what our own results display, and any other with views."""
        with self._lock:
            new = [text for text in texts if hash(text) not in self._sent]
            self._sent.update(map(hash, new))
            self.nbytes += _ENTRY_BYTES * len(new)
            others = [text for text in new if hash(text) not in self._rendered and viewed_ids(text)]
            return list(filter(None, (self._rendered.pop(hash(t), None) for t in new))), others

    def __reduce__(self) -> tuple[type["History"], tuple[()]]:
        return History, ()
