"""One store's database: where its tables are, and how failures are reported."""

import asyncio
import os
import uuid
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from sid._errors import StoreError
from sid.stores._codec import digest
from sid.stores._sql import setup
from sid.stores._sql.connections import Connections
from sid.stores._sql.engines import public_name
from sid.stores._sql.inherited import file_at
from sid.stores._sql.locking import is_refused_lock, start_writing
from sid.stores._sql.operation import Operation, OutOfTime

_T = TypeVar("_T")


class Settings(NamedTuple):
    schema: str | None
    timeout: float
    wal: bool
    # For a copy that has only an engine's URL: the tables that it must find there.
    expected: setup.Place | None = None


class Database:
    def __init__(self, source: sa.URL | sa.Engine, settings: Settings) -> None:
        self._connections = Connections.to(source, settings.timeout)
        self._has_own_engine = isinstance(source, sa.URL)
        self.engine = source if isinstance(source, sa.Engine) else self._connections.engine
        self.settings = settings
        self._place: setup.Place | None = None
        self._file: tuple[int, int] | None = None
        self._handle = uuid.uuid4().hex
        _BY_HANDLE[self._handle] = self
        url = self.engine.url
        schemas = self.engine.get_execution_options().get("schema_translate_map") or {}
        # The same in every process that is given the same address.
        self.token = digest(
            (str(url.difference_update_query(["password"])), settings.schema or schemas.get(None))
        )
        if url.get_backend_name() == "sqlite" and "uri" not in url.query:
            self._connections.path = self._connections.path or os.path.realpath(url.database or "")

    def transact(self, work: Callable[[sa.Connection], _T]) -> _T:
        """Run `work` in one transaction, and return once that is durable."""

        def steps(operation: Operation) -> _T:
            self._follow_file()
            try:
                with operation.transaction() as connection:
                    return work(connection)
            except sa.exc.OperationalError as error:
                if not is_refused_lock(error):
                    raise
            with operation.transaction() as connection:
                start_writing(connection)
                return work(connection)

        return self._run(steps)

    def on_tables(self, work: Callable[[sa.Connection], _T]) -> _T:
        """Like `transact`, for work on our tables."""

        def steps(operation: Operation) -> _T:
            place = self._prepared(operation)
            with operation.transaction() as connection:
                setup.use_schema(connection, place.schema if self.settings.schema else None)
                return work(connection)

        return self._run(steps)

    def _prepared(self, operation: Operation) -> setup.Place:
        self._follow_file()
        if place := self._place:
            return place
        path = self._connections.path
        is_new = path is not None and not os.path.exists(path)
        with operation.transaction() as connection:
            if is_new and self.settings.wal and self._has_own_engine:
                setup.switch_to_wal(connection)
            place = setup.prepare(connection, self.settings.schema, self.settings.expected)
        if self.engine.dialect.name == "sqlite":
            self._connections.path = place.identity
            self._file = file_at(place.identity)
        self._place = place
        return place

    def _follow_file(self) -> None:
        """An open connection would go on writing to a file that has been deleted or replaced."""
        if path := self._connections.path:
            file = file_at(path)
            if file != self._file:
                self._place = None
            if file != self._connections.file:
                self._connections.pool.dispose()
                self._connections.file = file

    def _run(self, steps: Callable[[Operation], _T]) -> _T:
        try:
            return Operation(self.engine, self._connections).run(steps)
        except OutOfTime:
            raise self._error(
                f"no answer within the timeout of {self.settings.timeout:g} s"
            ) from None
        except Exception as error:
            if not self._comes_from_database(error):
                raise
            # If the tables have been dropped, the next call makes them again.
            self._place = None
            # The driver's own error names the cause without the statement's parameters.
            cause = getattr(error, "orig", None) or error
            text = str(cause).strip().partition("\n")[0][:200]
            raise self._error(text or type(cause).__name__) from cause

    def _error(self, cause: str) -> StoreError:
        return StoreError(f"cannot use the database at {public_name(self.engine.url)}: {cause}")

    def _comes_from_database(self, error: Exception) -> bool:
        # asyncpg's errors at connection time reach us unwrapped.
        from_driver = type(error).__module__.partition(".")[0] == self.engine.driver
        kinds = (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError, asyncio.TimeoutError)
        return from_driver or isinstance(error, (*kinds, self.engine.dialect.loaded_dbapi.Error))

    def close(self) -> None:
        self._connections.close()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Database":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        url, settings = self.engine.url, self.settings
        if not self._has_own_engine:
            # An engine cannot be pickled, and its URL alone may lead somewhere else.
            place = self._place or self._run(self._prepared)
            if self.engine.dialect.name == "sqlite":
                url = sa.URL.create("sqlite", database=place.identity)
            else:
                url = url.set(drivername=f"postgresql+{self.engine.driver}")
            settings = settings._replace(schema=place.schema, wal=False, expected=place)
        return _restored, (self._handle, url, settings, self.token)


# In this process and those forked from it, a pickle leads back to the same object.
_BY_HANDLE: weakref.WeakValueDictionary[str, Database] = weakref.WeakValueDictionary()


def _restored(handle: str, url: sa.URL, settings: Settings, token: str) -> Database:
    if (database := _BY_HANDLE.get(handle)) is None:
        database = Database(url, settings)
        database.token = token
        del _BY_HANDLE[database._handle]
        database._handle = handle
        _BY_HANDLE[handle] = database
    return database
