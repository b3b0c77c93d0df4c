"""How a hand-built graph, which has no middleware, tells its conversation what a model got."""

from langchain_core.runnables import RunnableConfig

from sid.adapters import Attached
from sid_langchain._calls import Call

# The runs of graphs that mask their prompts, and so are agents that can read what they are shown.
_MASKING: Attached[bool] = Attached()


def note_sent(texts: list[str], config: RunnableConfig) -> None:
    """A model was given a prompt with these texts, which are as they were before masking."""
    if (call := Call.within(config, state=())) is None:
        return
    _MASKING.set(call.graph_run, True)
    # Without a store, the messages are the only record that every worker would have.
    if (session := call.open_session()) and (session.has_top_agent or session.store is not None):
        session.add_reply(texts)


def call_in_agent(config: RunnableConfig | None) -> Call | None:
    """The call that a post-processor is part of, if it is running inside an agent."""
    call = Call.within(config)
    return (
        call
        if call and (call.is_agent or _MASKING.get(call.graph_run) or call.open_session())
        else None
    )
