"""Looking into a database without the store, and the ways to hand a store that database."""

import contextlib
import sqlite3

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import create_async_engine

import sid

SQLITE_WAYS = ["pysqlite url", "pysqlite engine", "aiosqlite url", "aiosqlite engine"]
POSTGRES_WAYS = [
    f"{driver} {form}"
    for driver in ("psycopg", "psycopg_async", "asyncpg")
    for form in ("url", "engine")
]
# One for each driver that does the work.
DRIVERS = ["pysqlite url", "aiosqlite engine", "psycopg url", "psycopg_async url", "asyncpg engine"]


def connect(url):
    """A connection on which each statement commits, unless a `BEGIN` came before it."""
    if url.startswith("sqlite"):
        return contextlib.closing(sqlite3.connect(sa.make_url(url).database, isolation_level=None))
    import psycopg

    return contextlib.closing(psycopg.connect(url, autocommit=True))


def sql(url, statement, parameters=None):
    with connect(url) as connection:
        cursor = connection.execute(statement, parameters or ())
        return cursor.fetchall() if cursor.description else None


def source(way, url, **engine_options):
    """What a user would pass to `SqlStore`."""
    driver, form = way.split()
    address = url.replace("://", f"+{driver}://", 1)
    if form == "url":
        return address
    create = sa.create_engine if driver in ("pysqlite", "psycopg") else create_async_engine
    return create(address, **engine_options)


def new_database(way, request):
    if way in SQLITE_WAYS:
        return f"sqlite:///{request.getfixturevalue('tmp_path')}/sid.db"
    return request.getfixturevalue("postgres").new_database()


def family(store, name="f"):
    return sid.DocumentCache(store=store, family=name)


def add(cache, name):
    return cache.add_document(name, {"content": f"text {name}"})


def stored(url, table="sid_documents"):
    """The `data_id` of every document, if all are short texts."""
    return sorted(text.strip('"') for (text,) in sql(url, f"SELECT data_id FROM {table}"))
