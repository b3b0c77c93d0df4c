"""The public face of the SQL store."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from sid._checks import brief_repr
from sid.stores._family import KEY_SEPARATOR, Family, keyed_name
from sid.stores._sql.database import Database, Settings
from sid.stores._sql.engines import check_supported, full_url, public_name
from sid.stores._sql.family import SqlFamily
from sid.stores._sql.locking import start_writing
from sid.stores._sql.schema import DOCUMENTS, FAMILIES, NAME_IN_BYTE_ORDER, SHOWN, whole_family

_T = TypeVar("_T")
# At four bytes each, these still fit in an entry of a PostgreSQL index.
MAX_NAME_CHARS = 500
MAX_KEY_CHARS = 100
# PostgreSQL would cut a longer one short.
_MAX_SCHEMA_BYTES = 63
# Both databases count milliseconds in 32 bits.
_MAX_TIMEOUT = 2_000_000
# Few enough that no writer waits long.
_DELETED_AT_ONCE = 200


class SqlStore:
    """Keeps families in SQLite or PostgreSQL, for any number of threads and processes.

    It connects, and creates its tables, when first used.

    Args:
        url: A database URL, or an SQLAlchemy engine, blocking or async. The store connects as the
            engine does, but keeps its connections and their settings apart from the engine's.
        schema: The PostgreSQL schema for the tables. SQLite ignores it.
        timeout: The seconds after which an operation raises `StoreError`, whatever holds it up.
        wal: Whether an SQLite file that the store creates from a URL gets a write-ahead log. Any
            other database keeps its journal mode.
    """

    def __init__(
        self,
        url: str | sa.URL | sa.Engine | AsyncEngine,
        *,
        schema: str | None = None,
        timeout: float = 30.0,
        wal: bool = True,
    ) -> None:
        if not (isinstance(timeout, (int, float)) and 0 < timeout <= _MAX_TIMEOUT):
            raise ValueError(
                f"timeout must be a number of seconds above 0 and up to {_MAX_TIMEOUT:,}, "
                f"got {brief_repr(timeout)}"
            )
        if schema is not None and not (
            _is_printable(schema, _MAX_SCHEMA_BYTES) and len(schema.encode()) <= _MAX_SCHEMA_BYTES
        ):
            raise ValueError(
                f"schema must be a name of 1 to {_MAX_SCHEMA_BYTES} bytes, got {brief_repr(schema)}"
            )
        source = url.sync_engine if isinstance(url, AsyncEngine) else url
        if isinstance(source, sa.Engine):
            check_supported(source.url)
        else:
            source = full_url(source)
        self._database = Database(source, Settings(schema, timeout, wal))

    def family(self, name: str) -> Family:
        """The family of this `name`. Nothing is stored until a document is added to it."""
        return SqlFamily(self._database, _checked(name))

    def transact(self, work: Callable[[sa.Connection], _T]) -> _T:
        """Run `work(connection)` in one transaction, within the time limit, and give its result.

        `work` runs in another thread, and its connection is a blocking one on any driver. If it
        raises, or is still running when the time is up, nothing is committed. On SQLite, `work`
        is run again if it reads and then writes, and another writer has come between.
        """
        return self._database.transact(work)

    def delete_family(self, name: str) -> None:
        """Delete the family of this `name`, and each one named `keyed_name(name, key)`."""
        prefix = keyed_name(_checked(name), "")
        after_prefix = prefix[:-1] + chr(ord(prefix[-1]) + 1)
        is_sqlite = self._database.engine.dialect.name == "sqlite"
        ordered = FAMILIES.c.name if is_sqlite else NAME_IN_BYTE_ORDER
        key = sa.func.substr(FAMILIES.c.name, len(prefix) + 1)
        is_keyed = sa.and_(
            ordered >= prefix,
            ordered < after_prefix,
            # Otherwise it belongs to a longer name, which happens to start like a keyed one.
            sa.func.replace(key, KEY_SEPARATOR, "") == key,
        )
        self._delete_where((FAMILIES.c.name == name) | is_keyed, skip_locked=False)

    def delete_idle(self, longer_than: timedelta) -> int:
        """Delete the families that nothing has read or written for this long, and count them."""
        if not isinstance(longer_than, timedelta) or longer_than < timedelta(0):
            raise ValueError(
                f"longer_than must be a timedelta, 0 or more; got {brief_repr(longer_than)}"
            )
        is_idle = FAMILIES.c.used_at < time.time() - longer_than.total_seconds()
        # A family that is locked is in use, or is being deleted.
        return self._delete_where(is_idle, skip_locked=True)

    def _delete_where(self, condition: sa.ColumnElement[bool], skip_locked: bool) -> int:
        some = sa.select(FAMILIES.c.name).where(condition).limit(_DELETED_AT_ONCE)

        def work(connection: sa.Connection) -> int:
            start_writing(connection)
            names = connection.scalars(some.with_for_update(skip_locked=skip_locked)).all()
            if names:
                connection.execute(FAMILIES.delete().where(FAMILIES.c.name.in_(names)))
                for table in (DOCUMENTS, SHOWN):
                    connection.execute(table.delete().where(whole_family(table).in_(names)))
            return len(names)

        total = 0
        while (count := self._database.on_tables(work)) == _DELETED_AT_ONCE:
            total += count
        return total + count

    def close(self) -> None:
        """Close the idle connections now. The store reconnects if it is used again."""
        self._database.close()

    def __repr__(self) -> str:
        schema = self._database.settings.schema
        options = f", schema={schema!r}" if schema else ""
        return f"SqlStore({public_name(self._database.engine.url)!r}{options})"


def _checked(name: str) -> str:
    if _is_printable(name, MAX_NAME_CHARS):
        return name
    if isinstance(name, str):
        stem, _, key = name.rpartition(KEY_SEPARATOR)
        if _is_printable(stem, MAX_NAME_CHARS) and _is_printable(key, MAX_KEY_CHARS):
            return name
    raise ValueError(
        f"a family's name needs 1 to {MAX_NAME_CHARS} printable characters, got {brief_repr(name)}"
    )


def _is_printable(text: object, limit: int) -> bool:
    return isinstance(text, str) and 0 < len(text) <= limit and text.isprintable()
