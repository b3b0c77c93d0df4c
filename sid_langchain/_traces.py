"""Reports each result's savings as a custom event."""

from langchain_core.callbacks import BaseCallbackManager, CallbackManager, Callbacks

from sid.adapters import Presenter, Result, savings

EVENT = "sid_views"


def report_savings(
    callbacks: Callbacks, result: Result, presenter: Presenter, plain: str | None = None
) -> None:
    """Tokens are counted only if a handler is listening."""
    if isinstance(callbacks, BaseCallbackManager):
        handlers, run_id = callbacks.handlers, callbacks.parent_run_id
        labels = callbacks.tags, callbacks.metadata
    else:
        handlers, run_id, labels = callbacks or [], None, ([], {})
    if handlers:
        manager = CallbackManager(handlers, tags=labels[0], metadata=labels[1])
        manager.on_custom_event(EVENT, savings(result, presenter, plain), run_id=run_id)
