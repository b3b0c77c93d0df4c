"""Reports each result's savings as an instrumentation event."""

from llama_index_instrumentation import get_dispatcher
from llama_index_instrumentation.base import BaseEvent

from sid.adapters import Presenter, Result, savings

_dispatcher = get_dispatcher("sid_llamaindex")


class SidViewsEvent(BaseEvent):
    """One result: its documents, its tokens, and the tokens of what it replaced."""

    ids: list[str]
    plain_tokens: int
    sent_tokens: int
    tokens_are_estimates: bool

    @classmethod
    def class_name(cls) -> str:
        return "SidViewsEvent"


def report_savings(result: Result, presenter: Presenter, plain: str | None = None) -> None:
    _dispatcher.event(SidViewsEvent(**savings(result, presenter, plain)))
