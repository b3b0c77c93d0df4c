"""A session's messages in a memory's chat store, for blocking code on any thread."""

import functools
import os
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

import sqlalchemy as sa
from llama_index.core.async_utils import asyncio_run
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory, Memory
from llama_index.core.storage.chat_store.base_db import MessageStatus
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore

import sid
from sid.adapters import Attached, callers_loop, is_on_a_loop, run_on
from sid_llamaindex import _compat

_T = TypeVar("_T")


def wait_for(coroutine: Coroutine[Any, Any, _T]) -> _T:
    result: _T = run_on(loop, coroutine) if (loop := callers_loop()) else asyncio_run(coroutine)
    return result


@dataclass
class Copy:
    """A session's key and active messages, as of our last write."""

    key: int | None
    messages: list[ChatMessage]


@dataclass(eq=False)
class Database:
    """What the memories on one chat store object have in common."""

    # In the chat store's own database, if that is durable and one that we support.
    store: "sid.SqlStore | None"
    # An in-memory database has one connection. Blocking a running loop to read it could
    # deadlock, so `SidMemory` keeps a copy of each session.
    is_volatile: bool
    copies: dict[str, Copy] = field(default_factory=dict)
    token: str = field(default_factory=lambda: os.urandom(12).hex())


_DATABASES: Attached[Database] = Attached()


class ChatLog:
    """For any kind of memory. Only one on SQL has a key."""

    def __init__(self, memory: BaseMemory) -> None:
        self._memory = memory
        is_current = isinstance(memory, Memory)
        self.session_id: str = getattr(memory, "session_id" if is_current else "chat_store_key", "")
        self._chats: Any = getattr(memory, "sql_store" if is_current else "chat_store", memory)
        self.has_key = isinstance(self._chats, SQLAlchemyChatStore)
        self.database = _DATABASES.get(self._chats) or _DATABASES.setdefault(
            self._chats, _database_of(self._chats) if self.has_key else Database(None, False)
        )

    @property
    def name(self) -> str:
        """Two chat tables in one database may use the same session ids."""
        table = [getattr(self._chats, name, None) for name in ("db_schema", "table_name")]
        return f"{'.'.join(filter(None, table))}/{self.session_id}"

    def key(self) -> int | None:
        """The time of the session's first row, in nanoseconds, which a reset takes with it."""
        if copy := self._copy_if_needed():
            return copy.key
        return self._transact(self._read_key, if_no_table=None)

    def set_key(self, key: int) -> None:
        """It must be earlier than every row's time, since that orders the messages."""
        table = self._table

        def work(connection: sa.Connection) -> None:
            first = connection.scalar(self._first(table.c.id, connection))
            connection.execute(table.update().where(table.c.id == first).values(timestamp=key))

        self._transact(work, if_no_table=None)

    def messages(self, *, with_archived: bool = False) -> list[ChatMessage]:
        status = None if with_archived else MessageStatus.ACTIVE
        if not isinstance(self._memory, Memory):
            return wait_for(self._memory.aget_all())
        if copy := self._copy_if_needed():
            return copy.messages
        if self.database.store is None:
            return wait_for(self._memory.aget_all(status))
        table = self._table
        query = sa.select(table.c.data).where(table.c.key == self.session_id)
        query = query if status is None else query.where(table.c.status == status.value)
        query = query.order_by(table.c.timestamp, table.c.id)
        rows: list[Any] = self._transact(lambda own: list(own.scalars(query)), if_no_table=[])
        return list(map(ChatMessage.model_validate, rows))

    async def note_write(self, added: list[ChatMessage]) -> None:
        """Bring the copy up to date, without loading what it already has."""
        if not (self.database.is_volatile and isinstance(self._memory, Memory)):
            return
        table = self._table
        active = sa.select(sa.func.count()).where(
            table.c.key == self.session_id, table.c.status == MessageStatus.ACTIVE.value
        )
        both = sa.select(self._first(table.c.timestamp).scalar_subquery(), active.scalar_subquery())
        key, count = await _compat.transact(self._chats, lambda own: own.execute(both).one())
        copy = self.database.copies.get(self.session_id)
        known = [*(copy.messages if copy and copy.key == key and added else ()), *added]
        if len(known) < count:
            known = await self._memory.aget_all(MessageStatus.ACTIVE)
        self.database.copies[self.session_id] = Copy(key, known[len(known) - count :])

    def _copy_if_needed(self) -> Copy | None:
        return self.database.copies.get(self.session_id) if is_on_a_loop() else None

    @property
    def _table(self) -> sa.Table:
        is_sqlite = _url_of(self._chats).get_backend_name() == "sqlite"
        return _compat.chat_table(
            self._chats.table_name, None if is_sqlite else self._chats.db_schema
        )

    def _first(self, column: sa.Column[Any], connection: sa.Connection | None = None) -> Any:
        table = self._table
        # Otherwise PostgreSQL may walk the whole table by id, until it meets this session.
        is_sqlite = connection is None or connection.dialect.name == "sqlite"
        order = table.c.id if is_sqlite else table.c.id + 0
        return sa.select(column).where(table.c.key == self.session_id).order_by(order).limit(1)

    def _read_key(self, connection: sa.Connection) -> int | None:
        key: int | None = connection.scalar(self._first(self._table.c.timestamp, connection))
        return key

    def _transact(self, work: Callable[[sa.Connection], _T], if_no_table: _T) -> _T:
        if (store := self.database.store) is None or callers_loop():
            return wait_for(_compat.transact(self._chats, work))

        # The chat store's own connections belong to a loop that we may be blocking.
        def if_there_is_a_table(connection: sa.Connection) -> _T:
            schema = connection.schema_for_object(self._table)
            exists = sa.inspect(connection).has_table(self._table.name, schema)
            return work(connection) if exists else if_no_table

        return store.transact(if_there_is_a_table)


def _url_of(chats: SQLAlchemyChatStore) -> sa.URL:
    engine = _compat.engine_of(chats)
    return engine.url if engine else _parsed(chats.async_database_uri)


_parsed = functools.lru_cache(maxsize=16)(sa.make_url)


def _database_of(chats: SQLAlchemyChatStore) -> Database:
    url = _url_of(chats)
    backend, file = url.get_backend_name(), url.database or ":memory:"
    if backend == "sqlite" and (":memory:" in file or url.query.get("mode") == "memory"):
        return Database(None, is_volatile=True)
    if backend not in ("sqlite", "postgresql"):
        return Database(None, is_volatile=False)
    if (engine := _compat.engine_of(chats)) or backend == "sqlite":
        return Database(sid.SqlStore(engine or url, schema=chats.db_schema, wal=False), False)
    return Database(_store_at(url, chats.db_schema), is_volatile=False)


@functools.lru_cache(maxsize=16)
def _store_at(url: sa.URL, schema: str | None) -> "sid.SqlStore":
    """A memory is often made for each request, and they should share one pool."""
    return sid.SqlStore(url, schema=schema, wal=False)
