"""The messages that LangChain's own clients leave out of a request without saying so."""

from collections.abc import Iterator

from langchain_core.messages import BaseMessage

from sid_langchain._prompt import REPLY_TYPES, RESULT_TYPES


def unsent_by(model: object, messages: list[BaseMessage]) -> set[int]:
    """The indices of the messages whose views neither count as seen nor were shown."""
    if getattr(model, "__dict__", {}).get("use_previous_response_id"):
        return set(_instructions_before_the_last_response(messages))
    if any(base.__name__ == "ChatGoogleGenerativeAI" for base in type(model).__mro__):
        return set(_without_a_place_in_gemini(messages))
    return set()


def _instructions_before_the_last_response(messages: list[BaseMessage]) -> Iterator[int]:
    """The server keeps these as they first were, so a changed one never arrives."""
    is_before = False
    for index in reversed(range(len(messages))):
        message = messages[index]
        if message.type in REPLY_TYPES:
            is_before |= str(message.response_metadata.get("id")).startswith("resp_")
        elif is_before and message.type == "system":
            yield index


def _without_a_place_in_gemini(messages: list[BaseMessage]) -> Iterator[int]:
    """Each call gets the first result with its id, and instructions must open the prompt."""
    unanswered: set[str | None] = set()
    for index, message in enumerate(messages):
        fields = message.__dict__
        if message.type in REPLY_TYPES:
            unanswered.update(call.get("id") for call in fields["tool_calls"])
        elif message.type == "system" and messages[0].type != "system":
            yield index
    for index, message in enumerate(messages):
        if message.type in RESULT_TYPES:
            if (call_id := message.__dict__["tool_call_id"]) not in unanswered:
                yield index
            unanswered.discard(call_id)
