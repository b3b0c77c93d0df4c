"""Families in a LangGraph `BaseStore`."""

import json
import os
import threading
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, PutOp

from sid import stores
from sid.adapters import Span, joined
from sid.stores import Draft, Family, Record, Store

ITEM_VERSION = 1
_PAGE = 1000
# Threads take turns, so that only processes need to race for an id.
_LOCKS = [threading.Lock() for _ in range(64)]


def as_store(store: Store | BaseStore) -> Store:
    return GraphStore(store) if isinstance(store, BaseStore) else store


class GraphStore:
    """A LangGraph store as a `sid.stores.Store`. Its default time to live applies to our items.

    Args:
        store: Any `BaseStore`.
    """

    def __init__(self, store: BaseStore) -> None:
        self._store = store

    def family(self, name: str) -> Family:
        return _GraphFamily(self._store, _namespace(name))

    def delete_family(self, name: str) -> None:
        # Pages can shift under an offset, so ask for the first until none is left.
        while page := self._store.search(_namespace(name), limit=_PAGE, refresh_ttl=False):
            self._store.batch([PutOp(item.namespace, item.key, None) for item in page])


def _namespace(name: str) -> tuple[str, ...]:
    """Labels may not hold dots, and SQL stores match them by prefix and with wildcards."""
    stem, is_keyed, key = name.rpartition(stores.KEY_SEPARATOR)
    return ("sid", *map(stores.digest, [stem, key] if is_keyed else [name]))


