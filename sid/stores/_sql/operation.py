"""One call's transactions, under one time limit."""

import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import sqlalchemy as sa

from sid.stores._sql.background import background
from sid.stores._sql.connections import GATE, Connections
from sid.stores._sql.engines import cut_short, milliseconds
from sid.stores._sql.locking import execute_directly

_T = TypeVar("_T")


class OutOfTime(Exception):
    pass


class Operation:
    def __init__(self, engine: sa.Engine, connections: Connections) -> None:
        self._engine = engine
        self._connections = connections
        self._deadline = time.monotonic() + connections.timeout
        self._is_abandoned = False
        # Keeps a connection from being cut short once it has gone on to another operation.
        self._lock = threading.Lock()
        self._in_use: Any = None

    def run(self, steps: Callable[["Operation"], _T]) -> _T:
        """Wait for `steps` until the time is up. After that, they commit nothing more."""

        def call() -> _T:
            with GATE.passing(self._deadline):
                return steps(self)

        is_async = self._engine.dialect.is_async
        if is_async:
            # Waiting at the gate would block the loop, and the operations that a fork waits for.
            with GATE.passing(self._deadline):
                return self._result(background().start(lambda: steps(self), is_async))
        return self._result(background().start(call, is_async))

    def _result(self, future: concurrent.futures.Future[_T]) -> _T:
        try:
            future.exception(self._deadline - time.monotonic())
        except BaseException as error:
            with self._lock:
                self._is_abandoned = True
                if self._in_use is not None:
                    cut_short(self._in_use)
            # SQLite's waits end by themselves, and a cancellation would break off its clean-up.
            if self._engine.dialect.name != "sqlite":
                future.cancel()
            if isinstance(error, concurrent.futures.TimeoutError):
                # If the network has dropped this connection, it has dropped the idle ones too.
                self._connections.close(wait=False)
                raise OutOfTime from None
            raise
        return future.result()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with contextlib.ExitStack() as stack:
            try:
                connection = stack.enter_context(self._begun())
            except _Stale:
                self._check_time()
                # The server has restarted or hung up, so the other idle ones are no better.
                self._connections.pool.dispose()
                connection = stack.enter_context(self._begun(may_be_stale=False))
            yield connection
            self._check_time()
            connection.commit()

    @contextlib.contextmanager
    def _begun(self, may_be_stale: bool = True) -> Iterator[sa.Connection]:
        pooled = self._connections.pool.connect()
        connection = None
        try:
            with self._lock:
                self._in_use = pooled.driver_connection
            self._check_time()
            try:
                connection = sa.Connection(self._engine, pooled)
                self._begin(connection)
            except Exception as error:
                if may_be_stale:
                    raise _Stale from error
                raise
            yield connection
        except BaseException:
            # Closing rolls back without a word from the server, whatever state it is in.
            self._let_go()
            if pooled.is_valid:
                (connection or pooled).invalidate()
            raise
        finally:
            self._let_go()
            (connection or pooled).close()

    def _begin(self, connection: sa.Connection) -> None:
        if connection.in_transaction():
            connection.commit()  # What the engine's listeners have set up.
        pooled: Any = connection.connection
        if connection.dialect.name == "sqlite":
            connection.begin()
            # The driver would begin only at the first write, and under AUTOCOMMIT never.
            if not pooled.driver_connection.in_transaction:
                execute_directly(connection, "BEGIN")
            return
        # Whoever has waited for a family's lock must then see what its holder wrote.
        connection.dialect.set_isolation_level(pooled.dbapi_connection, "READ COMMITTED")
        connection.begin()
        # The server must give up too, or a client that is gone would keep its place or its locks.
        limit = milliseconds(self._connections.timeout)
        execute_directly(
            connection,
            f"SELECT set_config('statement_timeout', '{limit}', true), "
            f"set_config('idle_in_transaction_session_timeout', '{limit}', true)",
        )

    def _let_go(self) -> None:
        with self._lock:
            self._in_use = None

    def _check_time(self) -> None:
        if self._is_abandoned:
            raise OutOfTime


class _Stale(Exception):
    """A connection failed before any work was done on it."""
