"""A scripted LlamaIndex LLM."""

import json
import uuid
from collections.abc import Sequence
from typing import Any

from llama_index.core.base.llms.types import TextBlock, ToolCallBlock
from llama_index.core.llms import (
    ChatMessage,
    ChatResponse,
    CompletionResponse,
    CustomLLM,
    LLMMetadata,
)
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection
from pydantic import Field

from .script import Script


class ScriptedLLM(CustomLLM, FunctionCallingLLM):
    """With `react=True` it writes its tool calls as text, for a `ReActAgent`."""

    script: Script = Field(exclude=True)
    react: bool = False
    context_window: int = 128_000

    def __init__(self, script: Script, **settings: Any) -> None:
        super(CustomLLM, self).__init__(script=script, **settings)

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(
            context_window=self.context_window, is_chat_model=True, is_function_calling_model=True
        )

    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        text, calls = self.script.reply([message.content or "" for message in messages])
        if self.react:
            actions = [f"Action: {name}\nAction Input: {json.dumps(args)}" for name, args in calls]
            text, calls = (
                f"Thought: I follow a script.\n{''.join(actions) or f'Answer: {text}'}",
                [],
            )
        blocks = [
            ToolCallBlock(tool_call_id=uuid.uuid4().hex, tool_name=name, tool_kwargs=args)
            for name, args in calls
        ]
        message = ChatMessage(role="assistant", blocks=blocks or [TextBlock(text=text)])
        return ChatResponse(message=message, delta=text)

    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> Any:
        yield self.chat(messages)

    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        text, _ = self.script.reply([prompt])
        return CompletionResponse(text=text, delta=text)

    def stream_complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> Any:
        yield self.complete(prompt)

    def _prepare_chat_with_tools(
        self, tools: Any, user_msg: Any = None, chat_history: Any = None, **kwargs: Any
    ) -> dict[str, Any]:
        latest = ChatMessage(content=user_msg) if isinstance(user_msg, str) else user_msg
        return {"messages": [*(chat_history or ()), *([latest] if latest else ())]}

    def get_tool_calls_from_response(self, response: ChatResponse, **kwargs: Any) -> Any:
        return [
            ToolSelection(tool_id=b.tool_call_id, tool_name=b.tool_name, tool_kwargs=b.tool_kwargs)
            for b in response.message.blocks
            if isinstance(b, ToolCallBlock)
        ]
