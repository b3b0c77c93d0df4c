"""Where a hand-built graph reports the prompts that it sends."""

from langchain_core.runnables import RunnableConfig


def note_sent(texts: list[str], config: RunnableConfig) -> None:
    """A model was given a prompt with these texts, which are as they were before masking."""
