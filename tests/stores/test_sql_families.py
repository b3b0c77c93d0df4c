"""Noting ranges in a family, deleting it, and finding it damaged."""

import datetime
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from support.machine import need, run_script
from support.sql import add, family, sql

import sid
from sid.stores import keyed_name

TABLES = ["sid_families", "sid_documents", "sid_shown"]


@pytest.fixture
def store(database_url):
    return sid.SqlStore(database_url)


def row_counts(url):
    return [sql(url, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES]


def fill(store, name):
    store.family(name).note_shown({add(family(store, name), "d"): [(0, 1)]})


def test_noted_ranges_merge_and_unknown_ids_are_ignored(store, database_url):
    own, id_ = store.family("f"), add(family(store), "d")
    stranger = add(family(store, "g"), "e")
    own.note_shown({id_: [(0, 2), (5, 6)], stranger: [(0, 1)], "\0": [(0, 1)]})
    own.note_shown({id_: [(0, 2), (1, 4)]})
    assert own.shown([id_, stranger, "\0"]) == {id_: [(0, 4), (5, 6)], stranger: [], "\0": []}
    assert row_counts(database_url)[2] == 3


def test_only_a_document_creates_a_family(store, database_url):
    own, id_ = store.family("f"), add(family(store), "d")
    assert not own.is_empty()
    store.delete_family("f")
    own.note_shown({id_: [(0, 1)]})
    assert (own.find([id_]), own.get("d"), own.shown([id_])) == ({}, None, {id_: []})
    assert (own.claim([]), own.data_ids(), own.is_empty()) == ([], [], True)
    assert row_counts(database_url) == [0, 0, 0]


def test_noting_while_deleting_leaves_no_rows_behind(store, database_url):
    with ThreadPoolExecutor(2) as pool:
        for name in map(str, range(30)):
            shown = {add(family(store, name), "d"): [(n, n + 1) for n in range(20)]}
            noting = pool.submit(store.family(name).note_shown, shown)
            pool.submit(store.delete_family, name).result(), noting.result()
    assert row_counts(database_url) == [0, 0, 0]


def assert_deletes_only_its_own(url, name):
    store = sid.SqlStore(url)
    own = [name, keyed_name(name, "k"), keyed_name(name, "😀" * 100), keyed_name(name, "-")]
    others = {"ab", "aXb", "A_B", "a/", f"{name} ", f"{name}/sid-key", f"{name}/sid-key;"}
    others |= {keyed_name(other, "k") for other in [*others, keyed_name(name, "k")]}
    for each in [*own, *others]:
        fill(store, each)
    store.delete_family(name)
    assert {row[0] for row in sql(url, "SELECT name FROM sid_families")} == others
    assert row_counts(url) == [len(others)] * 3


@pytest.mark.parametrize("name", ["a", "a_b", "a%", "a*", "a\\", "é'"])
def test_deleting_takes_the_keyed_families_and_no_others(database_url, name):
    assert_deletes_only_its_own(database_url, name)


def test_deleting_where_text_sorts_by_language(postgres):
    options = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-ka-shifted'"
    assert_deletes_only_its_own(postgres.new_database(options), "a_b")


def test_deleting_finds_names_by_index(store, database_url):
    fill(store, "f")
    is_sqlite, plans = database_url.startswith("sqlite"), []
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)"
    sql(database_url, f"{numbers} INSERT INTO sid_families SELECT i, 0 FROM n")
    sql(database_url, "ANALYZE")

    @sa.event.listens_for(store._database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT sid_families.name"):
            cursor.execute(f"EXPLAIN {'QUERY PLAN' * is_sqlite} {statement}", parameters)
            plans.append(str(cursor.fetchall()))

    store.delete_family("f")
    (plan,) = plans
    assert ("SCAN" if is_sqlite else "Seq Scan") not in plan
    assert store.delete_idle(datetime.timedelta(0)) == 5000


def test_the_longest_name_with_the_longest_key(store):
    letters = random.Random(0).choices([chr(code) for code in range(0x20000, 0x2A000)], k=600)
    stem, key = "".join(letters[:500]), "".join(letters[500:])
    fill(store, keyed_name(stem, key))
    store.delete_family(stem)
    assert store.family(keyed_name(stem, key)).is_empty()
    for name in (stem + "x", keyed_name(stem + "x", "k"), keyed_name(stem, key + "x")):
        with pytest.raises(ValueError, match="family's name"):
            store.family(name)


def every_operation(url):
    assert_deletes_only_its_own(url, "a")
    store = sid.SqlStore(url)
    sql(url, "UPDATE sid_families SET used_at = 0")
    assert family(store, "ab").get_document("d") == {"content": "text d"}
    store.delete_idle(datetime.timedelta(hours=1))
    assert row_counts(url) == [1, 1, 1]


def test_sqlite_without_returning(tmp_path):
    library = need(os.environ.get("SID_OLD_SQLITE"), "libsqlite3.so of 3.34 in SID_OLD_SQLITE")
    code = """
import os, sys
# Python's module refers to newer functions, which we never call.
sys.setdlopenflags(os.RTLD_LAZY)
import sqlite3
from stores.test_sql_families import every_operation
assert sqlite3.sqlite_version.startswith("3.34.")
every_operation(sys.argv[1])
"""
    run_script(code, f"sqlite:///{tmp_path}/sid.db", LD_PRELOAD=library)


@pytest.mark.parametrize(
    "damage",
    [
        "''",
        "'[]'",
        "substr(record, 1, 20)",
        "replace(record, 'document', 'other')",
        """replace(record, '"id":"', '"id":"1')""",
        """replace(record, '"text d"', '{"$type":"pickle","value":""}')""",
    ],
)
def test_a_damaged_row_is_named_and_spoils_no_other(store, database_url, damage):
    cache = family(store, "chat-7")
    id_ = add(cache, "d")
    sql(database_url, f"UPDATE sid_documents SET record = {damage}, data_id = '['")
    for read in (lambda: cache.to_data_id(id_), lambda: "d" in cache, lambda: [*cache.documents]):
        with pytest.raises(sid.StoreError, match=f"{id_} of the family 'chat-7' is damaged"):
            read()
    assert cache.to_data_id(add(cache, "e")) == "e"


def test_sqlite_columns_of_the_wrong_type(tmp_path):
    store = sid.SqlStore(url := f"sqlite:///{tmp_path}/sid.db")
    fill(store, "f")
    id_ = family(store).to_model_facing_id("d")
    sql(url, "UPDATE sid_shown SET span_end = 'x'")
    sql(url, "UPDATE sid_documents SET record = x'ff'")
    sql(url, "UPDATE sid_families SET used_at = 'x'")
    for read in (store.family("f").shown, store.family("f").find):
        with pytest.raises(sid.StoreError, match=f"{id_} .* is damaged"):
            read([id_])


def test_a_file_that_is_no_database(tmp_path):
    (tmp_path / "sid.db").write_text("Some notes.\n" * 100)
    with pytest.raises(sid.StoreError, match=r"sid\.db: file is not a database"):
        add(family(sid.SqlStore(f"sqlite:///{tmp_path}/sid.db")), "d")
