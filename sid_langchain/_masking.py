"""Masks repeats in messages on their way to a model."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from sid import mask_repeats
from sid_langchain import _sent

READ = "read"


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


def texts_in(model_input: LanguageModelInput) -> list[str]:
    if isinstance(model_input, str):
        return [model_input]
    return Prompt.of(convert_to_messages(model_input)).texts


def _without_bookkeeping(message: BaseMessage) -> BaseMessage:
    """It differs between runs, and would defeat a cache of the model's replies."""
    if "sid" in message.response_metadata or "sid_run" in message.response_metadata:
        rest = {k: v for k, v in message.response_metadata.items() if k not in ("sid", "sid_run")}
        return message.model_copy(update={"response_metadata": rest})
    if isinstance(artifact := getattr(message, "artifact", None), dict) and "sid" in artifact:
        return message.model_copy(update={"artifact": None})
    return message


def mask_input(model_input: LanguageModelInput) -> LanguageModelInput:
    if isinstance(model_input, str):
        return mask_repeats([model_input])[0]
    messages = [_without_bookkeeping(message) for message in convert_to_messages(model_input)]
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


def _mask_seen(model_input: LanguageModelInput, config: RunnableConfig) -> LanguageModelInput:
    _sent.note_sent(texts_in(model_input), config)
    return mask_input(model_input)


mask_seen: Runnable[LanguageModelInput, LanguageModelInput] = RunnableLambda(
    _mask_seen, name="mask_seen"
)
"""For a hand-built graph: `mask_seen | model`, with any trimming before it."""
