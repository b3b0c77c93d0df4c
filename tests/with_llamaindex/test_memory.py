import asyncio
import contextlib
import json
import sqlite3
import uuid

import psycopg
import pytest
import sqlalchemy as sa
from llama_index.core.agent.workflow import AgentStream
from llama_index.core.memory import Memory, StaticMemoryBlock
from llama_index.core.storage.chat_store.base_db import MessageStatus
from sqlalchemy.ext.asyncio import create_async_engine
from support.checker import markers_in
from support.llamaindex_chat import LlamaIndexChat
from support.machine import Process
from support.workers import alternate

import sid
from examples.scripted import Call, read, references, search
from sid_llamaindex import SidMemory

SEARCH = search("refunds ref3")


def async_url(url):
    return url.replace("sqlite:", "sqlite+aiosqlite:").replace("postgresql:", "postgresql+asyncpg:")


def turn(url, call, reference):
    """One turn of the session in this database, as a server's worker would take it."""

    async def take():
        memory = SidMemory.from_defaults("s1", async_database_uri=async_url(url))
        chat = LlamaIndexChat(memory=memory)
        (result,) = await chat.ask(Call(*call))
        quotes = [[c.status, c.text, c.document.metadata] for c in memory.citations(reference)]
        await memory.sql_store._async_engine.dispose()
        return result, markers_in(chat.script)[-1], quotes

    return asyncio.run(take())


def test_a_durable_session_alternates_between_two_processes(database_url):
    with Process("with_llamaindex.test_memory", "turn") as other:
        alternate(turn, other, database_url)


async def test_an_engine_of_ones_own_keeps_documents_too(database_url):
    engine = create_async_engine(async_url(database_url))

    def chat(session):
        return LlamaIndexChat(memory=SidMemory.from_defaults(session, async_engine=engine))

    reference = references((await chat("a").ask(SEARCH))[0])[0]
    assert "no document" in (await chat("b").ask(read(reference)))[0]
    fork = await chat("a").fork()
    await fork.ask(SEARCH)
    assert markers_in(fork.script)[-1]
    assert chat("a").memory.citations(reference)[0].in_context
    await engine.dispose()


async def test_a_store_can_be_given(tmp_path):
    store = sid.SqlStore(f"sqlite:///{tmp_path}/sid.db")
    chat = LlamaIndexChat(memory=SidMemory.from_defaults("s1", store=store))
    reference = references((await chat.ask(SEARCH))[0])[0]
    name = chat.memory.family_name
    assert SidMemory.from_defaults("s1", store=store, family=name).citations(reference)[0].valid
    assert not SidMemory.from_defaults("s1", store=store).citations(reference)[0].document
    store.delete_family(name)
    assert chat.memory.citations(reference)[0].status == "unknown"


async def test_memories_in_memory_share_nothing_though_their_sessions_have_one_name():
    first, second = (LlamaIndexChat(memory=SidMemory.from_defaults("s1")) for _ in range(2))
    reference = references((await first.ask(SEARCH))[0])[0]
    assert "no document" in (await second.ask(read(reference)))[0]


async def test_forks_keep_the_settings_but_have_histories_of_their_own():
    block = StaticMemoryBlock(name="facts", static_content="The user is on plan B.")
    memory = SidMemory.from_defaults(token_limit=9000, memory_blocks=[block])
    chat = LlamaIndexChat(memory=memory)
    await chat.ask(SEARCH)
    fork = await chat.fork()
    await fork.ask(search("privacy"))
    assert isinstance(fork.memory, Memory)
    assert (fork.memory.token_limit, fork.memory.session_id) == (9000, memory.session_id)
    assert "plan B" in chat.script.prompts[-1][0]
    assert (len(await chat.history()), len(await fork.history())) == (4, 8)
    assert [bool(spans) for spans in memory.cache.seen_ledger.values()] == [True, False]


def test_forking_and_resetting_outside_an_event_loop():
    chat = LlamaIndexChat()
    asyncio.run(chat.ask(SEARCH))
    (heir,), (blank,) = chat.memory.fork(1), chat.memory.fork(1, inherit_seen=False)
    chat.memory.reset()
    seen = [any(memory.cache.seen_ledger.values()) for memory in (chat.memory, heir, blank)]
    assert seen == [False, True, False]
    assert len(blank.cache.documents) == 1


