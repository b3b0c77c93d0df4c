"""Masks repeats in chat messages, and in the prompt templates that make them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from llama_index.core.base.llms.base import BaseLLM
from llama_index.core.base.llms.types import ChatMessage, MessageRole
from llama_index.core.prompts import BasePromptTemplate

from sid import mask_repeats
from sid.adapters import answers_read, split_outside_views, with_field

_RESULT_ROLES = (MessageRole.TOOL, MessageRole.FUNCTION)
# ReAct and CodeAct write calls and results as text. ReAct joins a finished turn into one message.
_OBSERVATION = "\nObservation: "
_WRITTEN_RESULTS = (_OBSERVATION, "Observation: ", "Result of executing")
_WRITTEN_CALL = re.compile(r"Action: *(\S*)")


class Prompt(NamedTuple):
    """The texts in which a model can have been shown views, as `mask_repeats` takes them."""

    texts: list[str]
    # For each text, the index of its message and of the block that it is part of.
    places: list[tuple[int, int]]
    verbatim: set[int]

    @classmethod
    def of(cls, messages: Sequence[ChatMessage]) -> "Prompt":
        prompt = texts, places, verbatim = cls([], [], set())
        calls: list[Any] = []
        for index, message in enumerate(messages):
            fields = message.__dict__
            extras = fields["additional_kwargs"]
            written, made = [], []
            # Blocks are told apart by name, as `isinstance` on a pydantic class is slow.
            for place, block in enumerate(fields["blocks"]):
                block = block.__dict__
                if (kind := block["block_type"]) == "text":
                    written.append((place, block["text"]))
                elif kind == "tool_call":
                    made.append((block["tool_call_id"], block["tool_name"], block["tool_kwargs"]))
            # Some providers send a message's tool calls and drop its text.
            if made or extras.get("tool_calls"):
                calls = made or list(map(_provider_call, extras["tool_calls"]))
                continue
            is_result = fields["role"] in _RESULT_ROLES
            for place, text in written:
                if text.startswith(_WRITTEN_RESULTS) or (not is_result and _OBSERVATION in text):
                    prompt._add_steps(text, (index, place))
                    continue
                if is_result and answers_read(text, extras.get("tool_call_id"), calls):
                    verbatim.add(len(texts))
                texts.append(text)
                places.append((index, place))
        return prompt

    def _add_steps(self, text: str, place: tuple[int, int]) -> None:
        texts = self.texts
        for step in split_outside_views(text, _OBSERVATION):
            if texts and step.startswith(_WRITTEN_RESULTS) and _follows_read(step, texts[-1]):
                self.verbatim.add(len(texts))
            texts.append(step)
            self.places.append(place)


def _follows_read(result: str, before: str) -> bool:
    start = before.rfind("Action:")
    if start < 0 and (start := before.rfind("<execute>")) < 0:
        return False
    name = call[1] if (call := _WRITTEN_CALL.match(before, start)) else None
    # Code may pass the id by position.
    return answers_read(result, None, [(None, name, {"id": before[start:]})])


def _provider_call(call: Any) -> tuple[str | None, str | None, Any]:
    """Older integrations keep calls in `additional_kwargs`, in their provider's own shape."""
    function = _part(call, "function") or call
    return (
        _part(call, "id", "tool_id", "toolUseId"),
        _part(function, "name", "tool_name"),
        _part(function, "arguments", "input", "args", "tool_kwargs") or "",
    )


def _part(call: Any, *names: str) -> Any:
    fields = call if isinstance(call, dict) else getattr(call, "__dict__", {})
    for name in names:
        if name in fields:
            return fields[name]
    return None


def mask_messages(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    result = list(messages)
    texts, places, verbatim = Prompt.of(result)
    masked = mask_repeats(texts, verbatim=verbatim)
    end = 0
    for start in [at for at, text in enumerate(texts) if masked[at] is not text]:
        if start < end:
            continue
        # A block's text may be in several steps.
        index, place = where = places[start]
        end = start + 1
        while start and places[start - 1] == where:
            start -= 1
        while end < len(places) and places[end] == where:
            end += 1
        blocks = result[index].blocks.copy()
        blocks[place] = with_field(blocks[place], "text", "".join(masked[start:end]))
        result[index] = with_field(result[index], "blocks", blocks)
    return result


def mask_text(text: str) -> str:
    prompt = Prompt([], [], set())
    prompt._add_steps(text, (0, 0))
    return "".join(mask_repeats(prompt.texts, verbatim=prompt.verbatim))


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
