"""Counts a history's tokens as the model will be sent it."""

from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.messages import BaseMessage, MessageLikeRepresentation, convert_to_messages
from langchain_core.messages.utils import count_tokens_approximately
from langchain_core.runnables import Runnable

from sid_langchain._model import check_model
from sid_langchain._prompt import Prompt, mask_messages
from sid_langchain._runnables import is_configurable, leaves
from sid_langchain._wrapper import Masker, MaskingModel


class MaskedTokenCounter:
    """A `token_counter` for `SummarizationMiddleware`, by which repeats cost only their markers.

    Args:
        model: The agent's model. If it is not masked, messages count at their whole size.
        mask: As given to `SidMiddleware`.
        count_tokens: Counts a list of messages. The default is LangChain's estimate.
    """

    def __init__(
        self,
        model: Runnable[Any, Any],
        mask: bool | None = None,
        *,
        count_tokens: Callable[[list[BaseMessage]], int] = count_tokens_approximately,
    ) -> None:
        check_model(model)
        self._masks = _is_surely_masked(Masker(mask, ()).attach(model))
        self._count_tokens = count_tokens

    def __call__(self, messages: Iterable[MessageLikeRepresentation], *, tools: Any = None) -> int:
        """Each list is masked by itself, so the end of a history counts as it will once cut off."""
        sent = convert_to_messages(messages)
        if self._masks:
            mask_messages(sent, Prompt.of(sent))
        return self._count_tokens(sent) + count_tokens_approximately([], tools=tools)

    def get_num_tokens_from_messages(self, messages: list[BaseMessage]) -> int:
        """The whole size, which is what `trim_messages` asks for.

        It counts messages last first, in which order masking would give a wrong size. It also
        cuts what a summariser is sent, and that is not masked.
        """
        return self._count_tokens(messages)


def _is_surely_masked(attached: Any) -> bool:
    found = [leaf.masking_parts for leaf in leaves(attached) if type(leaf) is MaskingModel]
    # What a configurable model is depends on each call.
    return all(
        masker.masks(model, {}) and (masker.mask or not is_configurable(model))
        for _, masker, model in found
    )
