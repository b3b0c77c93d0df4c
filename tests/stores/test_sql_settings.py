"""The store on databases, poolers and engines that were set up for something else."""

import contextvars
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from support.sql import (
    POSTGRES_WAYS,
    SQLITE_WAYS,
    add,
    family,
    new_database,
    source,
    sql,
    stored,
)

import sid

ENGINES = [way for way in SQLITE_WAYS + POSTGRES_WAYS if way.endswith("engine")]


def assert_concurrent_writes_hold(store, writes=40):
    def write(number):
        cache = family(store)
        # So few ids that writers want the same one.
        cache.model_facing_id_stream = sid.IdStream(length=2)
        id_ = add(cache, number)
        store.family("f").note_shown({id_: [(0, 4)]})
        return cache.to_data_id(id_)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write, range(writes))) == list(range(writes))


@pytest.mark.parametrize("way", POSTGRES_WAYS)
@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_a_database_with_a_stricter_default_isolation(postgres, way, level):
    url = postgres.new_database(default_transaction_isolation=level)
    assert_concurrent_writes_hold(sid.SqlStore(source(way, url)))


@pytest.mark.parametrize("way", ENGINES)
@pytest.mark.parametrize("is_option", [False, True])
def test_an_autocommit_engine_still_gives_transactions(request, way, is_option):
    url, setting = new_database(way, request), {"isolation_level": "AUTOCOMMIT"}
    engine = (
        source(way, url).execution_options(**setting) if is_option else source(way, url, **setting)
    )
    store = sid.SqlStore(engine)
    assert_concurrent_writes_hold(store)

    def fail(connection):
        connection.exec_driver_sql("DELETE FROM sid_documents")
        raise LookupError

    with pytest.raises(LookupError):
        store.transact(fail)
    assert len(stored(url)) == 40


@pytest.mark.parametrize("way", POSTGRES_WAYS)
def test_pgbouncer_in_transaction_mode(pgbouncer, way):
    store = sid.SqlStore(source(way, pgbouncer.new_database()))
    assert_concurrent_writes_hold(store, 60)
    prepared = sa.text("SELECT name FROM pg_prepared_statements")
    assert store.transact(lambda connection: connection.scalars(prepared).all()) == []
    store.delete_family("f")
    assert store.family("f").is_empty()


def test_no_setting_stays_on_a_server_connection_that_others_get_next(pgbouncer):
    url = pgbouncer.new_database()
    add(family(sid.SqlStore(url)), "d")
    assert sql(url, "SHOW statement_timeout") == [("0",)]
    assert sql(url, "SELECT name FROM pg_prepared_statements") == []


def test_the_users_postgresql_connections_keep_their_settings(postgres):
    engine = source("psycopg engine", postgres.new_database(), isolation_level="SERIALIZABLE")
    store = sid.SqlStore(engine, schema="ours", timeout=5)
    add(family(store), "d")
    with engine.connect() as connection:
        assert connection.exec_driver_sql("SHOW transaction_isolation").scalar() == "serializable"
        assert connection.exec_driver_sql("SHOW statement_timeout").scalar() == "0"
        assert connection.connection.driver_connection.prepare_threshold is not None
        assert not connection.get_execution_options()
    store.close()
    assert engine.pool.checkedin() == 1
    engine.dispose()


@pytest.mark.parametrize("pool", [sa.QueuePool, sa.NullPool, sa.StaticPool, sa.SingletonThreadPool])
def test_the_users_sqlite_transaction_is_not_ours_on_any_pool(tmp_path, pool):
    url = f"sqlite:///{tmp_path}/own.db"
    engine = sa.create_engine(url, poolclass=pool, connect_args={"timeout": 7})
    with engine.connect() as connection:
        connection.exec_driver_sql("CREATE TEMP TABLE draft (n)")
        connection.exec_driver_sql("INSERT INTO draft VALUES (1)")
        assert_concurrent_writes_hold(sid.SqlStore(engine), 16)
        connection.rollback()
        assert connection.exec_driver_sql("SELECT count(*) FROM draft").scalar() == 0
        assert connection.exec_driver_sql("PRAGMA busy_timeout").scalar() == 7000
    engine.dispose()


@pytest.mark.skipif(sys.version_info < (3, 12), reason="sqlite3 has no `autocommit` yet")
@pytest.mark.parametrize("way", ["pysqlite engine", "aiosqlite engine"])
@pytest.mark.parametrize("autocommit", [False, True])
def test_either_of_sqlite3s_newer_transaction_modes(tmp_path, way, autocommit):
    url = f"sqlite:///{tmp_path}/own.db"
    store = sid.SqlStore(source(way, url, connect_args={"autocommit": autocommit}))
    assert_concurrent_writes_hold(store, 16)
    assert len(stored(url)) == 16


def test_an_sqlite_engine_that_begins_its_own_transactions(tmp_path):
    engine = sa.create_engine(f"sqlite:///{tmp_path}/own.db", isolation_level="AUTOCOMMIT")
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    store = sid.SqlStore(engine)
    assert_concurrent_writes_hold(store, 16)
    store.delete_family("f")


@pytest.mark.parametrize("way", ["psycopg engine", "asyncpg engine"])
def test_the_engines_listeners_see_the_callers_context(postgres, way):
    engine, tenant = source(way, postgres.new_database()), contextvars.ContextVar("tenant")

    @sa.event.listens_for(getattr(engine, "sync_engine", engine), "begin")
    def pick(connection):
        connection.exec_driver_sql(f"SET LOCAL application_name = '{tenant.get()}'")

    tenant.set("acme")
    name = sa.text("SHOW application_name")
    assert sid.SqlStore(engine).transact(lambda connection: connection.scalar(name)) == "acme"


@pytest.mark.parametrize("way", SQLITE_WAYS)
@pytest.mark.parametrize("is_there", [False, True])
@pytest.mark.parametrize("options", [{}, {"wal": False}])
def test_only_a_file_that_we_create_gets_a_write_ahead_log(tmp_path, way, is_there, options):
    url = f"sqlite:///{tmp_path}/chat.db"
    if is_there:
        sql(url, "CREATE TABLE chat (text)")
    add(family(sid.SqlStore(source(way, url), **options)), "d")
    is_ours = way.endswith("url") and not is_there and not options
    assert sql(url, "PRAGMA journal_mode") == [("wal" if is_ours else "delete",)]


@pytest.mark.parametrize("wal", [False, True])
def test_a_file_that_is_deleted_is_not_written_to_any_more(tmp_path, wal):
    url = f"sqlite:///{tmp_path}/sid.db"
    cache = family(sid.SqlStore(url, wal=wal))
    add(cache, "old"), add(cache, "older")
    os.remove(tmp_path / "sid.db")
    add(cache, "new")
    assert stored(url) == ["new"]


def test_a_relative_path_is_fixed_when_the_store_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = sid.SqlStore("sqlite:///sid.db")
    monkeypatch.chdir(tmp_path.parent)
    add(family(store), "d")
    assert stored(f"sqlite:///{tmp_path}/sid.db") == ["d"]
