"""One family's rows. Nothing is cached, so every process always sees the same family."""

import json
import time
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from sid._spans import Span, insert
from sid.stores._allocator import allocate
from sid.stores._codec import decode, decode_record, digest, encode_record
from sid.stores._family import Draft, Family, Record
from sid.stores._sql.database import Database
from sid.stores._sql.schema import DOCUMENTS, FAMILIES, SHOWN, upsert, whole_family

_T = TypeVar("_T")
# Enough that one query finds free ids until the id space is a quarter full.
_FIRST_PROBES = 8
# Both databases limit the parameters of a statement.
_MAX_PARAMETERS = 20_000
# Reading keeps a family from going idle, but need not write every time.
_FRESH_SECONDS = 1.0


class SqlFamily(Family):
    def __init__(self, database: Database, name: str) -> None:
        super().__init__(token=f"{database.engine.url}#{name}")
        self._database = database
        self._name = name

    def candidate_ids(self, data_id: Hashable) -> Iterator[str]:
        # Each process has a stream of its own, and none knows how far the others have got.
        return self.id_stream.derived(digest(data_id))

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        keys = [digest(draft.data_id) for draft in drafts]

        def work(connection: sa.Connection) -> list[str]:
            # This locks the family's row: its writers queue here, and cannot deadlock later.
            touch = upsert(connection, FAMILIES).values(name=self._name, used_at=time.time())
            connection.execute(
                touch.on_conflict_do_update(
                    index_elements=["name"], set_={"used_at": touch.excluded.used_at}
                )
            )
            known = self._rows(connection, [DOCUMENTS.c.key, DOCUMENTS.c.id], DOCUMENTS.c.key, keys)
            ids: dict[str, str] = dict(known)
            new = {key: draft for key, draft in zip(keys, drafts, strict=True) if key not in ids}
            ids |= self._free_ids(connection, new)
            rows = [self._row(key, draft.record(ids[key])) for key, draft in new.items()]
            _insert_all(connection, DOCUMENTS.insert(), rows)
            shown = [
                {"family": self._name, "id": ids[key], "span_start": start, "span_end": end}
                for key, draft in zip(keys, drafts, strict=True)
                for start, end in draft.shown
            ]
            _insert_all(connection, upsert(connection, SHOWN).on_conflict_do_nothing(), shown)
            return [ids[key] for key in keys]

        return self._database.transact(work) if drafts else []

    def _free_ids(self, connection: sa.Connection, drafts: dict[str, Draft]) -> dict[str, str]:
        def taken_among(ids: list[str]) -> list[str]:
            return [row[0] for row in self._rows(connection, [DOCUMENTS.c.id], DOCUMENTS.c.id, ids)]

        candidates = [draft.candidate_ids for draft in drafts.values()]
        return dict(zip(drafts, allocate(candidates, taken_among, _FIRST_PROBES), strict=True))

    def _row(self, key: str, record: Record) -> dict[str, str]:
        data = encode_record(record, exact=True)
        return {
            "family": self._name,
            "id": record.id,
            "key": key,
            "data_id": json.dumps(data["data_id"]),
            "record": json.dumps(data, separators=(",", ":")),
        }

    def get(self, data_id: Hashable) -> Record | None:
        return next(iter(self._records(DOCUMENTS.c.key, [digest(data_id)])), None)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        # These come from a model, and the driver would refuse NUL or a surrogate.
        plausible = [id_ for id_ in ids if isinstance(id_, str) and id_.isprintable()]
        return {record.id: record for record in self._records(DOCUMENTS.c.id, plausible)}

    def _records(self, column: sa.Column[str], values: list[str]) -> list[Record]:
        own = FAMILIES.c.name == self._name
        used_at = sa.select(FAMILIES.c.used_at).where(own).scalar_subquery()

        def work(connection: sa.Connection) -> list[Record]:
            rows = self._rows(connection, [DOCUMENTS.c.record, used_at], column, values)
            if rows and time.time() - rows[0][1] > _FRESH_SECONDS:
                connection.execute(FAMILIES.update().where(own).values(used_at=time.time()))
            return [decode_record(json.loads(record)) for record, _ in rows]

        return self._database.transact(work) if values else []

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        columns = [SHOWN.c.id, SHOWN.c.span_start, SHOWN.c.span_end]
        spans: dict[str, list[Span]] = {id_: [] for id_ in ids}
        rows = self._database.transact(lambda own: self._rows(own, columns, SHOWN.c.id, list(ids)))
        for id_, start, end in rows:
            insert(spans[id_], start, end)
        return spans

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        self.claim([r.draft(iter([id_]), shown[id_]) for id_, r in self.find(shown).items()])

    def is_empty(self) -> bool:
        return not self.data_ids()

    def data_ids(self) -> Collection[Hashable]:
        query = sa.select(DOCUMENTS.c.data_id).where(whole_family(DOCUMENTS) == self._name)
        texts = self._database.transact(lambda connection: connection.scalars(query).all())
        return [decode(json.loads(text)) for text in texts]

    def _rows(
        self,
        connection: sa.Connection,
        wanted: list[Any],
        column: sa.Column[str],
        values: list[str],
    ) -> list[Any]:
        """This family's rows whose `column` has one of the `values`."""
        query = sa.select(*wanted).where(column.table.c.family == self._name)
        return [
            row
            for batch in _batches(values, _MAX_PARAMETERS)
            for row in connection.execute(query.where(column.in_(batch)))
        ]


def _insert_all(
    connection: sa.Connection, statement: sa.Insert, rows: list[dict[str, Any]]
) -> None:
    """One statement for many rows: some drivers' `executemany` makes a round trip for each."""
    for batch in _batches(rows, _MAX_PARAMETERS // len(DOCUMENTS.columns)):
        connection.execute(statement.values(batch))


def _batches(items: list[_T], size: int) -> Iterator[list[_T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