def test_a_family_needs_a_store():
    with pytest.raises(ValueError, match="no store"):
        SidMemory.from_defaults(family="f")


async def test_it_serialises_as_a_memory_does_and_without_its_documents():
    chat = LlamaIndexChat()
    await chat.ask(SEARCH)
    assert set(chat.memory.to_dict()) == {*Memory.from_defaults().to_dict(), "family"}
    assert "Section" not in chat.memory.model_dump_json()


async def test_another_session_is_another_family(tmp_path):
    for store in (None, sid.SqlStore(f"sqlite:///{tmp_path}/sid.db")):
        chat = LlamaIndexChat(memory=SidMemory.from_defaults("alice", store=store))
        reference = references((await chat.ask(SEARCH))[0])[0]
        copy = chat.memory.model_copy(update={"session_id": "carol"})
        chat.memory.session_id = "bob"
        assert [m.citations(reference)[0].status for m in (copy, chat.memory)] == ["unknown"] * 2


@pytest.mark.parametrize("driver", ["asyncpg", "psycopg"])
@pytest.mark.parametrize("tenancy", ["option", "listener"])
async def test_tenants_in_separate_schemas_share_nothing(postgres, driver, tenancy):
    url = postgres.new_database().replace("postgresql:", f"postgresql+{driver}:")

    async def chat(schema):
        engine = create_async_engine(url, poolclass=sa.NullPool)
        async with engine.begin() as connection:
            await connection.exec_driver_sql(f"CREATE SCHEMA {schema}")

        def choose_schema(connection, _):
            connection.cursor().execute(f"SET search_path = {schema}")
            connection.commit()

        if tenancy == "option":
            engine = engine.execution_options(schema_translate_map={None: schema})
        else:
            sa.event.listen(engine.sync_engine, "connect", choose_schema)
        return LlamaIndexChat(memory=SidMemory.from_defaults("1", async_engine=engine))

    a, b = await chat("a"), await chat("b")
    reference = references((await a.ask(SEARCH))[0])[0]
    assert "no document" in (await b.ask(read(reference)))[0]
    assert a.memory.citations(reference)[0].in_context


def test_a_psycopg_url(postgres):
    url = postgres.new_database().replace("postgresql:", "postgresql+psycopg:")
    found, _, _ = turn(url, SEARCH, "")
    assert turn(url, SEARCH, references(found)[0])[2][0][0] == "shown"


def test_a_deleted_file_takes_its_documents_with_it(tmp_path):
    url = f"sqlite:///{tmp_path}/chat.db"
    reference = references(turn(url, SEARCH, "")[0])[0]
    (tmp_path / "chat.db").unlink()
    assert "no document" in turn(url, read(reference), "")[0]


async def test_a_memory_rebuilt_from_a_saved_history_can_be_given_its_documents():
    chat = LlamaIndexChat()
    old = references((await chat.ask(search("privacy")))[0])[0]
    reference = references((await chat.ask(SEARCH))[0])[0]
    history = (await chat.history())[4:]
    saved = json.loads(json.dumps(await chat.memory.aexport_documents()))
    chat = LlamaIndexChat(memory=SidMemory.from_defaults(chat_history=history, documents=saved))
    assert "plan ref3." in (await chat.ask(read(reference)))[0]
    assert [(c.valid, c.in_context) for c in await chat.citations(old)] == [(True, False)]
    with pytest.raises(sid.StoreError, match="documents= is damaged"):
        SidMemory.from_defaults(documents={"version": 1})


@pytest.fixture(params=["in memory", "with a store", "durable"])
async def memory(request, tmp_path):
    options = {"token_limit": 3000}
    if request.param == "with a store":
        options["store"] = sid.SqlStore(f"sqlite:///{tmp_path}/sid.db")
    elif request.param == "durable":
        options["async_database_uri"] = f"sqlite+aiosqlite:///{tmp_path}/chat.db"
    return SidMemory.from_defaults("s1", **options)


