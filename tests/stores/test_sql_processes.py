"""A store across `fork`, `pickle` and the end of its life."""

import copy
import gc
import multiprocessing
import pickle
import shutil
import threading
import warnings
from pathlib import Path

import pytest
import sqlalchemy as sa
from support.machine import eventually, run_script
from support.sql import DRIVERS, add, connect, family, new_database, source, sql, stored

import sid

pytestmark = [
    pytest.mark.timeout(120),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]
FORK = multiprocessing.get_context("fork")


def write_around(cache, event):
    """A forked child adds one document before `event` happens in its parent, and one after."""
    here, there = FORK.Pipe()

    def child():
        there.send(add(cache, "a"))
        there.recv()
        add(cache, "b")

    with here, there:
        process = FORK.Process(target=child, daemon=True)
        process.start()
        assert here.poll(30)
        event()
        here.send(None)
        process.join()
    assert process.exitcode == 0


@pytest.mark.parametrize("way", DRIVERS)
def test_a_child_loses_nothing_when_its_parent_closes_the_store(request, way):
    url = new_database(way, request)
    add(family(sid.SqlStore(url)), "first")
    store = sid.SqlStore(source(way, url))
    add(family(store), "parent")
    write_around(family(store), store.close)
    assert stored(url) == ["a", "b", "first", "parent"]
    add(family(store), "later")


def test_a_child_loses_nothing_when_its_parent_closes_a_connection_of_its_own(tmp_path):
    url = f"sqlite:///{tmp_path}/sid.db"
    cache = family(sid.SqlStore(url))
    add(cache, "parent")
    with connect(url) as own:
        own.execute("SELECT * FROM sid_schema").fetchall()
        write_around(cache, own.close)
    assert stored(url) == ["a", "b", "parent"]


def test_a_child_does_not_trust_an_index_that_a_power_cut_left_behind(tmp_path):
    url = f"sqlite:///{tmp_path}/sid.db"
    cache, index = family(sid.SqlStore(url)), tmp_path / "sid.db-shm"
    add(cache, "early")
    old_index = index.read_bytes()
    add(cache, "late")
    for suffix in ("", "-wal"):
        shutil.copy(tmp_path / f"sid.db{suffix}", tmp_path / f"after.db{suffix}")
    (tmp_path / "after.db-shm").write_bytes(old_index)
    url = url.replace("sid.db", "after.db")
    write_around(family(sid.SqlStore(url)), lambda: None)
    assert stored(url) == ["a", "b", "early", "late"]


@pytest.mark.parametrize("way", DRIVERS)
def test_forking_while_other_threads_write(request, way):
    url, stop, written = new_database(way, request), threading.Event(), []
    add(family(sid.SqlStore(url)), "first")
    cache = family(sid.SqlStore(source(way, url)))

    def write(thread):
        while not stop.wait(0.002):
            add(cache, name := f"{thread}-{len(written)}")
            written.append(name)

    threads = [threading.Thread(target=write, args=[n]) for n in range(2)]
    children = [FORK.Process(target=add, args=[cache, name], daemon=True) for name in "abcd"]
    for each in threads + children:
        each.start()
    for child in children:
        child.join()
    stop.set()
    for thread in threads:
        thread.join()
    assert stored(url) == sorted(["first", *"abcd", *written])


@pytest.mark.parametrize("way", DRIVERS)
def test_a_parent_that_exits_leaves_its_child_whole_and_nothing_unclosed(request, way):
    url = new_database(way, request)
    code = """
import os, sys, warnings, sid
from support.sql import add, family, source
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
add(family(sid.SqlStore(sys.argv[2])), "first")
cache = family(sid.SqlStore(source(*sys.argv[1:])))
add(cache, "parent")
(has_written, written), (has_exited, alive) = os.pipe(), os.pipe()
if os.fork():
    os.read(has_written, 1)
    add(cache, "later")
else:
    os.close(alive)
    add(cache, "a")
    os.write(written, b"x")
    os.read(has_exited, 1)
    add(cache, "b")
"""
    run_script(code, way, url)
    assert stored(url) == ["a", "b", "first", "later", "parent"]


@pytest.mark.parametrize("way", DRIVERS)
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_cache_stays_on_its_store_in_a_process_pool(request, way, method):
    url = new_database(way, request)
    cache = family(sid.SqlStore(source(way, url)))
    with multiprocessing.get_context(method).Pool(2) as pool:
        ids = pool.starmap(add, zip(cache.fork(3), "abc", strict=True), 1)
        view = pool.apply(sid.DocumentCache.apply_snippet, [cache, "a", "content", "q"])
    assert list(map(cache.to_data_id, ids)) == stored(url) == list("abc")
    cache.update_seen(view)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda own: pickle.loads(pickle.dumps(own))])
def test_a_copy_shares_the_documents_and_has_its_own_ledger(database_url, duplicate):
    cache = family(sid.SqlStore(database_url))
    add(cache, "seen")
    cache.update_seen(cache.apply_snippet("seen", "content", "q"))
    twin = duplicate(cache)
    assert cache.to_data_id(add(twin, "new")) == "new"
    twin.update_seen(twin.apply_snippet("new", "content", "q"))
    assert twin.seen_ledger["seen"] == cache.seen_ledger["seen"] != []
    assert cache.seen_ledger["new"] == []


def test_a_spawned_worker_follows_an_engine_to_its_schema_but_not_to_another_database(postgres):
    url, other = postgres.new_database(), postgres.new_database()
    sql(url, "CREATE SCHEMA app")
    in_schema, elsewhere = (
        family(sid.SqlStore(source("psycopg engine", url, connect_args=arguments)))
        for arguments in ({"options": "-csearch_path=app"}, {"dbname": other.rpartition("/")[2]})
    )
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(add, [in_schema, "d"])
        with pytest.raises(sid.StoreError, match="complete URL"):
            pool.apply(add, [elsewhere, "d"])
    assert stored(url, "app.sid_documents") == ["d"]


@pytest.mark.parametrize("way", DRIVERS)
def test_a_store_that_is_dropped_closes_its_connections(request, way):
    url = new_database(way, request)
    add(family(sid.SqlStore(url)), "first")

    def is_open():
        if url.startswith("sqlite"):
            # The last connection to close deletes the log.
            return Path(url.removeprefix("sqlite:///") + "-wal").exists()
        return request.getfixturevalue("postgres").backends(url)

    given = source(way, url, poolclass=sa.AsyncAdaptedQueuePool)
    store = sid.SqlStore(given)
    add(family(store), "d")
    assert is_open()
    gc.collect()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        del store
        eventually(lambda: not is_open())
        gc.collect()
    assert not caught


@pytest.mark.parametrize("way", ["psycopg url", "asyncpg engine"])
def test_a_store_for_each_request_needs_no_connection_for_each(postgres, way):
    url = postgres.new_database()
    given = source(way, url)
    stores = [sid.SqlStore(given) for _ in range(10)]
    for number, store in enumerate(stores):
        add(family(store), number)
    assert len(postgres.backends(url)) == 1
