"""Runs transactions from any thread, on a blocking driver or an async one."""

import asyncio
import functools
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncEngine

from sid._errors import StoreError
from sid.stores._sql.schema import prepare

_T = TypeVar("_T")
# Seconds to wait for a connection, or for SQLite's write lock.
_TIMEOUTS = {
    "pysqlite": {"timeout": 30},
    "aiosqlite": {"timeout": 30},
    "psycopg": {"connect_timeout": 10},
    "psycopg2": {"connect_timeout": 10},
    "asyncpg": {"timeout": 10},
}


def is_in_memory(url: sa.URL) -> bool:
    in_memory = not url.database or ":memory:" in url.database or url.query.get("mode") == "memory"
    return url.get_backend_name() == "sqlite" and in_memory


def engine_for(address: str | sa.URL) -> sa.Engine:
    url = sa.make_url(address)
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
    _check_supported(url)
    timeouts = _TIMEOUTS.get(url.get_driver_name(), {})
    return sa.create_engine(
        url,
        pool_pre_ping=True,
        connect_args={name: seconds for name, seconds in timeouts.items() if name not in url.query},
    )


def _check_supported(url: sa.URL) -> None:
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise ValueError(f"SqlStore supports SQLite and PostgreSQL, not {url.get_backend_name()}")
    if is_in_memory(url):
        raise ValueError("SqlStore needs a file, as in sqlite:///sid.db; for memory, give no store")


class Database:
    def __init__(self, engine: sa.Engine) -> None:
        _check_supported(engine.url)
        self.engine = engine
        self._process = os.getpid()
        self._is_prepared = False

    def transact(self, work: Callable[[sa.Connection], _T]) -> _T:
        """Run `work` in one transaction, and return once that is durable."""
        if self._process != os.getpid():
            # A forked child must not talk over its parent's connections.
            self.engine.dispose(close=False)
            self._process = os.getpid()
        try:
            if not self._is_prepared:
                self._run(prepare)
                self._is_prepared = True
            return self._run(work)
        except Exception as error:
            if not self._comes_from_database(error):
                raise
            # The driver's own error names the cause without the statement's parameters.
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0][:200]
            place = self.engine.url.set(query={}).render_as_string(hide_password=True)
            raise StoreError(f"cannot use the database at {place}: {cause}") from error

    def _comes_from_database(self, error: Exception) -> bool:
        # asyncpg's errors at connection time reach us unwrapped.
        from_driver = type(error).__module__.partition(".")[0] == self.engine.driver
        wrapped = (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError, asyncio.TimeoutError)
        return from_driver or isinstance(error, wrapped)

    def _run(self, work: Callable[[sa.Connection], _T]) -> _T:
        if self.engine.dialect.is_async:
            return run_on_own_loop(self._run_async(work))
        with self.engine.begin() as connection:
            return work(connection)

    async def _run_async(self, work: Callable[[sa.Connection], _T]) -> _T:
        async with AsyncEngine(self.engine).begin() as connection:
            return await connection.run_sync(work)

    def close(self) -> None:
        if self.engine.dialect.is_async:
            run_on_own_loop(AsyncEngine(self.engine).dispose())
        else:
            self.engine.dispose()


def run_on_own_loop(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """An async driver's connections belong to one loop, and it cannot be a caller's."""
    with _LOOP_LOCK:
        loop = _own_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


_LOOP_LOCK = threading.Lock()


@functools.cache
def _own_loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"sid-sql-{process}", daemon=True).start()
    return loop
