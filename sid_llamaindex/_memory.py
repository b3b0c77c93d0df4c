"""A `Memory` that carries its conversation's documents and ids."""

import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any

from llama_index.core.agent.workflow import AgentOutput
from llama_index.core.base.llms.types import ChatMessage, ChatResponse
from llama_index.core.chat_engine.types import AgentChatResponse
from llama_index.core.memory import BaseMemoryBlock, Memory
from llama_index.core.schema import NodeWithScore
from llama_index.core.storage.chat_store.base_db import MessageStatus
from pydantic import Field, PrivateAttr

import sid
from sid import Citation, DocumentCache, Report
from sid.adapters import Transcript, check_count, in_thread
from sid.stores import Store
from sid_llamaindex import _compat
from sid_llamaindex._chat_log import ChatLog, Copy
from sid_llamaindex._keeper import Inherited, Keeper
from sid_llamaindex._masking import Prompt
from sid_llamaindex._nodes import to_node
from sid_llamaindex._session import Session
from sid_llamaindex._sessions import Sessions


class SidMemory(Memory):
    """A `Memory` that also holds the conversation's documents and ids.

    They are kept in `store` if given, else beside a durable chat store, else in memory. Resetting
    the memory ends the conversation: the next one on this session id can read none of them.
    """

    store: Store | None = Field(default=None, exclude=True)
    family: str | None = Field(
        default=None, description="The name of a family in the store to go on with."
    )

    _inherited: Inherited | None = PrivateAttr(default=None)

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        if self.store is None:
            self.store = ChatLog(self).database.store
        if self.store is None and self.family is not None:
            raise ValueError("family names a family in a store, but there is no store")

    @classmethod
    def class_name(cls) -> str:
        return "SidMemory"

    @classmethod
    def from_defaults(
        cls,
        session_id: str | None = None,
        chat_history: list[ChatMessage] | None = None,
        *args: Any,
        store: Store | None = None,
        family: str | None = None,
        documents: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> "SidMemory":
        """Takes all that `Memory.from_defaults` does, and these.

        Args:
            store: Where to keep the documents.
            family: For a memory rebuilt from a saved history, the `family_name` that it had.
            documents: For such a memory with no store, what `export_documents` gave.
        """
        plain = Memory.from_defaults(session_id, None, *args, **kwargs)
        memory = cls(**dict(plain), store=store, family=family)
        if chat_history is not None:
            memory.set(chat_history)
        if documents is not None:
            memory._session().take_in(documents)
        return memory

    @property
    def family_name(self) -> str | None:
        """The name under which `store` holds this conversation's documents."""
        return self._session().name

    @property
    def cache(self) -> DocumentCache:
        """This agent's fork: the family's documents, and what this memory now holds of them."""
        return self._session().exchange().cache(Prompt.of(ChatLog(self).messages()).texts)

    def citations(self, text: object) -> list[Citation[NodeWithScore]]:
        """The references in an answer, with their original nodes, ranges and text.

        Args:
            text: The answer, as text or data, or an agent's whole output.
        """
        session, messages = self._session(), ChatLog(self).messages()
        session.record_sent()
        return session.exchange().citations(
            _answer_in(text),
            to_node,
            sent=_compat.answered_texts(messages),
            context=Prompt.of(messages).texts,
        )

    async def acitations(self, text: object) -> list[Citation[NodeWithScore]]:
        """The async twin of `citations`."""
        return await in_thread(self.citations, text)

    def export_documents(self) -> dict[str, Any]:
        """The conversation's documents as plain JSON, to save beside its history."""
        return self._session().export()

    async def aexport_documents(self) -> dict[str, Any]:
        """The async twin of `export_documents`."""
        return await in_thread(self.export_documents)

    def fork(self, n_forks: int, inherit_seen: bool = True) -> list["SidMemory"]:
        """Memories for sub-agents, which share this one's documents and ids.

        Args:
            n_forks: How many to make.
            inherit_seen: Whether each starts with a copy of the history, kept in memory.
        """
        session, history = self._session(), ChatLog(self).messages() if inherit_seen else []
        return [self._fork(session, history) for _ in range(check_count("n_forks", n_forks))]

    async def afork(self, n_forks: int, inherit_seen: bool = True) -> list["SidMemory"]:
        """The async twin of `fork`."""
        return await in_thread(self.fork, n_forks, inherit_seen)

    def _fork(self, session: Session, history: list[ChatMessage]) -> "SidMemory":
        # The same session id, since memory blocks file what they know under it.
        blank = Memory.from_defaults(
            self.session_id, chat_history=history or None, tokenizer_fn=self.tokenizer_fn
        )
        blocks = [_own_copy(block) for block in self.memory_blocks]
        fork = self.model_copy(update={"sql_store": blank.sql_store, "memory_blocks": blocks})
        fork._inherited = Inherited(fork._keeper().address, session)
        ChatLog(fork).database.copies[fork.session_id] = Copy(None, history)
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
            prompt = Prompt.of(ChatLog(memory).messages())
            cache = memory._session().exchange().cache(())
            agents[name] = Transcript(prompt.texts, prompt.verbatim, cache)
        count = count_tokens or (lambda text: len(self.tokenizer_fn(text)))
        return sid.report(agents, count_tokens=count)

    async def areport(self, **options: Any) -> Report:
        """The async twin of `report`."""
        return await in_thread(lambda: self.report(**options))

    def _keeper(self) -> Keeper:
        return Keeper(Sessions(self, self.store, self.family), self._inherited)

    def _session(self) -> Session:
        return self._keeper().session()

    async def aput(self, message: ChatMessage) -> None:
        await self._keeper().add([message], functools.partial(super().aput, message))

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        await self._keeper().add(messages, functools.partial(super().aput_messages, messages))

    async def aset(self, messages: list[ChatMessage]) -> None:
        """The conversation goes on if the new history keeps a result or the last answer."""
        if not await self._keeper().replace(messages, functools.partial(super().aset, messages)):
            self._inherited = None

    async def areset(self, status: MessageStatus | None = None) -> None:
        """Ends the conversation, unless messages of another `status` are left."""
        delete = functools.partial(super().areset, status)
        if status is None:
            await self._keeper().end(delete)
            self._inherited = None
        else:
            await self._keeper().prune(delete)


def _answer_in(output: object) -> object:
    if isinstance(output, AgentOutput):
        return output.structured_response or str(output)
    return (
        str(output)
        if isinstance(output, (ChatMessage, ChatResponse, AgentChatResponse))
        else output
    )


def _own_copy(block: BaseMemoryBlock[Any]) -> BaseMemoryBlock[Any]:
    """Shares a block's clients, but not the lists that it adds to."""
    lists = {
        name: copy.copy(value) for name, value in block if isinstance(value, (list, dict, set))
    }
    return block.model_copy(update=lists)
