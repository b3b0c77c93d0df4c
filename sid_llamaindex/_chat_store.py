"""The database behind a memory's chat store, for our documents and for reading its history."""

import functools
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.storage.chat_store.base_db import AsyncDBChatStore
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore
from sqlalchemy.ext.asyncio import AsyncEngine

from sid._sql import SqlStore
from sid._sql.database import is_in_memory, run_on_own_loop
from sid_llamaindex._attached import Attached

# A server makes a memory for each request; they share one pool for each database.
_STORES_BY_ENGINE: Attached[SqlStore] = Attached()


@dataclass
class Notes:
    """What the memories on one chat store object have in common."""

    token: object = field(default_factory=object)
    # Each session's active messages, if the store is volatile. It then has one connection,
    # which a blocking read inside a running loop could deadlock on.
    histories: dict[str, list[ChatMessage]] = field(default_factory=dict)


_NOTES: Attached[Notes] = Attached()


def notes_on(chat_store: AsyncDBChatStore) -> Notes:
    return _NOTES.get(chat_store, Notes)


def is_volatile(chat_store: AsyncDBChatStore) -> bool:
    return isinstance(chat_store, SQLAlchemyChatStore) and is_in_memory(_url(chat_store))


def _url(chat_store: SQLAlchemyChatStore) -> sa.URL:
    engine = chat_store._async_engine
    return engine.url if engine else sa.make_url(chat_store.async_database_uri)


def store_beside(chat_store: AsyncDBChatStore) -> SqlStore | None:
    """A document store in the chat store's own database, if that is one that we support."""
    if not isinstance(chat_store, SQLAlchemyChatStore) or is_volatile(chat_store):
        return None
    url = _url(chat_store)
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        return None
    if (engine := chat_store._async_engine) is None or url == sa.make_url(
        chat_store.async_database_uri
    ):
        return _store_at(url)
    return _STORES_BY_ENGINE.get(engine, lambda: SqlStore(_twin(engine.sync_engine)))


@functools.lru_cache(maxsize=16)
def _store_at(url: sa.URL) -> SqlStore:
    return SqlStore(url)


def _twin(engine: sa.Engine) -> sa.Engine:
    """An engine that connects as the user's does, with connections of its own."""
    connect: Any = engine.pool._creator
    return sa.create_engine(engine.url, creator=connect, pool_pre_ping=True)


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
