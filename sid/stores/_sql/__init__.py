"""Families in SQLite or PostgreSQL."""

from sid._extras import require

require("sql", "sqlalchemy")

from sid.stores._sql.store import SqlStore  # noqa: E402

__all__ = ["SqlStore"]
