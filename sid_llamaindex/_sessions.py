"""Finds the conversation that a memory is in, or starts one where continuity can't be shown."""

import threading
import time
import weakref
from collections.abc import Sequence
from typing import NamedTuple

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory

from sid.adapters import RECENT, Attached, Exchange, History, Presenter, viewed_ids
from sid.stores import Family, Store, keyed_name
from sid_llamaindex._chat_log import ChatLog
from sid_llamaindex._session import Session


class Address(NamedTuple):
    """Everything about a memory that says whose documents it has."""

    chat_store: str
    session_id: str
    store: Store | None
    family: str | None


_BY_ADDRESS: weakref.WeakValueDictionary[Address, Session] = weakref.WeakValueDictionary()
# A session is never let go while a memory that has used it lives.
_OF_MEMORY: Attached[Session] = Attached()
_LOCK = threading.Lock()


class Sessions:
    """The conversations that one memory has been in. Its methods block."""

    def __init__(
        self, memory: BaseMemory, store: Store | None = None, family: str | None = None
    ) -> None:
        self._memory = memory
        self.log = ChatLog(memory)
        self.address = Address(self.log.database.token, self.log.session_id, store, family)

    @property
    def last(self) -> Session | None:
        """The one that was in use last, which may have ended since."""
        return _BY_ADDRESS.get(self.address)

    def current(self, earlier: Session | None = None) -> Session:
        """`earlier` is the one that the run's context was in before."""
        last = self.last
        if self.log.has_key and self.address.family is None:
            session = self._with_key(self.log.key(), last)
        elif self.address.store is not None:
            name = self.address.family or self.log.name
            session = last or self._started(Session(None, self._adopted(name), name))
        elif last is None and earlier and not earlier.memory() and len(self.log.messages()) <= 1:
            # A continued context drops the memory that the agent made, and gets an empty one.
            session = earlier
        else:
            session = self._carried_over(last or earlier, None)
        with _LOCK:
            # Parallel tool calls must end up in the same one.
            if (rival := self.last) is not None and rival is not last:
                session = rival
            self.enter(session)
        return session

    def enter(self, session: Session) -> None:
        if (last := self.last) is not session:
            RECENT.drop(last)
        _BY_ADDRESS[self.address] = session
        _OF_MEMORY.set(self._memory, session)
        session.memory = weakref.ref(self._memory)

    def end(self) -> None:
        RECENT.drop(_BY_ADDRESS.pop(self.address, None))

    def _with_key(self, key: int | None, last: Session | None) -> Session:
        if last and (last.key == key or (key is None and last.is_provisional)):
            return last
        if self.address.store is None and key is not None:
            return self._carried_over(last, key)
        session = self._stored(time.time_ns() if key is None else key, is_new=key is None)
        session.is_provisional = key is None
        return session if key is None else self._started(session)

    def _stored(self, key: int, *, is_new: bool) -> Session:
        if (store := self.address.store) is None:
            return Session(key)
        token = self.log.database.token if self.log.database.is_volatile else ""
        name = keyed_name(self.log.name, f"{key}{token}")
        family = store.family(name)
        if not is_new and family.is_empty() and (older := self._left_by_version_1()):
            family, name = older, self.log.name
        return Session(key, family, name)

    def _left_by_version_1(self) -> Family | None:
        """That version filed a family under the session alone. Only its own history adopts it."""
        if (family := self._adopted(self.log.name)).is_empty():
            return None
        texts = results_in(self.log.messages(with_archived=True))
        return family if Exchange(family, History(), Presenter()).displayed(texts) else None

    def _adopted(self, name: str) -> Family:
        assert self.address.store is not None
        family = self.address.store.family(name)
        family.may_hold_version_1 = True
        return family

    def _started(self, session: Session) -> Session:
        texts = [message.content or "" for message in self.log.messages()]
        session.exchange().observe(texts)
        # What these showed was recorded when they were written.
        session.history.take_unsent(texts)
        return session

    def _carried_over(self, last: Session | None, key: int | None) -> Session:
        """With no key to go by, it keeps the documents that its history has views of."""
        if last is None or last.held.is_empty():
            session = self._started(last if last and last.is_provisional else Session(key))
        else:
            texts = results_in(self.log.messages(with_archived=True))
            viewed = set().union(*map(viewed_ids, texts))
            if key is None and all(record.id in viewed for record in last.held.records()):
                return last
            session = self._started(Session(key))
            displayed = last.exchange().displayed(texts)
            session.held.adopt(last.held.find(displayed).values())
        session.key, session.is_provisional = key, False
        return session


def results_in(messages: Sequence[ChatMessage]) -> list[str]:
    """A user could type a view, to be given the rest of its document."""
    return [message.content or "" for message in messages if message.role != "user"]
