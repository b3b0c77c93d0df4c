"""One family's rows. Nothing is cached, so every process always sees the same family."""

import json
import time
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from sid._checks import brief_repr
from sid._errors import StoreError
from sid._spans import Span, insert
from sid.stores._allocator import allocate
from sid.stores._codec import decode, decode_record, digest, encode_record, reading
from sid.stores._family import Draft, Family, Record
from sid.stores._plain import plain_dict
from sid.stores._sql import statements
from sid.stores._sql.database import Database
from sid.stores._sql.locking import write_unless_busy

# Enough that one query finds free ids until the id space is a quarter full.
_FIRST_PROBES = 8
# Both databases limit the parameters of a statement.
_MAX_PARAMETERS = 20_000
_TO_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class SqlFamily(Family):
    def __init__(self, database: Database, name: str) -> None:
        super().__init__(token=f"{database.token}#{name}")
        self._database = database
        self._name = name

    def candidate_ids(self, data_id: Hashable) -> Iterator[str]:
        # Each process has a stream of its own, and none knows how far the others have got.
        return self.id_stream.derived(digest(data_id))

    def add_all(self, documents: Mapping[Hashable, Mapping[str, Any]]) -> list[str]:
        # Made plain first, since not every value can be copied.
        return super().add_all(
            {
                data_id: plain_dict(dict(document)) if isinstance(document, Mapping) else document
                for data_id, document in documents.items()
            }
        )

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        keys = [digest(draft.data_id) for draft in drafts]

        def work(connection: sa.Connection) -> list[str]:
            connection.execute(statements.CREATE_OR_TOUCH[connection.dialect.name], self._now())
            ids: dict[str, str] = dict(self._rows(connection, statements.IDS_BY_KEY, keys))
            new = {key: draft for key, draft in zip(keys, drafts, strict=True) if key not in ids}
            if new:
                ids |= self._free_ids(connection, new)
                rows = [self._row(key, draft.record(ids[key])) for key, draft in new.items()]
                connection.execute(statements.ADD_DOCUMENT, rows)
            return [ids[key] for key in keys]

        return self._database.on_tables(work) if drafts else []

    def _free_ids(self, connection: sa.Connection, drafts: dict[str, Draft]) -> dict[str, str]:
        def taken_among(ids: list[str]) -> list[str]:
            return [row[0] for row in self._rows(connection, statements.TAKEN_IDS, ids)]

        candidates = [draft.candidate_ids for draft in drafts.values()]
        return dict(zip(drafts, allocate(candidates, taken_among, _FIRST_PROBES), strict=True))

    def _row(self, key: str, record: Record) -> dict[str, str]:
        data = encode_record(record)
        return {
            "family": self._name,
            "id": record.id,
            "key": key,
            "data_id": json.dumps(data["data_id"]),
            "record": _TO_JSON(data),
        }

    def get(self, data_id: Hashable) -> Record | None:
        records = self._records(statements.RECORDS_BY_KEY, [digest(data_id)])
        return next(iter(records.values()), None)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        return self._records(statements.RECORDS_BY_ID, _plausible(ids))

    def _records(self, query: sa.Executable, values: list[str]) -> dict[str, Record]:
        def work(connection: sa.Connection) -> list[Any]:
            rows = self._rows(connection, query, values)
            if rows and not _is_fresh(rows[0].used_at):
                write_unless_busy(connection, statements.TOUCH_UNLESS_LOCKED, self._now())
            return rows

        records = {}
        for id_, text, _ in self._database.on_tables(work) if values else ():
            records[id_] = record = decode_record(text, what := self._describe(id_))
            if record.id != id_:
                raise StoreError(f"{what} is damaged: it has the id {brief_repr(record.id)}")
        return records

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        spans: dict[str, list[Span]] = {id_: [] for id_ in ids}
        values = _plausible(ids)

        def work(connection: sa.Connection) -> list[Any]:
            return self._rows(connection, statements.SPANS_BY_ID, values)

        for id_, start, end in self._database.on_tables(work) if values else ():
            if not (isinstance(start, int) and isinstance(end, int) and 0 <= start <= end):
                raise StoreError(
                    f"{self._describe(id_)} is damaged: it has the range {brief_repr((start, end))}"
                )
            insert(spans[id_], start, end)
        return spans

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        spans = [(id_, *span) for id_ in _plausible(shown) for span in shown[id_]]

        def named(id_: object, start: object, end: object) -> dict[str, object]:
            return {"own": self._name, "shown_id": id_, "start": start, "end": end}

        def work(connection: sa.Connection) -> None:
            if not connection.execute(statements.TOUCH, self._now()).rowcount:
                return
            if connection.dialect.name == "sqlite":
                connection.execute(statements.ADD_SPAN_ON_SQLITE, [named(*span) for span in spans])
            else:
                columns = map(list, zip(*spans, strict=True))
                connection.execute(statements.ADD_SPANS_ON_POSTGRESQL, named(*columns))

        if spans:
            self._database.on_tables(work)

    def is_empty(self) -> bool:
        return not self._all(statements.EXISTS)

    def data_ids(self) -> Collection[Hashable]:
        data_ids = []
        for id_, text in self._all(statements.DATA_IDS):
            with reading(self._describe(id_)):
                data_ids.append(decode(json.loads(text)))
                hash(data_ids[-1])
        return data_ids

    def _all(self, query: sa.Executable) -> Sequence[Any]:
        return self._database.on_tables(lambda own: own.execute(query, {"own": self._name}).all())

    def _rows(
        self, connection: sa.Connection, query: sa.Executable, values: list[str]
    ) -> list[Any]:
        rows: list[Any] = []
        for start in range(0, len(values), _MAX_PARAMETERS):
            batch = values[start : start + _MAX_PARAMETERS]
            rows += connection.execute(query, {"own": self._name, "values": batch}).all()
        return rows

    def _now(self) -> dict[str, Any]:
        return {"own": self._name, "now": time.time()}

    def _describe(self, id_: str) -> str:
        return f"document {id_} of the family {self._name!r}"


def _plausible(ids: Iterable[str]) -> list[str]:
    # These come from a model, and the driver would refuse NUL or a surrogate.
    return [id_ for id_ in ids if isinstance(id_, str) and id_.isprintable()]


def _is_fresh(used_at: object) -> bool:
    return isinstance(used_at, float) and time.time() - used_at <= statements.FRESH_SECONDS
