"""Values kept beside a thread's state, each in an empty checkpoint. They go with the thread."""

import json
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint

from sid.stores import check_version, reading
from sid_langchain._entries import VERSION


def write(checkpointer: BaseCheckpointSaver[Any], thread: str, name: str, value: object) -> None:
    # As text, since a checkpointer may keep only the plainest values of a checkpoint's metadata.
    own = {"sid_version": VERSION, "sid_value": json.dumps(value)}
    metadata: Any = {"source": "update", "step": -1, "parents": {}, **own}
    checkpointer.put(_config(thread, name), empty_checkpoint(), metadata, {})


def read(checkpointer: BaseCheckpointSaver[Any], thread: str, name: str) -> Any:
    if (kept := checkpointer.get_tuple(_config(thread, name))) is None:
        return None
    metadata: Any = kept.metadata
    with reading(what := f"the checkpoint namespace sid_{name} of this thread"):
        check_version(metadata["sid_version"], VERSION, what)
        return json.loads(metadata["sid_value"])


def _config(thread: str, name: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": f"sid_{name}"}}
