"""The LLM wrapper that masks at the model call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llama_index.core.base.llms.types import LLMMetadata
from llama_index.core.llms import LLM
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.llms.loading import load_llm
from llama_index.core.prompts import BasePromptTemplate
from pydantic import SerializeAsAny

from sid._providers import drops_context
from sid_llamaindex._masking import MaskingTemplate, mask_messages, mask_text

_F = TypeVar("_F", bound=Callable[..., Any])
_PROMPT_PARAMETERS = ("messages", "chat_history", "prompt")


def _masked(prompt: Any) -> Any:
    if isinstance(prompt, BasePromptTemplate):
        return MaskingTemplate.of(prompt)
    if isinstance(prompt, str):
        return mask_text(prompt)
    return prompt if prompt is None else mask_messages(prompt)


def _forward(method: _F) -> _F:
    """The wrapped LLM's own version of a method, called with its prompt masked.

    Forwarding every entry point, not just `chat`, is what keeps a provider's overrides.
    """
    name = method.__name__
    parameters = list(inspect.signature(method).parameters)[1:]
    keyword = next((each for each in parameters if each in _PROMPT_PARAMETERS), None)
    position = parameters.index(keyword) if keyword else None

    def call(self: "SidLLM", /, *args: Any, **kwargs: Any) -> Any:
        if self._masks():
            args = tuple(_masked(arg) if i == position else arg for i, arg in enumerate(args))
            kwargs = {key: _masked(arg) if key == keyword else arg for key, arg in kwargs.items()}
        return getattr(self.llm, name)(*args, **kwargs)

    async def acall(self: "SidLLM", /, *args: Any, **kwargs: Any) -> Any:
        return await call(self, *args, **kwargs)

    twin = acall if inspect.iscoroutinefunction(inspect.unwrap(method)) else call
    return cast(_F, functools.wraps(method, updated=())(twin))


class SidLLM(FunctionCallingLLM):
    """Any LLM, with repeats in its prompts masked on the way to it.

    Set `mask=False` if the provider may drop earlier messages on its side.
    """

    llm: SerializeAsAny[LLM]
    mask: bool = True

    def __init__(self, llm: LLM | dict[str, Any], *, mask: bool = True, **settings: Any) -> None:
        inner = load_llm(llm) if isinstance(llm, dict) else llm
        if not isinstance(inner, LLM):
            raise TypeError(f"SidLLM wraps a LlamaIndex LLM, not {type(inner).__name__}")
        super().__init__(llm=inner, mask=mask, **{n: getattr(inner, n) for n in LLM.model_fields})
        for name, value in settings.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        # Engines set `callback_manager` on the LLM that they are given.
        if name in LLM.model_fields:
            setattr(self.llm, name, value)
        super().__setattr__(name, value)

    @classmethod
    def class_name(cls) -> str:
        return "SidLLM"

    @property
    def metadata(self) -> LLMMetadata:
        return self.llm.metadata

    def _masks(self) -> bool:
        extra = getattr(self.llm, "additional_kwargs", None) or {}
        return self.mask and not drops_context(
            lambda name: extra.get(name) or getattr(self.llm, name, None)
        )

    chat = _forward(LLM.chat)
    achat = _forward(LLM.achat)
    stream_chat = _forward(LLM.stream_chat)
    astream_chat = _forward(LLM.astream_chat)
    complete = _forward(LLM.complete)
    acomplete = _forward(LLM.acomplete)
    stream_complete = _forward(LLM.stream_complete)
    astream_complete = _forward(LLM.astream_complete)
    predict = _forward(LLM.predict)
    apredict = _forward(LLM.apredict)
    stream = _forward(LLM.stream)
    astream = _forward(LLM.astream)
    structured_predict = _forward(LLM.structured_predict)
    astructured_predict = _forward(LLM.astructured_predict)
    stream_structured_predict = _forward(LLM.stream_structured_predict)
    astream_structured_predict = _forward(LLM.astream_structured_predict)
    predict_and_call = _forward(FunctionCallingLLM.predict_and_call)
    apredict_and_call = _forward(FunctionCallingLLM.apredict_and_call)
    chat_with_tools = _forward(FunctionCallingLLM.chat_with_tools)
    achat_with_tools = _forward(FunctionCallingLLM.achat_with_tools)
    stream_chat_with_tools = _forward(FunctionCallingLLM.stream_chat_with_tools)
    astream_chat_with_tools = _forward(FunctionCallingLLM.astream_chat_with_tools)
    get_tool_calls_from_response = _forward(FunctionCallingLLM.get_tool_calls_from_response)
    _prepare_chat_with_tools = _forward(FunctionCallingLLM._prepare_chat_with_tools)
    _validate_chat_with_tools_response = _forward(
        FunctionCallingLLM._validate_chat_with_tools_response
    )
