"""Carries a memory's conversation through each write to its history, or ends it."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from llama_index.core.base.llms.types import ChatMessage

from sid.adapters import in_thread, viewed_ids
from sid_llamaindex import _compat
from sid_llamaindex._nodes import to_node
from sid_llamaindex._session import Session
from sid_llamaindex._sessions import Address, Sessions, results_in

Write = Callable[[], Awaitable[None]]


class Inherited(NamedTuple):
    """A fork stays in its parent's conversation, until it is reset or given another session."""

    address: Address
    session: Session

    # `ctx.store.edit_state()` copies the memory, and the copy must stay in the conversation.
    def __deepcopy__(self, memo: dict[int, Any]) -> "Inherited":
        return self


class Keeper:
    def __init__(self, sessions: Sessions, inherited: Inherited | None) -> None:
        self.address = sessions.address
        self._sessions, self._log = sessions, sessions.log
        is_current = inherited is not None and inherited.address == sessions.address
        self._inherited = inherited.session if inherited and is_current else None

    def session(self) -> Session:
        """Blocks."""
        return self._inherited or self._sessions.current()

    async def add(self, messages: list[ChatMessage], write: Write) -> None:
        last = self._sessions.last
        is_first = last and last.is_provisional and await in_thread(self._log.key) is None
        await write()
        await self._after_write(last if is_first and messages else None, messages)
        # These may be flushed before anyone asks what they showed.
        answered = list(filter(viewed_ids, _compat.answered_texts(messages)))
        if answered and (session := self._inherited or self._sessions.last):
            session.note_sent(answered)
            await in_thread(session.record_sent)

    async def replace(self, messages: list[ChatMessage], write: Write) -> bool:
        """Whether the conversation goes on."""
        can_end = self._log.has_key and self.address.family is None
        session = await in_thread(self._going_on_in, messages) if can_end else None
        await write()
        if can_end and session is None:
            self._sessions.end()
        await self._after_write(session, [])
        return session is not None or not can_end

    async def prune(self, delete: Write) -> None:
        session = await in_thread(self.session) if self._log.has_key else None
        await delete()
        await self._after_write(session, [])

    async def end(self, delete: Write) -> None:
        await delete()
        await self._after_write(None, [])
        store, family = self.address.store, self.address.family
        if store is not None and not (family or self._inherited or self._log.has_key):
            # With no key, the next conversation would have the same family.
            await in_thread(store.delete_family, self._log.name)
        self._sessions.end()

    async def _after_write(self, going_on: Session | None, added: list[ChatMessage]) -> None:
        """The first row may be another one now, and is given the key of what is `going_on`."""
        if going_on and going_on.key is not None:
            await in_thread(self._log.set_key, going_on.key)
            going_on.is_provisional = False
        await self._log.note_write(added)

    def _going_on_in(self, messages: list[ChatMessage]) -> Session | None:
        if not (before := self._log.messages()):
            last = self._sessions.last
            unused = last if last and last.is_provisional else None
            return self._inherited or unused if messages else None
        session, answer = self.session(), before[-1]
        telling = [message for message in before if any(map(viewed_ids, results_in([message])))]
        if answer.role == "assistant":
            citations = session.exchange().citations(answer.content or "", to_node)
            telling += [answer] if any(citation.document for citation in citations) else []
        return session if any(message in telling for message in messages) else None
