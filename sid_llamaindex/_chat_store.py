"""The database behind a memory's chat store, for our documents and for reading its history."""

import copy
import functools
from dataclasses import dataclass, field

import sqlalchemy as sa
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.storage.chat_store.base_db import AsyncDBChatStore
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore
from sqlalchemy.engine.base import OptionEngine
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from sid.stores._sql import SqlStore
from sid.stores._sql.database import is_in_memory, run_on_own_loop
from sid_llamaindex._attached import Attached


@dataclass(eq=False)
class Notes:
    """What the memories on one chat store object have in common."""

    # In the chat store's own database, if that is one that we support.
    store: SqlStore | None
    token: object = field(default_factory=object)
    # Each session's active messages, if the store is volatile. It then has one connection,
    # which a blocking read inside a running loop could deadlock on.
    histories: dict[str, list[ChatMessage]] = field(default_factory=dict)


_NOTES: Attached[Notes] = Attached()
_TWIN = "_sid_twin"


def notes_on(chat_store: object) -> Notes:
    return _NOTES.get(chat_store, lambda: Notes(_store_beside(chat_store)))


def is_volatile(chat_store: AsyncDBChatStore) -> bool:
    return isinstance(chat_store, SQLAlchemyChatStore) and is_in_memory(_url(chat_store))


def _url(chat_store: SQLAlchemyChatStore) -> sa.URL:
    engine = chat_store._async_engine
    return engine.url if engine else sa.make_url(chat_store.async_database_uri)


def _store_beside(chat_store: object) -> SqlStore | None:
    if not isinstance(chat_store, SQLAlchemyChatStore) or is_volatile(chat_store):
        return None
    url = _url(chat_store)
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        return None
    if chat_store._async_engine is not None:
        return SqlStore(_twin(chat_store._async_engine.sync_engine))
    if url.get_backend_name() == "postgresql":
        return _store_at(url)
    # A pooled connection would go on using a file that has been deleted or replaced.
    engine = create_async_engine(url, poolclass=sa.NullPool, connect_args={"timeout": 30})
    return SqlStore(engine.sync_engine)


@functools.lru_cache(maxsize=16)
def _store_at(url: sa.URL) -> SqlStore:
    # Under asyncio, this name means psycopg's async driver.
    is_psycopg = url.get_driver_name() == "psycopg"
    return SqlStore(url.set(drivername="postgresql+psycopg_async") if is_psycopg else url)


def _twin(engine: sa.Engine) -> sa.Engine:
    """The user's engine with connections of its own. Options and listeners may pick a tenant."""
    base = engine
    while isinstance(base, OptionEngine):
        base = base._proxied
    # One pool for all requests. It refers back to `base`, so only `base` itself may hold it.
    if (twin := vars(base).get(_TWIN)) is None:
        twin = copy.copy(base)
        twin.pool = base.pool.recreate()
        setattr(base, _TWIN, twin)
    return twin.execution_options(**engine.get_execution_options())


def family_name(chat_store: AsyncDBChatStore, session_id: str) -> str:
    """Two chat tables in one database may use the same session ids."""
    table = [getattr(chat_store, name, None) for name in ("db_schema", "table_name")]
    return f"{'.'.join(filter(None, table))}/{session_id}"


def read_history(
    chat_store: SQLAlchemyChatStore, store: SqlStore, session_id: str
) -> list[ChatMessage]:
    """Without the chat store's connections, which belong to a loop that we may be blocking."""
    twin = SQLAlchemyChatStore(
        chat_store.table_name,
        async_engine=AsyncEngine(store._database.engine),
        db_schema=chat_store.db_schema,
    )
    return run_on_own_loop(twin.get_messages(session_id))
