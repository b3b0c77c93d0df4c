"""SQLite has one lock for all writers, where PostgreSQL has one for each row."""

import contextlib
import sqlite3
from typing import Any

import sqlalchemy as sa

_BRIEF_MILLISECONDS = 200


def execute_directly(connection: sa.Connection, *statements: str) -> None:
    """For statements that only steer a transaction, which SQLAlchemy need not see."""
    cursor = connection.connection.cursor()
    for statement in statements:
        cursor.execute(statement)
    cursor.close()


def start_writing(connection: sa.Connection) -> None:
    """Wait for SQLite's write lock, which it refuses at once to a transaction that has read."""
    if connection.dialect.name == "sqlite":
        execute_directly(connection, "COMMIT", "BEGIN IMMEDIATE")


def is_refused_lock(error: sa.exc.OperationalError) -> bool:
    return isinstance(error.orig, sqlite3.Error) and "database is locked" in str(error.orig)


def write_unless_busy(
    connection: sa.Connection, statement: sa.Executable, parameters: dict[str, Any]
) -> None:
    """End a reading transaction with a write that is not worth a wait for SQLite's lock."""
    if connection.dialect.name != "sqlite":
        connection.execute(statement, parameters)
        return
    usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
    execute_directly(connection, f"PRAGMA busy_timeout = {_BRIEF_MILLISECONDS}")
    with contextlib.suppress(
        sa.exc.OperationalError, connection.dialect.loaded_dbapi.OperationalError
    ):
        start_writing(connection)
        connection.execute(statement, parameters)
        execute_directly(connection, "COMMIT")
    connection.connection.rollback()
    execute_directly(connection, f"PRAGMA busy_timeout = {usual}")
