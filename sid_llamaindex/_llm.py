"""The LLM wrapper that masks at the model call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from llama_index.core.base.llms.types import LLMMetadata
from llama_index.core.llms import LLM
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.llms.structured_llm import StructuredLLM
from llama_index.core.prompts import BasePromptTemplate
from pydantic import SerializeAsAny, computed_field

from sid.adapters import check_distinct, should_mask
from sid_llamaindex import _compat
from sid_llamaindex._loading import class_path, rebuild
from sid_llamaindex._masking import MaskingTemplate, mask_messages, mask_text
from sid_llamaindex._sent import watching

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

    def start(self: "SidLLM", args: Any, kwargs: Any) -> tuple[Any, Callable[[Any], Any]]:
        # `structured_predict` may be given its `llm_kwargs` by position.
        passed = dict(zip(parameters, args, strict=False)) | kwargs
        check_distinct(_compat.tools_offered(passed.get("tools"), passed.get("messages")))
        watch = watching(None if name.startswith("_") else passed.get(keyword))
        if keyword and should_mask(self.mask, self.llm, passed, LLM):
            args = tuple(_masked(arg) if i == position else arg for i, arg in enumerate(args))
            kwargs = {key: _masked(arg) if key == keyword else arg for key, arg in kwargs.items()}
        return getattr(self.llm, name)(*args, **kwargs), watch

    def call(self: "SidLLM", /, *args: Any, **kwargs: Any) -> Any:
        reply, watch = start(self, args, kwargs)
        return watch(reply)

    async def acall(self: "SidLLM", /, *args: Any, **kwargs: Any) -> Any:
        reply, watch = start(self, args, kwargs)
        return watch(await reply)

    twin = acall if inspect.iscoroutinefunction(inspect.unwrap(method)) else call
    return cast(_F, functools.wraps(method, updated=())(twin))


class SidLLM(FunctionCallingLLM):
    """Any LLM, with repeats in its prompts masked on the way to it.

    Args:
        llm: The LLM, whose attributes can be read and set on this one. A structured LLM stays a
            structured LLM, with the masking inside it.
        mask: Forces or forbids masking. By default it is on where the prompt arrives whole.
        settings: Attributes to set on `llm`.
    """

    llm: SerializeAsAny[LLM]
    mask: bool | None = None

    def __new__(cls, llm: Any = None, **options: Any) -> Any:
        # Engines look for this very class, to return an object in place of a text.
        if isinstance(llm, StructuredLLM):
            return llm.model_copy(update={"llm": cls(llm.llm, **options)})
        return super().__new__(cls)

    def __init__(
        self, llm: LLM | dict[str, Any], *, mask: bool | None = None, **settings: Any
    ) -> None:
        path = settings.pop("llm_class", None)
        if isinstance(llm, dict):
            # Version 1 has no `llm_class`, and its `True` left the choice to us.
            llm, mask = rebuild(llm, path), None if mask and not path else mask
        if not isinstance(llm, LLM):
            raise TypeError(f"SidLLM wraps a LlamaIndex LLM, not {type(llm).__name__}")
        if isinstance(llm, SidLLM):
            mask = llm.mask if mask is None else mask
            llm = llm.llm
        shared = {name: settings.get(name, getattr(llm, name)) for name in LLM.model_fields}
        super().__init__(llm=llm, mask=mask, **shared)
        for name, value in settings.items():
            setattr(llm, name, getattr(self, name) if name in shared else value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in self.__private_attributes__ or "llm" not in vars(self):
            return super().__getattr__(name)  # type: ignore[misc]
        return getattr(self.llm, name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_ours = name in type(self).model_fields or name.startswith("_")
        # Both have an LLM's own fields, such as the `callback_manager` that engines set.
        if name in LLM.model_fields or not is_ours:
            setattr(self.llm, name, value)
        if is_ours:
            super().__setattr__(name, value)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def llm_class(self) -> str:
        """Stored, so that `from_json` can find the provider."""
        return class_path(self.llm)

    @classmethod
    def class_name(cls) -> str:
        return "SidLLM"

    @property
    def metadata(self) -> LLMMetadata:
        return self.llm.metadata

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
    _prepare_chat_with_tools = _forward(_compat.PREPARE_TOOLS)
    _validate_chat_with_tools_response = _forward(_compat.VALIDATE_TOOLS)
