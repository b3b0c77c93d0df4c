"""The two ways to a masked model: for a hand-built graph, and for an agent's request."""

import dataclasses
from typing import Any, TypeVar, cast

from langchain.agents.middleware import ModelRequest
from langchain_core.runnables import Runnable

from sid_langchain._sent import note_sent
from sid_langchain._wrapper import Masker

_R = TypeVar("_R", bound=Runnable[Any, Any])


def with_masking(model: _R, mask: bool | None = None) -> _R:
    """`model` in every way, but with the repeats in each prompt masked just before it is sent.

    Args:
        model: A chat model, or a chain with one in it. It may have tools, settings or fallbacks.
        mask: Forces or forbids masking. By default it is on where the prompt arrives whole.
    """
    check_model(model)
    return cast(_R, Masker(mask, (note_sent,)).attach(model))


def check_model(model: object) -> None:
    if not issubclass(type(model), Runnable):
        raise TypeError(
            f"expected a chat model, such as init_chat_model(...); got {type(model).__name__}"
        )


@dataclasses.dataclass(init=False)
class MaskingRequest(ModelRequest[Any]):
    """Puts masking after every other middleware, by attaching it to the request's model.

    It stays when a later middleware swaps the model, as fallbacks and routers do.
    """

    masker: Masker = dataclasses.field(kw_only=True, repr=False)
    sent: list[list[str]] = dataclasses.field(kw_only=True, repr=False)

    def __init__(self, *, masker: Masker, sent: list[list[str]], model: Any, **fields: Any) -> None:
        vars(self).update(masker=masker, sent=sent)
        super().__init__(model=masker.attach(model), **fields)

    @classmethod
    def of(cls, request: ModelRequest[Any], mask: bool | None) -> "MaskingRequest":
        sent: list[list[str]] = [[]]
        masker = Masker(mask, (lambda prompt: sent.append(prompt.texts),))
        if isinstance(request, MaskingRequest):
            masker = masker.around(request.masker)
        fields = {field.name: getattr(request, field.name) for field in dataclasses.fields(request)}
        fields.update(masker=masker, sent=sent)
        return cls(**fields)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, self.masker.attach(value) if name == "model" else value)

    def sent_texts(self) -> list[str]:
        """The texts, before masking, of the last prompt that a model accepted, if any did."""
        return self.sent[-1]
