"""Masks repeats in messages on their way to a model."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableLambda

from sid import mask_repeats
from sid._agents.tools import READ
from sid_langchain._artifacts import without_run


class Prompt(NamedTuple):
    """The texts in which a model can have been shown views."""

    texts: list[str]
    # For each text, the index of its message and of its block there.
    places: list[tuple[int, int]]
    verbatim: set[int]

    @classmethod
    def of(cls, messages: Sequence[BaseMessage]) -> "Prompt":
        prompt = cls([], [], set())
        tool_names: dict[str | None, str] = {}
        for index, message in enumerate(messages):
            # A model's own words are never rewritten, and some providers replay them by id alone.
            if isinstance(message, AIMessage):
                tool_names.update((call["id"], call["name"]) for call in message.tool_calls)
                continue
            is_read = isinstance(message, ToolMessage) and (
                (message.name or tool_names.get(message.tool_call_id)) == READ
            )
            for block, text in texts_of(message):
                if is_read:
                    prompt.verbatim.add(len(prompt.texts))
                prompt.texts.append(text)
                prompt.places.append((index, block))
        return prompt


def texts_of(message: BaseMessage) -> Iterator[tuple[int, str]]:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            yield index, block
        elif block.get("type") == "text" and isinstance(block.get("text"), str):
            yield index, block["text"]


def mask_input(model_input: LanguageModelInput) -> LanguageModelInput:
    if isinstance(model_input, str):
        return mask_repeats([model_input])[0]
    messages = [without_run(message) for message in convert_to_messages(model_input)]
    prompt = Prompt.of(messages)
    masked = mask_repeats(prompt.texts, verbatim=prompt.verbatim)
    for (index, block), before, after in zip(prompt.places, prompt.texts, masked, strict=True):
        if after != before:
            messages[index] = _with_text(messages[index], block, after)
    return messages


def _with_text(message: BaseMessage, index: int, text: str) -> BaseMessage:
    content: Any = text
    if not isinstance(message.content, str):
        content = list(message.content)
        content[index] = (
            text if isinstance(content[index], str) else {**content[index], "text": text}
        )
    return message.model_copy(update={"content": content})


mask_seen: Runnable[LanguageModelInput, LanguageModelInput] = RunnableLambda(
    mask_input, name="mask_seen"
)
"""For a hand-built graph: `mask_seen | model`, with any trimming before it."""
