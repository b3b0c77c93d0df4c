"""The families that a process remembers, within a bound."""

import itertools
import re
import sys
import threading
import weakref
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from sid._agents.citations import id_pattern
from sid._spans import Span
from sid.stores._family import Family, Record
from sid.stores._memory import MemoryFamily

MAX_RECALL_BYTES = 64 * 2**20
# What the tables that hold them cost, roughly.
_FAMILY_BYTES, _RECORD_BYTES, _KEY_BYTES, _SPAN_BYTES, _ID_BYTES = 3000, 400, 500, 130, 100


class LiveFamily(MemoryFamily):
    """A family in memory that can be rebuilt from a history, and knows its own size."""

    def __init__(self) -> None:
        self.nbytes = _FAMILY_BYTES
        self._reserved: set[str] = set()
        self._contested: set[str] = set()
        super().__init__()

    def adopt(self, records: Iterable[Record]) -> None:
        """Take in documents under the ids that they were given before."""
        with self.lock:
            for record in records:
                known = self._by_id.get(record.id)
                if known is None and record.id not in self._contested:
                    self._keep(record)
                elif known is not None and known.data_id != record.data_id:
                    self._retire(known)

    def _retire(self, record: Record) -> None:
        """Histories that were joined gave one id to two documents, so it now names neither."""
        self._contested.add(record.id)
        del self._by_id[record.id]
        self._shown.pop(record.id, None)
        if self._by_data_id.get(record.data_id) is record:
            del self._by_data_id[record.data_id]

    def copy_into(self, durable: Family) -> None:
        """Store what was found before there was a store, under the same ids."""
        with self.lock:
            records = list(self._by_data_id.values())
        durable.claim(
            [r.draft(itertools.chain([r.id], durable.candidate_ids(r.data_id))) for r in records]
        )

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        with self.lock:
            for model_facing_id in self.find(shown):
                self._note_shown(model_facing_id, shown[model_facing_id])

    def reserve_mentions(self, history: Iterable[str]) -> None:
        """Keep the ids that a history mentions from going to other agents' new documents."""
        pattern = re.compile(id_pattern(self.id_stream), re.ASCII)
        ids = {mention for text in history for mention in pattern.findall(text)}
        with self.lock:
            new = {id_ for id_ in ids - self._reserved if id_ not in self._by_id}
            self._reserved |= new
            self.nbytes += _ID_BYTES * len(new)

    def reserves(self, model_facing_id: str) -> bool:
        return model_facing_id in self._reserved

    def is_taken(self, model_facing_id: str) -> bool:
        return model_facing_id in self._by_id or model_facing_id in self._contested

    def _keep(self, record: Record) -> None:
        super()._keep(record)
        self.nbytes += _RECORD_BYTES + _size(
            [record.id, record.data_id, record.document, record.origin]
        )

    def _note_shown(self, model_facing_id: str, spans: Sequence[Span]) -> None:
        before = len(self._shown.get(model_facing_id, ()))
        super()._note_shown(model_facing_id, spans)
        self.nbytes += _SPAN_BYTES * (len(self._shown.get(model_facing_id, ())) - before)


def _size(value: Any) -> int:
    inside = [*value, *value.values()] if isinstance(value, dict) else value
    nested = sum(map(_size, inside)) if isinstance(inside, (list, tuple)) else 0
    return sys.getsizeof(value) + nested


class Recall:
    """Finds families by any of their keys. The least recently used are let go.

    A family that something else still holds, such as a running graph, is still found.
    """

    def __init__(self, max_bytes: int = MAX_RECALL_BYTES) -> None:
        self.max_bytes = max_bytes
        self.nbytes = 0
        self._recent: OrderedDict[LiveFamily, int] = OrderedDict()
        self._by_key: weakref.WeakValueDictionary[Hashable, LiveFamily]
        self._by_key = weakref.WeakValueDictionary()
        self._lock = threading.RLock()

    def get(self, key: Hashable) -> LiveFamily | None:
        """A family's `token` is always one of its keys."""
        return self._by_key.get(key)

    def open(self, keys: Sequence[Hashable]) -> LiveFamily:
        """The family of the first key that has one, or a new one. Every key then names it.

        Families are never merged: two that share a key may be two conversations.
        """
        with self._lock:
            family = next(filter(None, map(self._by_key.get, keys)), None) or LiveFamily()
            for key in (family.token, *keys):
                if self._by_key.get(key) is not family:
                    self._by_key[key] = family
                    family.nbytes += _KEY_BYTES
            self.touch(family)
        return family

    def touch(self, family: LiveFamily) -> None:
        """Count a family's growth, and mark it as the most recent."""
        with self._lock:
            self.nbytes += family.nbytes - self._recent.pop(family, 0)
            self._recent[family] = family.nbytes
            while self.nbytes > self.max_bytes:
                self.nbytes -= self._recent.popitem(last=False)[1]

    def forget(self, key: Hashable) -> None:
        with self._lock:
            if family := self._by_key.get(key):
                self.nbytes -= self._recent.pop(family, 0)
                for own in [each for each, other in self._by_key.items() if other is family]:
                    del self._by_key[own]


RECALL = Recall()
