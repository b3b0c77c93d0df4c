"""Where the tables go on PostgreSQL, and who may use them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from support.sql import add, family, source, sql, stored

import sid


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def role(postgres, url):
    name = postgres.new_role()
    sql(url, f'CREATE SCHEMA "My App" AUTHORIZATION {name}')
    return name


def as_role(url, role):
    return url.replace("//sid@", f"//{role}@")


def schemas(url):
    query = "SELECT DISTINCT schemaname FROM pg_tables WHERE starts_with(tablename, 'sid_')"
    return {name for (name,) in sql(url, query)}


@pytest.mark.parametrize("way", ["psycopg url", "asyncpg engine"])
def test_an_ordinary_role_keeps_everything_in_its_schema(url, role, way):
    store = sid.SqlStore(source(way, as_role(url, role)), schema="My App")
    id_ = add(family(store), "d")
    store.family("f").note_shown({id_: [(0, 4)]})
    assert store.family("f").shown([id_]) == {id_: [(0, 4)]}
    assert schemas(url) == {"My App"}
    store.delete_family("f")
    assert stored(url, '"My App".sid_documents') == []


def test_a_role_that_may_create_nothing_is_told_why(url, role):
    with pytest.raises(sid.StoreError, match="permission denied for schema public"):
        add(family(sid.SqlStore(as_role(url, role))), "d")


def test_a_missing_schema_is_created_once_by_many(url):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: add(family(sid.SqlStore(url, schema="new")), n), "abcdef"))
    assert stored(url, "new.sid_documents") == list("abcdef")


def test_two_schemas_share_nothing(url):
    a, b = (family(sid.SqlStore(url, schema=name)) for name in "ab")
    assert not b.contains_model_facing_id(add(a, "d"))
    with pytest.raises(ValueError, match="another cache family"):
        b.update_seen(a.apply_snippet("d", "content", "q"))


def test_tables_in_public_stay_in_use_only_for_the_schema_whose_memories_are_there(url):
    name = "app.llama_index_memory/s"
    id_ = add(sid.DocumentCache(store=sid.SqlStore(url), family=name), "earlier")
    own, other = (
        sid.DocumentCache(store=sid.SqlStore(url, schema=schema), family=name)
        for schema in ("app", "ap_")
    )
    assert own.to_data_id(id_) == "earlier"
    assert len(other.documents) == 0


def test_tables_in_the_schema_come_before_those_in_public(url):
    add(family(sid.SqlStore(url, schema="app")), "own")
    add(family(sid.SqlStore(url)), "public")
    assert list(family(sid.SqlStore(url, schema="app")).documents) == ["own"]


@pytest.mark.parametrize("grant", ["SELECT", "TRIGGER"])
def test_tables_in_public_that_the_role_cannot_use_are_passed_over(url, role, grant):
    add(family(sid.SqlStore(url)), "someone else's")
    sql(url, f"GRANT {grant} ON ALL TABLES IN SCHEMA public TO {role}")
    add(family(sid.SqlStore(as_role(url, role), schema="My App")), "own")
    assert stored(url, '"My App".sid_documents') == ["own"]


def test_older_tables_get_the_index_on_names_from_their_owner_and_work_without_it(url, role):
    def has_index():
        return sql(url, "SELECT to_regclass('ix_sid_families_name_bytes')") != [(None,)]

    add(family(sid.SqlStore(url)), "d")
    sql(url, "DROP INDEX ix_sid_families_name_bytes")
    sql(url, f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role}")
    sid.SqlStore(as_role(url, role)).delete_family("f")
    assert (stored(url), has_index()) == ([], False)
    add(family(sid.SqlStore(url)), "d")
    assert has_index()


def test_an_engines_own_choice_of_schema_holds(url):
    sql(url, "CREATE SCHEMA a; CREATE SCHEMA b")
    engine = source("psycopg engine", url)
    for name in "ab":
        tenant = engine.execution_options(schema_translate_map={None: name})
        add(family(sid.SqlStore(tenant)), name)
    assert [stored(url, f"{name}.sid_documents") for name in "ab"] == [["a"], ["b"]]


def test_the_schema_does_not_move_the_tables_of_other_work(url):
    sql(url, "CREATE TABLE chat AS SELECT 1 AS n")
    store, chat = sid.SqlStore(url, schema="app"), sa.Table("chat", sa.MetaData(), sa.Column("n"))
    add(family(store), "d")
    assert store.transact(lambda connection: connection.scalar(chat.select())) == 1


def test_sqlite_ignores_the_schema(tmp_path):
    url = f"sqlite:///{tmp_path}/sid.db"
    add(family(sid.SqlStore(url, schema="app")), "d")
    assert stored(url) == ["d"]
