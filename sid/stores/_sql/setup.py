"""Finds our tables, or creates them. Any number of processes may do so at once."""

import contextlib
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.schema import CreateIndex, CreateSchema, CreateTable

from sid._errors import StoreError
from sid.stores._codec import check_version
from sid.stores._sql.locking import execute_directly, start_writing
from sid.stores._sql.schema import FAMILIES, INSERTS, METADATA, NAME_INDEX, SCHEMA_VERSION, VERSION

# "sid" in ASCII.
_SETUP_LOCK = sa.select(sa.func.pg_advisory_xact_lock(0x736964))
_STORED_VERSION = sa.select(sa.func.max(VERSION.c.version))
# The catalogue, unlike the tables themselves, can be asked about any schema by any role.
_FIND_TABLES = sa.text("""
    SELECT nspname AS schema, current_database() || '/' || t.oid AS identity,
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(t.oid, 'SELECT')
            AND has_table_privilege(t.oid, 'INSERT') AS is_usable,
        pg_has_role(t.relowner, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE')
            AND NOT pg_is_in_recovery() AND NOT EXISTS (
                SELECT FROM pg_class WHERE relname = :index AND relnamespace = n.oid
            ) AS needs_index
    FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace
    WHERE t.relname = 'sid_families'
        AND coalesce(nspname = CAST(:schema AS text), pg_table_is_visible(t.oid))
""").bindparams(index=NAME_INDEX.name)


class Place(NamedTuple):
    schema: str | None
    # Tells these tables from others: SQLite's file, or PostgreSQL's database and object id.
    identity: str


def use_schema(connection: sa.Connection, schema: str | None) -> None:
    if schema is not None:
        connection.execution_options(schema_translate_map={None: schema})


def switch_to_wal(connection: sa.Connection) -> None:
    """Readers then never wait for a writer."""
    execute_directly(connection, "COMMIT")
    # If this fails, another process is doing the same.
    with contextlib.suppress(sa.exc.OperationalError):
        connection.exec_driver_sql("PRAGMA journal_mode=WAL").close()
    execute_directly(connection, "BEGIN")


def prepare(connection: sa.Connection, schema: str | None, expected: Place | None) -> Place:
    if connection.dialect.name == "sqlite":
        return _prepare_sqlite(connection)
    default = connection.schema_for_object(VERSION)
    found = _find(connection, schema, default)
    if expected and (not found or found.identity != expected.identity):
        raise StoreError(
            "this store was pickled with an engine whose URL alone does not lead to the same "
            "tables; give SqlStore a complete URL"
        )
    if not found or found.needs_index:
        connection.execute(_SETUP_LOCK)
        # Whoever held the lock may have done it all, and be writing documents by now.
        found = _find(connection, schema, default)
    use_schema(connection, found.schema if found else schema)
    if not (found and _has_version(connection)):
        if schema and not found and not sa.inspect(connection).has_schema(schema):
            connection.execute(CreateSchema(schema))
        _create(connection)
        found = _find(connection, schema, default)
    if found.needs_index:
        connection.execute(CreateIndex(NAME_INDEX, if_not_exists=True))
    return Place(found.schema, found.identity)


def _find(connection: sa.Connection, schema: str | None, default: str | None) -> Any:
    found = connection.execute(_FIND_TABLES, {"schema": schema or default}).first()
    if found or not schema:
        return found
    earlier = connection.execute(_FIND_TABLES, {"schema": default}).first()
    if not (earlier and earlier.is_usable):
        return None
    # Version 1 kept a `SidMemory`'s families in the default schema, named after its own.
    name = sa.table(FAMILIES.name, sa.column("name", sa.Text), schema=earlier.schema).c.name
    is_ours = sa.exists().where(name.startswith(f"{schema}.", autoescape=True))
    return earlier if connection.scalar(sa.select(is_ours)) else None


def _prepare_sqlite(connection: sa.Connection) -> Place:
    is_there = sa.inspect(connection).has_table(VERSION.name, connection.schema_for_object(VERSION))
    if not (is_there and _has_version(connection)):
        start_writing(connection)
        _create(connection)
    return Place(None, connection.exec_driver_sql("PRAGMA database_list").all()[0].file)


def _has_version(connection: sa.Connection) -> bool:
    version = connection.scalar(_STORED_VERSION)
    if version is not None:
        check_version(version, SCHEMA_VERSION, "the database")
    return version is not None


def _create(connection: sa.Connection) -> None:
    for table in METADATA.tables.values():
        connection.execute(CreateTable(table, if_not_exists=True))
        for index in table.indexes - {NAME_INDEX}:
            connection.execute(CreateIndex(index, if_not_exists=True))
    insert = INSERTS[connection.dialect.name](VERSION)
    connection.execute(insert.on_conflict_do_nothing(), {"version": SCHEMA_VERSION})