class _GraphFamily(Family):
    """`id:<id>` holds a record, and `doc:<digest>` that document's id and shown ranges."""

    def __init__(self, store: BaseStore, namespace: tuple[str, ...]) -> None:
        super().__init__(token="/".join(namespace))
        self._store = store
        self._namespace = namespace
        self._lock = _LOCKS[hash(namespace) % len(_LOCKS)]
        settings: Mapping[str, Any] = (store.ttl_config if store.supports_ttl else None) or {}
        self._ttl: float | None = settings.get("default_ttl")
        self._refreshes = self._ttl is not None and settings.get("refresh_on_read", True)

    def candidate_ids(self, data_id: Hashable) -> Iterator[str]:
        return self.id_stream.derived(stores.digest(data_id))

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        with self._lock:
            known = self._records_of([draft.data_id for draft in drafts])
            ids = {data_id: record.id for data_id, record in known.items()}
            new = {draft.data_id: draft for draft in drafts if draft.data_id not in ids}
            won: list[str] = []
            try:
                candidates = [draft.candidate_ids for draft in new.values()]
                free = stores.allocate(candidates, lambda some: self._taken_among(some, won))
            except BaseException:
                self._put({f"door:{id_}": None for id_ in won})
                raise
            items: dict[str, Any] = {}
            for draft, id_ in zip(new.values(), free, strict=True):
                ids[draft.data_id] = id_
                items |= _items(draft.record(id_), []) | {f"knock:{id_}": None}
            self._put(items)
        return [ids[draft.data_id] for draft in drafts]

    def _taken_among(self, ids: list[str], won: list[str]) -> set[str]:
        """Wins those that it can. With no compare-and-set, that takes Lamport's splitter.

        Each racer knocks, finds the door open, shuts it, and looks whose knock was the last. At
        most one finds its own.
        """
        racing = set(ids) - self._ids_having("id", ids)
        knock = os.urandom(8).hex()
        self._put({f"knock:{id_}": knock for id_ in racing})
        racing -= self._ids_having("door", racing)
        self._put({f"door:{id_}": True for id_ in racing})
        knocks = self._get(f"knock:{id_}" for id_ in racing)
        racing = {id_ for id_ in racing if knocks.get(f"knock:{id_}") == knock}
        won += racing
        return set(ids) - racing

    def _ids_having(self, kind: str, ids: Iterable[str]) -> set[str]:
        found = self._get((f"{kind}:{id_}" for id_ in ids), is_use=False)
        return {key.removeprefix(f"{kind}:") for key in found}

    def get(self, data_id: Hashable) -> Record | None:
        return self._records_of([data_id]).get(data_id)

    def _records_of(self, data_ids: Sequence[Hashable]) -> dict[Hashable, Record]:
        """An id counts only while its record is there, and is that document's."""
        entries = self._entries(data_ids)
        records = self._records([id_ for id_, _ in entries.values()]).values()
        return {record.data_id: record for record in records if record.data_id in entries}

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        records = self._records([id_ for id_ in ids if isinstance(id_, str) and id_.isprintable()])
        if self._refreshes:
            self._entries([record.data_id for record in records.values()])
        return records

    def _records(self, ids: Iterable[str]) -> dict[str, Record]:
        return {
            key.removeprefix("id:"): stores.decode_record(data, self._describe(key))
            for key, data in self._get(f"id:{id_}" for id_ in ids).items()
        }

    def _entries(self, data_ids: Sequence[Hashable]) -> dict[Hashable, tuple[str, list[Span]]]:
        keys = {_entry_key(data_id): data_id for data_id in data_ids}
        entries = {}
        for key, data in self._get(keys).items():
            with stores.reading(self._describe(key)):
                entries[keys[key]] = data["id"], [(int(a), int(b)) for a, b in data["shown"]]
        return entries

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        return {id_: [] for id_ in ids} | self._shown(self._records(ids))

    def _shown(self, records: Mapping[str, Record]) -> dict[str, list[Span]]:
        entries = self._entries([record.data_id for record in records.values()])
        return {id_: spans for id_, spans in entries.values() if id_ in records}

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        with self._lock:
            records = self.find(shown)
            spans = joined(self._shown(records), {id_: list(shown[id_]) for id_ in records})
            items = {k: v for id_, r in records.items() for k, v in _items(r, spans[id_]).items()}
            # Writing restarts an item's time to live, which the pair must share.
            self._put({k: v for k, v in items.items() if self._ttl or k.startswith("doc:")})

    def is_empty(self) -> bool:
        return next(self._ids(), None) is None

    def data_ids(self) -> Collection[Hashable]:
        return {record.data_id for record in self._records(set(self._ids())).values()}

    def _ids(self) -> Iterator[str]:
        offset = 0
        while page := self._store.search(
            self._namespace, limit=_PAGE, offset=offset, refresh_ttl=False
        ):
            keys = (item.key for item in page if item.namespace == self._namespace)
            yield from (key.removeprefix("id:") for key in keys if key.startswith("id:"))
            offset += len(page)

    def _get(self, keys: Iterable[str], *, is_use: bool = True) -> dict[str, Any]:
        gets = [GetOp(self._namespace, key, is_use and self._refreshes) for key in keys]
        found = {}
        for item in self._store.batch(gets) if gets else ():
            if isinstance(item, Item):
                with stores.reading(what := self._describe(item.key)):
                    stores.check_version(item.value["version"], ITEM_VERSION, what)
                    found[item.key] = json.loads(item.value["json"])
        return found

    def _put(self, items: Mapping[str, Any]) -> None:
        """`None` deletes an item."""
        puts = [
            PutOp(self._namespace, key, _value(data), index=False, ttl=self._ttl)
            for key, data in items.items()
        ]
        if puts:
            self._store.batch(puts)

    def _describe(self, key: str) -> str:
        return f"item {key!r} in the store's namespace {self._namespace}"


def _items(record: Record, shown: list[Span]) -> dict[str, Any]:
    entry = {"id": record.id, "shown": shown}
    return {f"id:{record.id}": stores.encode_record(record), _entry_key(record.data_id): entry}


def _entry_key(data_id: Hashable) -> str:
    return f"doc:{stores.digest(data_id)}"


def _value(data: Any) -> dict[str, Any] | None:
    # As text, since PostgreSQL's JSONB refuses NUL and reorders keys.
    text = json.dumps(data, separators=(",", ":"))
    return None if data is None else {"version": ITEM_VERSION, "json": text}
