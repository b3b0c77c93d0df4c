"""A `Memory` that carries its agent's fork."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from llama_index.core.async_utils import asyncio_run
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock, Memory
from llama_index.core.schema import NodeWithScore
from llama_index.core.storage.chat_store.base_db import MessageStatus
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore
from pydantic import Field, PrivateAttr

from sid import Citation, DocumentCache, Report, report
from sid._agents.conversation import Conversation
from sid._agents.recall import RECALL
from sid._checks import check_count
from sid._report import Transcript
from sid.stores._family import Family, Store
from sid_llamaindex._chat_store import (
    family_name,
    is_volatile,
    notes_on,
    read_history,
)
from sid_llamaindex._masking import Prompt
from sid_llamaindex._nodes import to_node


class _Binding(NamedTuple):
    settings: tuple[object, ...]
    family: Family
    name: str | None

    # `ctx.store.edit_state()` copies the memory, and the copy must stay in the conversation.
    def __deepcopy__(self, memo: dict[int, Any]) -> "_Binding":
        return self


class SidMemory(Memory):
    """A `Memory` that also holds the conversation's documents and ids.

    They are kept in `store` if given, else beside a durable chat store, else in memory.
    """

    store: Store | None = Field(default=None, exclude=True)
    family: str | None = Field(
        default=None, description="The family's name in the store; by default from the session."
    )

    _binding: _Binding | None = PrivateAttr(default=None)

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        if self.store is None:
            self.store = notes_on(self.sql_store).store
        self._bound()

    def _settings(self) -> tuple[object, ...]:
        return notes_on(self.sql_store), self.session_id, self.store, self.family

    def _bound(self) -> _Binding:
        """Follows the settings, so that a memory given another session leaves its old family."""
        if self._binding is None or self._binding.settings != self._settings():
            if self.store is not None:
                name = self.family or family_name(self.sql_store, self.session_id)
                self._binding = _Binding(self._settings(), self.store.family(name), name)
            elif self.family is None:
                family = RECALL.open([(notes_on(self.sql_store).token, self.session_id)])
                self._binding = _Binding(self._settings(), family, None)
            else:
                raise ValueError("family names a family in a store, but there is no store")
        return self._binding

    @property
    def family_name(self) -> str | None:
        """The name under which `store` holds this conversation's documents."""
        return self._bound().name

    @classmethod
    def class_name(cls) -> str:
        return "SidMemory"

    @classmethod
    def from_defaults(
        cls, *args: Any, store: Store | None = None, family: str | None = None, **kwargs: Any
    ) -> "SidMemory":
        """Takes all that `Memory.from_defaults` does, and where to keep the documents."""
        return cls(**dict(Memory.from_defaults(*args, **kwargs)), store=store, family=family)

    @property
    def cache(self) -> DocumentCache:
        """This agent's fork: the family's documents, and what this memory now holds of them."""
        return self._conversation().fork()

    def citations(self, text: str) -> list[Citation[NodeWithScore]]:
        """The references in an answer, with their original nodes, ranges and text."""
        return self._conversation().citations(str(text), to_node)

    def fork(self, n_forks: int, inherit_seen: bool = True) -> list["SidMemory"]:
        """Memories for sub-agents, which share this one's documents and ids.

        Each has its own copy of the history, kept in memory, or none if not `inherit_seen`.
        """
        history = self._history() if inherit_seen else []
        return [self._fork(history) for _ in range(check_count("n_forks", n_forks))]

    def _fork(self, history: list[ChatMessage]) -> "SidMemory":
        # The same session, since memory blocks file what they know under it.
        blank = Memory.from_defaults(
            self.session_id, chat_history=history or None, tokenizer_fn=self.tokenizer_fn
        )
        blocks = [_own_copy(block) for block in self.memory_blocks]
        fork = self.model_copy(update={"sql_store": blank.sql_store, "memory_blocks": blocks})
        fork._binding = self._bound()._replace(settings=fork._settings())
        notes_on(fork.sql_store).histories[fork.session_id] = history
        return fork

    def report(
        self,
        *,
        others: Mapping[str, "SidMemory"] | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> Report:
        """What this agent was shown, beside any `others`, by name."""
        agents = {}
        for name, memory in {"agent": self, **(others or {})}.items():
            prompt = Prompt.of(memory._history())
            agents[name] = Transcript(prompt.texts, prompt.verbatim, memory.cache)
        count = count_tokens or (lambda text: len(self.tokenizer_fn(text)))
        return report(agents, count_tokens=count)

    def _conversation(self) -> Conversation:
        return Conversation(self._bound().family, Prompt.of(self._history()).texts)

    def _history(self) -> list[ChatMessage]:
        """The active messages, read in a way that is safe inside a running event loop."""
        chat_store, notes = self.sql_store, notes_on(self.sql_store)
        if (written := notes.histories.get(self.session_id)) is not None:
            return written
        if notes.store is not None and isinstance(chat_store, SQLAlchemyChatStore):
            return read_history(chat_store, notes.store, self.session_id)
        history: list[ChatMessage] = asyncio_run(self.aget_all(MessageStatus.ACTIVE))
        return history

    async def _note_write(self) -> None:
        if is_volatile(self.sql_store):
            history = await self.aget_all(MessageStatus.ACTIVE)
            notes_on(self.sql_store).histories[self.session_id] = history

    async def aput(self, message: ChatMessage) -> None:
        await super().aput(message)
        await self._note_write()

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        await super().aput_messages(messages)
        await self._note_write()

    async def aset(self, messages: list[ChatMessage]) -> None:
        await super().aset(messages)
        await self._note_write()

    async def areset(self, status: MessageStatus | None = None) -> None:
        await super().areset(status)
        await self._note_write()


def _own_copy(block: BaseMemoryBlock[Any]) -> BaseMemoryBlock[Any]:
    """Shares a block's clients, but not the lists that it adds to."""
    lists = {
        name: copy.copy(value) for name, value in block if isinstance(value, (list, dict, set))
    }
    return block.model_copy(update=lists)
