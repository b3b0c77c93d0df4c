"""A thread's documents in a LangGraph `BaseStore`."""

import json
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

from langgraph.store.base import BaseStore, GetOp, Item, PutOp

from sid._agents.recall import LiveFamily
from sid._spans import Span, merged
from sid.stores._codec import check_version, decode_record, digest, encode_record
from sid.stores._family import Draft, Family, Record

ITEM_VERSION = 1
_PAGE = 1000


def _namespace(thread: str) -> tuple[str, str]:
    # Labels may not hold dots, and SQL stores match them by prefix and with wildcards.
    return ("sid", digest(thread))


def _keys(store: BaseStore, namespace: tuple[str, str]) -> set[str]:
    keys: set[str] = set()
    offset = 0
    while page := store.search(namespace, limit=_PAGE, offset=offset):
        keys.update(item.key for item in page)
        offset += len(page)
    return keys


def delete_thread(store: BaseStore, thread: str) -> None:
    namespace = _namespace(thread)
    # Pages can shift under an offset, so ask again until none is left.
    while keys := _keys(store, namespace):
        store.batch([PutOp(namespace, key, None) for key in keys])


class GraphStoreFamily(Family):
    """The store has no compare-and-set, so the thread's family in memory serialises claims.

    For each document, `id:<id>` holds the record and `doc:<digest>` its id and shown ranges.
    """

    def __init__(self, store: BaseStore, thread: str, live: LiveFamily) -> None:
        super().__init__(live.token)
        self.id_stream = live.id_stream
        self._store = store
        self._namespace = _namespace(thread)
        self._live = live

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        with self._live.lock:
            entries = self._get(_entry_key(draft.data_id) for draft in drafts)
            ids = self._ids_for(drafts, entries)
            writes = {}
            for draft, id_ in zip(drafts, ids, strict=True):
                entry = entries.get(key := _entry_key(draft.data_id))
                if entry is None:
                    writes[f"id:{id_}"] = encode_record(draft.record(id_), exact=False)
                writes[key] = {"id": id_, "shown": merged([*_spans(entry), *draft.shown])}
            self._store.batch(
                [
                    PutOp(self._namespace, key, _item(data), index=False)
                    for key, data in writes.items()
                ]
            )
            self._live.adopt(draft.record(id_) for draft, id_ in zip(drafts, ids, strict=True))
            self._live.note_shown(dict(zip(ids, (draft.shown for draft in drafts), strict=True)))
        return ids

    def _ids_for(self, drafts: Sequence[Draft], entries: dict[str, Any]) -> list[str]:
        ids = {
            i: entry["id"]
            for i, draft in enumerate(drafts)
            if (entry := entries.get(_entry_key(draft.data_id)))
        }
        # A document that only the messages hold, as when the store is new, keeps its id.
        tries = {
            i: known.id if (known := self._live.get(draft.data_id)) else self._next_free(draft)
            for i, draft in enumerate(drafts)
            if i not in ids
        }
        while tries:
            stored = self._get(f"id:{id_}" for id_ in tries.values())
            for i, id_ in list(tries.items()):
                if f"id:{id_}" in stored or id_ in ids.values():
                    tries[i] = self._next_free(drafts[i])
                else:
                    ids[i] = tries.pop(i)
        return [ids[i] for i in range(len(drafts))]

    def _next_free(self, draft: Draft) -> str:
        return next(id_ for id_ in draft.candidate_ids if not self._live.is_taken(id_))

    def reserves(self, model_facing_id: str) -> bool:
        return self._live.reserves(model_facing_id)

    def get(self, data_id: Hashable) -> Record | None:
        if record := self._live.get(data_id):
            return record
        ids = [entry["id"] for entry in self._get([_entry_key(data_id)]).values()]
        return next(iter(self.find(ids).values()), None)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        missing = (id_ for id_ in ids if isinstance(id_, str) and not self._live.is_taken(id_))
        stored = self._get(f"id:{id_}" for id_ in missing if id_.isprintable())
        self._live.adopt(map(decode_record, stored.values()))
        return self._live.find(ids)

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        keys = {id_: _entry_key(record.data_id) for id_, record in self.find(ids).items()}
        entries = self._get(keys.values())
        return {
            id_: merged([*spans, *_spans(entries.get(keys.get(id_, "")))])
            for id_, spans in self._live.shown(ids).items()
        }

    def note_shown(self, shown: Any) -> None:
        self._live.note_shown(shown)

    def is_empty(self) -> bool:
        return not self.data_ids()

    def data_ids(self) -> Collection[Hashable]:
        keys = _keys(self._store, self._namespace)
        self.find([key.removeprefix("id:") for key in keys if key.startswith("id:")])
        return self._live.data_ids()

    def _get(self, keys: Iterable[str]) -> dict[str, Any]:
        operations = [GetOp(self._namespace, key) for key in keys]
        found = {}
        for item in self._store.batch(operations) if operations else ():
            if isinstance(item, Item):
                check_version(item.value.get("version"), ITEM_VERSION, "a document in the store")
                found[item.key] = json.loads(item.value["json"])
        return found


def _entry_key(data_id: Hashable) -> str:
    return f"doc:{digest(data_id)}"


def _item(data: dict[str, Any]) -> dict[str, Any]:
    # As text, since PostgreSQL's JSONB refuses NUL and reorders keys.
    return {"version": ITEM_VERSION, "json": json.dumps(data, separators=(",", ":"))}


def _spans(entry: dict[str, Any] | None) -> list[Span]:
    return [(start, end) for start, end in entry["shown"]] if entry else []
