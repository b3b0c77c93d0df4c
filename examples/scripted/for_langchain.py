"""A scripted LangChain chat model."""

import uuid
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from .script import Script


class ScriptedChatModel(BaseChatModel):
    script: Script

    def __init__(self, script: Script) -> None:
        super().__init__(script=script)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **kwargs: Any) -> Any:
        return self.bind()

    def _generate(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> ChatResult:
        text, calls = self.script.reply([str(message.text) for message in messages])
        tool_calls = [{"name": name, "args": args, "id": uuid.uuid4().hex} for name, args in calls]
        message = AIMessage(text, tool_calls=tool_calls)
        return ChatResult(generations=[ChatGeneration(message=message)])
