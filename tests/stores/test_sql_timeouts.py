"""Whatever holds an operation up, it ends in a `StoreError`, and the store works afterwards."""

import datetime
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from support.machine import eventually
from support.sql import (
    DRIVERS,
    POSTGRES_WAYS,
    add,
    connect,
    family,
    new_database,
    source,
    sql,
    stored,
)

import sid

# None of these waits would ever end by itself, so the tests need no clock.
pytestmark = pytest.mark.timeout(60)
LIMIT = 1.5


def out_of_time():
    return pytest.raises(sid.StoreError, match=r"time|locked")


def warm(way, url, **engine_options):
    """A store with a connection. Its tables are made without the short limit."""
    add(family(sid.SqlStore(url)), "before")
    store = sid.SqlStore(source(way, url, **engine_options), timeout=LIMIT)
    assert "before" in family(store)
    return store


@pytest.mark.parametrize("way", POSTGRES_WAYS)
def test_a_paused_backend(postgres, way):
    url = postgres.new_database()
    store = warm(way, url, pool_pre_ping=True)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(store.transact, [lambda own: own.scalar(sa.func.pg_sleep(0.1))] * 3))
    cache = family(store)
    with postgres.paused(url) as paused:
        with out_of_time():
            add(cache, "during")
        add(cache, "after")
    eventually(lambda: set(paused).isdisjoint(postgres.backends(url)))
    assert stored(url) == ["after", "before"]


def test_a_paused_backend_behind_pgbouncer(postgres, pgbouncer):
    url = pgbouncer.new_database()
    cache = family(warm("psycopg url", url))
    with postgres.paused(url), out_of_time():
        cache.get_document("before")
    assert "before" in cache


@pytest.mark.parametrize("way", POSTGRES_WAYS)
def test_a_server_that_accepts_and_never_answers(way):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"postgresql://sid@127.0.0.1:{mute.getsockname()[1]}/db"
        with out_of_time():
            add(family(sid.SqlStore(source(way, url), timeout=0.3)), "d")


@pytest.mark.parametrize("way", DRIVERS)
def test_a_lock_that_is_never_released(request, way):
    url = new_database(way, request)
    store = warm(way, url)
    sql(url, "UPDATE sid_families SET used_at = 0")
    with connect(url) as other:
        other.execute("BEGIN")
        other.execute("UPDATE sid_families SET used_at = 1")
        with out_of_time():
            add(family(store), "during")
        assert "before" in family(store)
        if url.startswith("postgresql"):
            waiting = "SELECT FROM pg_locks WHERE NOT granted"
            eventually(lambda: not sql(url, waiting))
    add(family(store), "after")
    assert stored(url) == ["after", "before"]


@pytest.mark.parametrize(
    "operation",
    [
        lambda store: store.family("f").is_empty(),
        lambda store: store.family("f").note_shown({"1": [(0, 1)]}),
        lambda store: store.delete_family("f"),
        lambda store: store.delete_idle(datetime.timedelta(0)),
    ],
)
def test_every_kind_of_operation_has_the_limit(database_url, operation):
    add(family(sid.SqlStore(database_url, wal=False)), "d")
    is_sqlite = database_url.startswith("sqlite")
    with connect(database_url) as other:
        other.execute("BEGIN EXCLUSIVE" if is_sqlite else "BEGIN; LOCK TABLE sid_families")
        with out_of_time():
            operation(sid.SqlStore(database_url, timeout=0.2))
    assert stored(database_url) == ["d"]


@pytest.mark.parametrize("way", DRIVERS)
def test_an_endless_query_is_stopped(request, way):
    store, ended = warm(way, new_database(way, request)), threading.Event()
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n"

    def work(connection):
        try:
            connection.exec_driver_sql(endless)
        finally:
            ended.set()

    with out_of_time():
        store.transact(work)
    assert ended.wait(20)


@pytest.mark.parametrize("way", DRIVERS)
def test_work_that_ends_too_late_commits_nothing(request, way):
    url, go_on = new_database(way, request), threading.Event()
    store = warm(way, url)

    def work(connection):
        connection.exec_driver_sql("DELETE FROM sid_documents")
        go_on.wait()

    try:
        with out_of_time():
            store.transact(work)
    finally:
        go_on.set()
    add(family(sid.SqlStore(url)), "after")
    assert stored(url) == ["after", "before"]


def test_a_client_that_hangs_does_not_keep_a_family_locked(postgres):
    url = postgres.new_database()
    setting = sa.text("SHOW idle_in_transaction_session_timeout")
    assert sid.SqlStore(url, timeout=7).transact(lambda own: own.scalar(setting)) == "7s"


@pytest.mark.parametrize("way", POSTGRES_WAYS)
def test_connections_that_the_server_has_closed_are_replaced_unnoticed(postgres, way):
    url = postgres.new_database()
    cache = family(sid.SqlStore(source(way, url)))
    add(cache, "before")
    for backend in postgres.backends(url):
        sql(url, "SELECT pg_terminate_backend(%s, 5000)", [backend])
    add(cache, "after")
    assert stored(url) == ["after", "before"]


@pytest.mark.parametrize("timeout", [0, -1, None, "5", float("nan"), float("inf")])
def test_a_limit_that_is_none_is_refused(timeout):
    with pytest.raises(ValueError, match="timeout must be"):
        sid.SqlStore("sqlite:///sid.db", timeout=timeout)
