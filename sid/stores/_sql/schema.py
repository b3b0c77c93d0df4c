"""The tables, and their version."""

import contextlib

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.schema import CreateIndex, CreateTable

from sid.stores._codec import check_version

SCHEMA_VERSION = 1
# "sid" in ASCII.
_SETUP_LOCK = 0x736964

_METADATA = sa.MetaData()
VERSION = sa.Table("sid_schema", _METADATA, sa.Column("version", sa.Integer, primary_key=True))
FAMILIES = sa.Table(
    "sid_families",
    _METADATA,
    sa.Column("name", sa.Text, primary_key=True),
    # Seconds since the epoch.
    sa.Column("used_at", sa.Double, nullable=False, index=True),
)
DOCUMENTS = sa.Table(
    "sid_documents",
    _METADATA,
    sa.Column("family", sa.Text),
    sa.Column("id", sa.Text),
    # A digest of `data_id`, which may be too long to index.
    sa.Column("key", sa.Text, nullable=False),
    # JSON held as text, since PostgreSQL's JSON types refuse NUL and reorder keys.
    sa.Column("data_id", sa.Text, nullable=False),
    sa.Column("record", sa.Text, nullable=False),
    sa.PrimaryKeyConstraint("id", "family"),
    sa.UniqueConstraint("key", "family"),
)
SHOWN = sa.Table(
    "sid_shown",
    _METADATA,
    sa.Column("family", sa.Text),
    sa.Column("id", sa.Text),
    sa.Column("span_start", sa.Integer),
    sa.Column("span_end", sa.Integer),
    sa.PrimaryKeyConstraint("id", "family", "span_start", "span_end"),
)


def whole_family(table: sa.Table) -> sa.ColumnElement[str]:
    """The family's name, in the one form that is indexed for finding all of its rows.

    PostgreSQL takes a family that is new to its statistics for an empty one. Given any index that
    starts with the plain column, it would walk the whole family to look up a few ids.
    """
    return table.c.family + sa.literal_column("''", sa.Text)


sa.Index("ix_sid_documents_family", whole_family(DOCUMENTS))
sa.Index("ix_sid_shown_family", whole_family(SHOWN))


def upsert(connection: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)


def prepare(connection: sa.Connection) -> None:
    """Create the tables if need be. Any number of processes may do so at once."""
    if _is_prepared(connection):
        return
    if connection.dialect.name == "sqlite":
        # Readers then never wait for a writer. If this fails, another process is doing the same.
        with contextlib.suppress(sa.exc.OperationalError):
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETUP_LOCK)))
        # Whoever held the lock may have done it all, and be writing documents by now.
        if _is_prepared(connection):
            return
    for table in _METADATA.tables.values():
        connection.execute(CreateTable(table, if_not_exists=True))
        for index in table.indexes:
            connection.execute(CreateIndex(index, if_not_exists=True))
    connection.execute(
        upsert(connection, VERSION).on_conflict_do_nothing(), {"version": SCHEMA_VERSION}
    )


def _is_prepared(connection: sa.Connection) -> bool:
    if not sa.inspect(connection).has_table(VERSION.name, connection.schema_for_object(VERSION)):
        return False
    version = connection.scalar(sa.select(sa.func.max(VERSION.c.version)))
    if version is not None:
        check_version(version, SCHEMA_VERSION, "the database")
    return version is not None
