"""`mask_seen`, the step that masks in a chain."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, RunnableSequence
from langchain_core.runnables.base import coerce_to_runnable

from sid_langchain._prompt import (
    REPLY_TYPES,
    Prompt,
    in_form_of,
    mask_messages,
    messages_in,
    strip_bookkeeping,
)
from sid_langchain._sent import Sent, note_sent
from sid_langchain._wrapper import Masker


def _mask_for_an_unseen_model(model_input: Any, config: RunnableConfig) -> Any:
    if (messages := messages_in(model_input)) is None:
        raise TypeError(f"mask_seen takes messages or a prompt, not {type(model_input).__name__}")
    prompt = Prompt.of(messages)
    # All that can be known of the model is what its last reply says of it.
    reply = next((message for message in reversed(messages) if message.type in REPLY_TYPES), None)
    if reply is None or Masker(None, ()).masks(mask_seen, reply.response_metadata):
        mask_messages(messages, prompt)
    strip_bookkeeping(messages)
    note_sent(Sent(prompt.texts, [], config))
    return in_form_of(model_input, messages)


def _masking(following: Any) -> Runnable[Any, Any]:
    """What follows `mask_seen`, with masking moved onto its models if any can be seen."""
    following = coerce_to_runnable(following)
    attached: Runnable[Any, Any] = Masker(None, (note_sent,)).inside(following)
    return RunnableSequence(mask_seen, following) if attached is following else attached


class _EndsInMaskSeen(RunnableSequence[Any, Any]):
    def __or__(self, other: Any) -> Any:
        return RunnableSequence(*self.steps[:-1], _masking(other))


class MaskSeen(RunnableLambda[LanguageModelInput, LanguageModelInput]):
    def __or__(self, other: Any) -> Any:
        return _masking(other)

    # As this is a subclass, Python asks it first in `trim_messages(...) | mask_seen` too.
    def __ror__(self, other: Any) -> Any:
        return _EndsInMaskSeen(first=coerce_to_runnable(other), last=self)

    def pipe(self, *others: Any, name: str | None = None) -> Any:
        masked = _masking(others[0])
        return masked.pipe(*others[1:], name=name) if others[1:] else masked


mask_seen: Runnable[LanguageModelInput, LanguageModelInput] = MaskSeen(
    _mask_for_an_unseen_model, name="mask_seen"
)
"""Masks repeats in a prompt. `mask_seen | model` is `with_masking(model)`."""
