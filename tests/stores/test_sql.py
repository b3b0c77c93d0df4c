import datetime
import json
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from support.langchain_chat import LangGraphChat
from support.llamaindex_chat import LlamaIndexChat
from support.machine import free_port
from support.sql import add, family, source, sql

import sid
from examples.scripted import read, references, search


@pytest.fixture
def store(database_url):
    return sid.SqlStore(database_url)


@pytest.fixture
def statements(store):
    """The thread of each statement that is executed."""
    threads, engine = [], store._database.engine
    sa.event.listen(
        engine, "before_cursor_execute", lambda *_: threads.append(threading.get_ident())
    )
    return threads


def test_deleting_one_family_and_the_idle_ones(store, database_url):
    for name in ("gone", "idle", "read", "written"):
        family(store, name).add_document("d", {})
    store.delete_family("gone")
    sql(database_url, "UPDATE sid_families SET used_at = used_at - 7200")
    family(store, "read").get_document("d")
    family(store, "written").add_document("e", {})
    assert store.delete_idle(datetime.timedelta(hours=1)) == 1
    assert {row[0] for row in sql(database_url, "SELECT family FROM sid_documents")} == {
        "read",
        "written",
    }


def test_a_data_id_that_cannot_be_stored_is_refused_by_name(store):
    with pytest.raises(TypeError, match=r"data_id <object"):
        family(store).add_documents({"good": {}, object(): {}})
    assert len(family(store).documents) == 0


def test_records_are_json_under_a_version(store, database_url):
    family(store).add_document("d", {"content": "x"})
    assert json.loads(sql(database_url, "SELECT record FROM sid_documents")[0][0])["document"] == {
        "content": "x"
    }
    sql(database_url, "UPDATE sid_schema SET version = 2")
    with pytest.raises(sid.StoreError, match=r"version 2.*upgrade"):
        family(sid.SqlStore(database_url)).get_document("d")


def test_the_database_itself_refuses_a_second_owner_of_an_id(store, database_url):
    family(store).add_document("d", {})
    with pytest.raises(Exception, match=r"(?i)unique constraint"):
        sql(
            database_url,
            "INSERT INTO sid_documents SELECT family, id, 'k', '', '' FROM sid_documents",
        )


@pytest.mark.parametrize("new_chat", [LangGraphChat, LlamaIndexChat])
async def test_a_search_costs_a_fixed_number_of_statements_off_the_loop(
    new_chat, store, statements
):
    retriever = new_chat.retriever_of(
        lambda query: [(f"{query} {n}", {}) for n in range(int(query))]
    )
    chat, counts = new_chat(retriever, store=store), []
    for hits in ("1", "2", "200"):
        before = len(statements)
        (found,) = await chat.ask(search(hits))
        counts.append(len(statements) - before)
    await chat.ask(read(references(found)[0]))
    assert counts[1] == counts[2] <= 6
    assert threading.get_ident() not in statements


PLANNED = ("SELECT", "INSERT INTO sid_shown", "DELETE FROM sid_documents", "DELETE FROM sid_shown")


def rows_passed_over(plan):
    return plan.get("Rows Removed by Filter", 0) + sum(map(rows_passed_over, plan.get("Plans", ())))


def test_postgresql_reads_only_the_rows_asked_for_in_a_family_new_to_its_statistics(postgres):
    store = sid.SqlStore(url := postgres.new_database())
    engine, plans = store._database.engine, []
    add(family(store, "old"), "first")

    def fill(name, count):
        numbers = f"FROM generate_series(1, {count}) AS n"
        sql(url, f"INSERT INTO sid_documents SELECT '{name}', n, n, '0', '' {numbers}")
        sql(url, f"INSERT INTO sid_shown SELECT '{name}', n, 0, 1 {numbers}")

    def explain(connection, cursor, statement, parameters, *_):
        if statement.startswith(PLANNED):
            cursor.execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters)
            plans.append(cursor.fetchone()[0][0]["Plan"])

    fill("old", 20_000)
    sql(url, "ANALYZE")
    fill("new", 1000)
    sa.event.listen(engine, "before_cursor_execute", explain)
    new = store.family("new")
    ids = new.add_all({name: {} for name in "abcde"})
    new.note_shown({id_: [(0, 1)] for id_ in ids})
    assert new.find(ids).keys() == new.shown(ids).keys()
    assert len(family(store, "new").documents) == 1005
    store.delete_family("new")
    assert len(plans) > 5
    assert max(map(rows_passed_over, plans)) < 10


@pytest.mark.parametrize("way", ["pysqlite url", "aiosqlite engine"])
@pytest.mark.parametrize("wal", [False, True])
def test_sqlite_work_that_reads_and_then_writes_waits_its_turn(tmp_path, way, wal):
    sql(url := f"sqlite:///{tmp_path}/own.db", "CREATE TABLE counter AS SELECT 0 AS n")
    sql(url, f"PRAGMA journal_mode = {'wal' if wal else 'delete'}")
    store = sid.SqlStore(source(way, url))

    def count(connection):
        number = connection.exec_driver_sql("SELECT n FROM counter").scalar()
        connection.exec_driver_sql(f"UPDATE counter SET n = {number + 1}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(store.transact, [count] * 60))
    assert sql(url, "SELECT n FROM counter") == [(60,)]


def test_a_database_that_is_down_and_then_returns(postgres):
    cache = family(sid.SqlStore(postgres.new_database().replace("sid@", "sid:hunter2@")))
    id_ = cache.add_document("before", {})
    postgres.stop()
    try:
        with pytest.raises(sid.StoreError, match="cannot use the database") as caught:
            cache.add_document("during", {})
    finally:
        postgres.start()
    assert "hunter2" not in str(caught.value)
    cache.add_document("after", {})
    assert set(cache.documents) == {"before", "after"}
    assert cache.to_model_facing_id("before") == id_


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql+asyncpg://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me@127.0.0.1:{port}/db?password=hunter2",
    ],
)
def test_a_password_is_never_printed(url):
    store = sid.SqlStore(url.format(port=free_port()))
    with pytest.raises(sid.StoreError) as caught:
        add(family(store), "d")
    printed = [repr(store), store.family("f").token, *traceback.format_exception(caught.value)]
    assert "hunter2" not in str(printed)


@pytest.mark.parametrize("url", ["me:hunter2@host", "postgresql://me:a@hunter2@127.0.0.1/db"])
def test_nor_is_one_in_a_malformed_url(url):
    with pytest.raises(ValueError, match="URL") as caught:
        sid.SqlStore(url)
    assert "hunter2" not in str(traceback.format_exception(caught.value))


def test_bad_settings(tmp_path):
    with pytest.raises(TypeError, match="URL or an SQLAlchemy engine"):
        sid.SqlStore(tmp_path)
    with pytest.raises(ValueError, match="schema must be"):
        sid.SqlStore("postgresql://127.0.0.1/db", schema="é" * 32)
    with pytest.raises(ValueError, match="needs a file"):
        sid.SqlStore("sqlite://")
    with pytest.raises(ValueError, match="not mysql"):
        sid.SqlStore("mysql://host/db")
    store = sid.SqlStore(f"sqlite:///{tmp_path}/missing/sid.db")
    with pytest.raises(TypeError, match="both or neither"):
        sid.DocumentCache(store=store)
    with pytest.raises(ValueError, match="family's name"):
        family(store, "")
    with pytest.raises(sid.StoreError, match="unable to open"):
        family(store).add_document("d", {})