async def test_what_was_flushed_stays_shown_and_is_not_loaded_again(memory):
    chat, statements = LlamaIndexChat(memory=memory), []
    reference = references((await chat.ask(SEARCH))[0])[0]
    sa.event.listen(
        memory.sql_store._async_engine.sync_engine,
        "before_cursor_execute",
        lambda *details: statements.append(details[2]),
    )
    for topic in ("privacy", "shipping", "warranty", "invoices", "passwords") * 2:
        await chat.ask(search(topic))
    assert [(c.valid, c.in_context) for c in memory.citations(reference)] == [(True, False)]
    loads = [own for own in statements if own.startswith("SELECT") and ".data" in own]
    assert loads
    assert all(".status = " in own for own in loads)


async def test_forks_made_before_the_first_message_are_in_the_conversation(memory):
    (fork,) = memory.fork(1)
    reference = references((await LlamaIndexChat(memory=fork).ask(SEARCH))[0])[0]
    assert "plan ref3." in (await LlamaIndexChat(memory=memory).ask(read(reference)))[0]


async def test_deleting_from_the_chat_store_ends_the_conversation(memory):
    chat = LlamaIndexChat(memory=memory)
    reference = references((await chat.ask(SEARCH))[0])[0]
    await memory.sql_store.delete_messages("s1")
    assert (await memory.acitations(f"[{reference}]"))[0].status == "unknown"
    assert "no document" in (await chat.ask(read(reference)))[0]


async def test_a_trimmed_history_goes_on_and_someone_elses_does_not(memory):
    chat, stranger = LlamaIndexChat(memory=memory), LlamaIndexChat()
    reference = references((await chat.ask(search("privacy")))[0])[0]
    for own in (chat, stranger):
        await own.ask(SEARCH)
    await chat.set_history((await chat.history())[-4:])
    assert "covers privacy" in (await chat.ask(read(reference)))[0]
    await chat.set_history(await stranger.history())
    assert "no document" in (await chat.ask(read(reference)))[0]


async def test_an_answer_can_be_checked_while_it_streams(memory):
    chat, statuses = LlamaIndexChat(memory=memory), []
    chat.script.steps.extend([SEARCH, lambda prompt: f"[{references(prompt[-1])[0]}]"])
    async for event in chat.agent.run("Q", memory=memory).stream_events():
        if isinstance(event, AgentStream) and event.delta:
            statuses += [citation.status for citation in await memory.acitations(event.delta)]
    assert statuses == ["shown"]


async def test_the_chat_database_keeps_its_journal_mode(tmp_path):
    uri = f"sqlite+aiosqlite:///{tmp_path}/chat.db"
    memory = SidMemory.from_defaults(async_database_uri=uri)
    assert memory.citations("[004218]")[0].status == "unknown"
    await LlamaIndexChat(memory=memory).ask(SEARCH)
    with contextlib.closing(sqlite3.connect(tmp_path / "chat.db")) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("delete",)


async def test_an_ordinary_role_with_a_schema_of_its_own(postgres):
    url, role = postgres.new_database(), f"role_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {role} LOGIN")
        connection.execute(f"GRANT CREATE ON DATABASE {url.rpartition('/')[2]} TO {role}")
    uri = async_url(url).replace("sid@", f"{role}@")
    chat = LlamaIndexChat(memory=SidMemory.from_defaults(async_database_uri=uri, db_schema="app"))
    reference = references((await chat.ask(SEARCH))[0])[0]
    assert chat.memory.citations(reference)[0].valid
    await chat.memory.sql_store._async_engine.dispose()


async def test_dropping_the_archive_or_passing_the_history_back_ends_nothing(tmp_path):
    options = {"async_database_uri": f"sqlite+aiosqlite:///{tmp_path}/chat.db", "token_limit": 3000}
    chat = LlamaIndexChat(memory=SidMemory.from_defaults("s1", **options))
    for topic in ("privacy", "shipping", "warranty", "invoices", "passwords", "refunds") * 2:
        reference = references((await chat.ask(search(topic)))[0])[0]
    assert await chat.memory.aget_all(MessageStatus.ARCHIVED)
    await chat.memory.areset(MessageStatus.ARCHIVED)
    memory = SidMemory.from_defaults("s1", await chat.history(), **options)
    assert (await memory.acitations(reference))[0].valid
