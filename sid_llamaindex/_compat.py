"""Every use of LlamaIndex's internals. A test fails when one of them changes."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeVar

import sqlalchemy as sa
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.memory import BaseMemory
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.schema import NodeWithScore
from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore
from llama_index.core.workflow import Context
from sqlalchemy.ext.asyncio import AsyncEngine

_T = TypeVar("_T")
Split = Callable[[list[NodeWithScore]], list[NodeWithScore]]
# The hooks that a provider overrides, and so a wrapper must pass on.
PREPARE_TOOLS = FunctionCallingLLM._prepare_chat_with_tools
VALIDATE_TOOLS = FunctionCallingLLM._validate_chat_with_tools_response


def engine_of(chat_store: SQLAlchemyChatStore) -> AsyncEngine | None:
    """The one that it was given, or that it has made since."""
    return chat_store._async_engine


async def transact(chat_store: SQLAlchemyChatStore, work: Callable[[sa.Connection], _T]) -> _T:
    """On the chat store's own connections, once it has made its table."""
    await chat_store._initialize()
    assert chat_store._async_engine is not None
    async with chat_store._async_engine.begin() as connection:
        return await connection.run_sync(work)


@functools.lru_cache(maxsize=64)
def chat_table(name: str, schema: str | None) -> sa.Table:
    """The columns that we read. Flushing changes a row's `status`, and nothing else."""
    return sa.Table(
        name,
        sa.MetaData(schema=schema),
        sa.Column("id", sa.Integer),
        sa.Column("key", sa.String),
        sa.Column("timestamp", sa.BigInteger),
        sa.Column("status", sa.String),
        sa.Column("data", sa.JSON),
    )


async def memory_in(ctx: Context) -> BaseMemory | None:
    memory = await ctx.store.get("memory", default=None)
    return memory if isinstance(memory, BaseMemory) else None


async def asked_in(ctx: Context) -> list[object]:
    """The arguments of the run's earlier calls, latest first, and then the user's message."""
    calls: list[Any] = await ctx.store.get("current_tool_calls", default=[])
    question = await ctx.store.get("user_msg_str", default="")
    return [*(call.tool_kwargs for call in reversed(calls)), question]


def tools_offered(tools: Any, messages: Any) -> list[str]:
    """Their names. ReAct lists them in its system prompt."""
    if tools:
        return [tool.metadata.get_name() for tool in tools]
    is_instructed = isinstance(messages, list) and messages and messages[0].role == "system"
    prompt = messages[0].content or "" if is_instructed else ""
    return re.findall(r"^> Tool Name: (.+)\nTool Description: ", prompt, re.MULTILINE)


def answered_texts(messages: list[ChatMessage]) -> list[str]:
    """The texts that a model went on to reply to. An agent forges a reply for `return_direct`."""
    answered: list[str] = []
    waiting: list[str] = []
    for message in messages:
        text = message.content or ""
        if message.role != "assistant":
            waiting.append(text)
        elif "tool_call_id" not in message.additional_kwargs:
            answered += [*waiting, _observations(text)]
            waiting = []
    return answered


def _observations(text: str) -> str:
    """ReAct stores a whole turn as one reply, whose answer may only repeat a tool's result."""
    steps, _, answer = text.rpartition("\nAnswer: ")
    return steps.removesuffix(f"Observation: {answer}\nThought: {answer}")


def wrap_citation_splitting(
    wrapper: Callable[[list[NodeWithScore], Split], list[NodeWithScore]],
) -> None:
    """Have `CitationQueryEngine` make its sources with `wrapper(nodes, its own way)`."""
    original = CitationQueryEngine._create_citation_nodes

    @functools.wraps(original)
    def split(engine: CitationQueryEngine, nodes: list[NodeWithScore]) -> list[NodeWithScore]:
        return wrapper(nodes, functools.partial(original, engine))

    CitationQueryEngine._create_citation_nodes = split  # type: ignore[assignment]
