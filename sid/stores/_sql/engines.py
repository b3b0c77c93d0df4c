"""Engines from URLs, and what each driver needs to be told."""

import contextlib
import math
import os
import socket
import sqlite3
from typing import Any

import sqlalchemy as sa

from sid._checks import brief_repr


def check_supported(url: sa.URL) -> None:
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise ValueError(f"SqlStore supports SQLite and PostgreSQL, not {url.get_backend_name()}")
    in_memory = not url.database or ":memory:" in url.database or url.query.get("mode") == "memory"
    if url.get_backend_name() == "sqlite" and in_memory:
        raise ValueError("SqlStore needs a file, as in sqlite:///sid.db; for memory, give no store")


def full_url(address: str | sa.URL) -> sa.URL:
    """The URL with its driver named, and with a path that holds in any working directory."""
    if not isinstance(address, (str, sa.URL)):
        raise TypeError(f"SqlStore takes a URL or an SQLAlchemy engine, got {brief_repr(address)}")
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        # SQLAlchemy's own message may quote the password.
        raise ValueError(
            "SqlStore needs a URL such as sqlite:///sid.db or postgresql://user@host/database"
        ) from None
    if "@" in (url.host or ""):
        # The rest of the password has been taken for the host, which errors would print.
        raise ValueError("an '@' in a URL's password must be written as %40")
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
    check_supported(url)
    if url.drivername == "sqlite+aiosqlite":
        # It only runs `sqlite3` in a thread, as we do.
        url = url.set(drivername="sqlite")
    if url.get_backend_name() == "sqlite" and "uri" not in url.query:
        url = url.set(database=os.path.abspath(url.database or ""))
    return url


def public_name(url: sa.URL) -> str:
    """Without the password, which may also be in the query."""
    return url.set(query={}).render_as_string(hide_password=True)


def engine_for(url: sa.URL, timeout: float) -> sa.Engine:
    # The caller stops waiting in any case. This frees the thread that was connecting.
    needs_limit = url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query
    arguments = {"connect_timeout": math.ceil(timeout) + 1} if needs_limit else {}
    return sa.create_engine(url, pool_timeout=timeout, connect_args=arguments)


def pool_beside(engine: sa.Engine, timeout: float) -> sa.Pool:
    """Connections made as the engine makes them, whose settings never reach the engine's own."""
    pool = engine.pool
    if isinstance(pool, (sa.QueuePool, sa.NullPool)):
        pool = pool.recreate()
    else:
        # The other kinds would let two transactions share a connection.
        kind = sa.AsyncAdaptedQueuePool if engine.dialect.is_async else sa.QueuePool
        pool = kind(pool._creator, dialect=engine.dialect, _dispatch=pool.dispatch)
    # A transaction's first statement is our ping, and one that can be cut short.
    pool._pre_ping = False
    driver = engine.dialect.driver

    @sa.event.listens_for(pool, "connect", insert=True)
    def configure(connection: Any, record: Any) -> None:
        # Behind pgbouncer, the next transaction may not find a statement that this one prepared.
        if driver == "psycopg":
            record.driver_connection.prepare_threshold = None
        elif driver == "asyncpg":
            record.driver_connection._stmt_cache_enabled = False
            connection._prepared_statement_cache = None
            connection._prepared_statement_name_func = lambda: ""
        elif own := _sqlite_of(record.driver_connection):
            own.execute(f"PRAGMA busy_timeout = {milliseconds(timeout)}")
            if hasattr(own, "autocommit"):
                # With Python 3.12's `autocommit=True`, `commit` would do nothing.
                own.autocommit = -1

    if driver == "asyncpg":
        # Its `close` would wait for the server, which may be stuck.
        sa.event.listen(
            pool, "close", lambda connection, _: connection.driver_connection.terminate()
        )
    return pool


def milliseconds(timeout: float) -> int:
    return math.ceil(timeout * 1000)


def cut_short(driver_connection: Any) -> None:
    """Make a call that another thread has begun on this connection fail now."""
    # The connection may have just been closed, and each driver has its own error for that.
    with contextlib.suppress(Exception):
        if own := _sqlite_of(driver_connection):
            own.interrupt()
        else:
            # Asking the server to cancel would not do, since it may be the server that is stuck.
            with socket.socket(fileno=socket.dup(driver_connection.fileno())) as twin:
                twin.shutdown(socket.SHUT_RDWR)


def _sqlite_of(driver_connection: Any) -> sqlite3.Connection | None:
    inner = getattr(driver_connection, "_connection", driver_connection)
    return inner if isinstance(inner, sqlite3.Connection) else None
