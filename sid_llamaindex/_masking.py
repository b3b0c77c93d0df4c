"""Masks repeats in chat messages, and in the prompt templates that make them."""

import itertools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from llama_index.core.base.llms.base import BaseLLM
from llama_index.core.base.llms.types import ChatMessage, MessageRole, TextBlock, ToolCallBlock
from llama_index.core.prompts import BasePromptTemplate

from sid import mask_repeats
from sid._agents.tools import READ

_REACT_ACTION = re.compile(r"^Action: *(\S+)", re.MULTILINE)
# ReAct joins the steps of a finished turn into one message. No view can hold this, as it has `<`.
_REACT_RESULT = re.compile(r"^(?=Observation: <doc )", re.MULTILINE)


class Prompt(NamedTuple):
    """The texts in which a model can have been shown views."""

    texts: list[str]
    # For each text, the index of its message and of the block that it is part of.
    places: list[tuple[int, int]]
    verbatim: set[int]

    @classmethod
    def of(cls, messages: Sequence[ChatMessage]) -> "Prompt":
        prompt = cls([], [], set())
        read_calls: set[str | None] = set()
        for index, message in enumerate(messages):
            is_tool = message.role == MessageRole.TOOL
            answers_read = is_tool and message.additional_kwargs.get("tool_call_id") in read_calls
            calls = _tool_calls(message)
            # Some providers send a message's tool calls and drop its text.
            for place, block in enumerate(() if calls else message.blocks):
                if isinstance(block, TextBlock):
                    prompt._add(block.text, (index, place), answers_read)
            for call_id, name in calls:
                (read_calls.add if name == READ else read_calls.discard)(call_id)
        return prompt

    def _add(self, block_text: str, place: tuple[int, int], answers_read: bool) -> None:
        for text in filter(None, _REACT_RESULT.split(block_text)):
            before = self.texts[-1] if self.texts and _REACT_RESULT.match(text) else ""
            if answers_read or _REACT_ACTION.findall(before)[-1:] == [READ]:
                self.verbatim.add(len(self.texts))
            self.texts.append(text)
            self.places.append(place)


def _tool_calls(message: ChatMessage) -> list[tuple[str | None, str]]:
    calls = [(b.tool_call_id, b.tool_name) for b in message.blocks if isinstance(b, ToolCallBlock)]
    # Older integrations keep calls here, in their provider's own shape.
    for call in message.additional_kwargs.get("tool_calls") or ():
        name = _part(_part(call, "function") or call, "name") or _part(call, "tool_name")
        calls.append((_part(call, "id") or _part(call, "tool_id"), name))
    return calls


def _part(call: Any, name: str) -> Any:
    return call.get(name) if isinstance(call, dict) else getattr(call, name, None)


def mask_messages(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    result = list(messages)
    prompt = Prompt.of(result)
    masked = zip(prompt.places, mask_repeats(prompt.texts, verbatim=prompt.verbatim), strict=True)
    for (index, place), parts in itertools.groupby(masked, key=lambda part: part[0]):
        blocks = list(result[index].blocks)
        block = blocks[place].model_copy(update={"text": "".join(text for _, text in parts)})
        if block != blocks[place]:
            blocks[place] = block
            result[index] = result[index].model_copy(update={"blocks": blocks})
    return result


def mask_text(text: str) -> str:
    return mask_repeats([text])[0]


class MaskingTemplate(BasePromptTemplate):
    """Lets a provider's own `predict` methods fill in a template, and masks the result."""

    inner: BasePromptTemplate

    @classmethod
    def of(cls, inner: BasePromptTemplate) -> "MaskingTemplate":
        shared = {name: getattr(inner, name) for name in BasePromptTemplate.model_fields}
        return cls.model_construct(inner=inner, **shared)

    def _current(self) -> BasePromptTemplate:
        # Programs set a parser on the template that they are given.
        return self.inner.model_copy(update={"output_parser": self.output_parser})

    def partial_format(self, **kwargs: Any) -> "MaskingTemplate":
        return self.of(self._current().partial_format(**kwargs))

    def format(self, llm: BaseLLM | None = None, **kwargs: Any) -> str:
        return mask_text(self._current().format(llm=llm, **kwargs))

    def format_messages(self, llm: BaseLLM | None = None, **kwargs: Any) -> list[ChatMessage]:
        return mask_messages(self._current().format_messages(llm=llm, **kwargs))

    def get_template(self, llm: BaseLLM | None = None) -> str:
        return self.inner.get_template(llm=llm)
