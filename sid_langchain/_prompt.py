"""The texts of a list of messages, and copies of those messages with repeats masked."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.prompt_values import PromptValue, StringPromptValue

from sid import mask_repeats
from sid.adapters import answers_read, with_field

# Messages are told apart by `type`, as `isinstance` on a pydantic class is many times slower.
REPLY_TYPES = frozenset({"ai", "AIMessageChunk"})
RESULT_TYPES = frozenset({"tool", "ToolMessageChunk"})
_BOOKKEEPING = frozenset({"sid", "sid_run"})


class Prompt(NamedTuple):
    """The texts in which a model can have been shown views, as `mask_repeats` takes them."""

    texts: list[str]
    # For each text, the index of its message and of its block there.
    places: list[tuple[int, int]]
    verbatim: set[int]
    restarts: list[int]

    @classmethod
    def of(cls, messages: Sequence[BaseMessage], unsent: Container[int] = ()) -> "Prompt":
        """`unsent` has the indices of any messages that the model's client will leave out."""
        prompt = texts, places, verbatim, restarts = cls([], [], set(), [])
        calls: list[Any] = []
        for index, message in enumerate(messages):
            fields = message.__dict__
            kind, content = fields["type"], fields["content"]
            is_text = isinstance(content, str)
            if not is_text and any(map(_is_compaction, content)):
                restarts.append(len(texts))
            # A model's own words are never rewritten, and some providers replay them by id alone.
            if kind in REPLY_TYPES:
                if made := fields["tool_calls"]:
                    calls = [(call.get("id"), call["name"], call["args"]) for call in made]
                continue
            if index in unsent:
                continue
            is_result = kind in RESULT_TYPES or kind == "function"
            for block, text in ((0, content),) if is_text else texts_of(message):
                if is_result and _is_read(text, fields, calls):
                    verbatim.add(len(texts))
                texts.append(text)
                places.append((index, block))
        return prompt


def _is_read(text: str, result: dict[str, Any], calls: list[Any]) -> bool:
    # The call may have been trimmed away, and the artifact lost.
    artifact = result.get("artifact")
    return (
        result["name"] == "read"
        or (type(artifact) is dict and artifact.get("verbatim") is True)
        or answers_read(text, result.get("tool_call_id"), calls)
    )


def _is_compaction(block: str | dict[str, Any]) -> bool:
    if isinstance(block, str):
        return False
    if block.get("type") == "non_standard" and isinstance(block.get("value"), dict):
        block = block["value"]
    # Bedrock names a block by its key.
    return block.get("type") == "compaction" or "compaction" in block


def texts_of(message: BaseMessage) -> Iterator[tuple[int, str]]:
    blocks = [message.content] if isinstance(message.content, str) else message.content
    for index, block in enumerate(blocks):
        if isinstance(block, str):
            yield index, block
        elif block.get("type") == "text" and isinstance(block.get("text"), str):
            yield index, block["text"]


def messages_in(model_input: Any) -> list[BaseMessage] | None:
    """A new list of the messages that a model makes of its input, or `None` if it is no prompt."""
    if type(model_input) is list and all(
        issubclass(kind, BaseMessage) for kind in set(map(type, model_input))
    ):
        return model_input.copy()
    if isinstance(model_input, (str, BaseMessage)):
        return convert_to_messages([model_input])
    if isinstance(model_input, (Sequence, PromptValue)):
        return list(convert_to_messages(model_input))
    return None


def in_form_of(model_input: Any, messages: list[BaseMessage]) -> Any:
    """A model that completes text would put a role before a text that came as a message."""
    if isinstance(model_input, str):
        return messages[0].content
    if isinstance(model_input, StringPromptValue):
        return with_field(model_input, "text", messages[0].content)
    return messages


def mask_messages(messages: list[BaseMessage], prompt: Prompt) -> None:
    """Replace each message that holds a repeat with a masked copy."""
    masked = mask_repeats(prompt.texts, verbatim=prompt.verbatim, restarts=prompt.restarts)
    for (index, block), before, after in zip(prompt.places, prompt.texts, masked, strict=True):
        if after is not before:
            messages[index] = _with_text(messages[index], block, after)


def _with_text(message: BaseMessage, index: int, text: str) -> BaseMessage:
    content: Any = text
    if not isinstance(message.content, str):
        content = list(message.content)
        content[index] = (
            text if isinstance(content[index], str) else {**content[index], "text": text}
        )
    return with_field(message, "content", content)


def strip_bookkeeping(messages: list[BaseMessage]) -> None:
    """It differs between runs, and would defeat a cache of the model's replies."""
    for index, message in enumerate(messages):
        metadata, artifact = message.response_metadata, message.__dict__.get("artifact")
        if isinstance(artifact, dict) and not _BOOKKEEPING.isdisjoint(artifact):
            messages[index] = message = with_field(message, "artifact", None)
        if not _BOOKKEEPING.isdisjoint(metadata):
            rest = {key: value for key, value in metadata.items() if key not in _BOOKKEEPING}
            messages[index] = with_field(message, "response_metadata", rest)


def texts_since_last_reply(messages: Sequence[BaseMessage], prompt: Prompt) -> list[str]:
    replies = (at for at in reversed(range(len(messages))) if messages[at].type in REPLY_TYPES)
    return prompt.texts[bisect_left(prompt.places, (next(replies, 0), 0)) :]
