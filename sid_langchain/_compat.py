"""Every use of LangChain's or LangGraph's internals. A test fails when one of them changes."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from langchain.chat_models.base import _ConfigurableModel
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langchain_core.tools import BaseTool
from langgraph._internal._runnable import RunnableCallable
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint
from langgraph.runtime import Runtime

# `langgraph.runtime.get_runtime` needs a context variable, which async code lacks on Python 3.10.
_RUNTIME = "__pregel_runtime"
_CHECKPOINTER = "__pregel_checkpointer"
_READ = "__pregel_read"
_WRITE = "__pregel_send"
_NAMESPACE_SEPARATOR = "|"
_MODEL_NODE = "model"

# What `init_chat_model` gives when it has configurable fields.
ConfigurableModel = _ConfigurableModel
# The field in which a `RunnableParallel` holds its parts.
PARALLEL_STEPS = "steps__"


def _setting(config: RunnableConfig, key: str) -> Any:
    return config.get("configurable", {}).get(key)


def runtime_in(config: RunnableConfig) -> Runtime[Any] | None:
    runtime: Runtime[Any] | None = _setting(config, _RUNTIME)
    return runtime


def config_of_node() -> RunnableConfig:
    """The running node's. In async code on Python 3.10, only the node's own frame has it."""
    if runtime_in(config := ensure_config()):
        return config
    frame = inspect.currentframe()
    while frame and frame.f_code is not RunnableCallable.ainvoke.__code__:
        frame = frame.f_back
    return frame.f_locals["config"] if frame else config


def checkpointer_in(config: RunnableConfig) -> BaseCheckpointSaver[Any] | None:
    checkpointer = _setting(config, _CHECKPOINTER)
    return checkpointer if isinstance(checkpointer, BaseCheckpointSaver) else None


def read_channel(config: RunnableConfig, name: str) -> Any:
    """A value of the running graph's state, or `None` if it has none."""
    try:
        return read(name, False) if (read := _setting(config, _READ)) else None
    except KeyError:
        return None


def write_channel(config: RunnableConfig, name: str, value: Any) -> None:
    """Returning a `Command` would do the same, but other middleware expects a tool's message."""
    _setting(config, _WRITE)([(name, value)])


def is_top_level(runtime: Runtime[Any]) -> bool:
    """Whether the running node is one of the outermost graph's own."""
    info = runtime.execution_info
    return info is not None and _NAMESPACE_SEPARATOR not in info.checkpoint_ns


def run_identity(runtime: Runtime[Any]) -> object:
    """Shared by a top-level run and every graph under it. It can't be weakly referenced."""
    return runtime.control


def lifetime_of_graph_run(runtime: Runtime[Any]) -> object:
    """An object that is new for each run of a graph, and goes when that run ends."""
    return runtime.stream_writer


def has_called_model(checkpoint: Checkpoint) -> bool:
    """For the checkpoint of a `create_agent` graph."""
    return bool(checkpoint["versions_seen"].get(_MODEL_NODE))


def reporting_output(tool: BaseTool, receive: Callable[[Any], None]) -> BaseTool:
    """A copy that hands over what its function returns, before that is turned into text."""
    run, arun = tool._run, tool._arun

    @functools.wraps(run)
    def reporting_run(*args: Any, **kwargs: Any) -> Any:
        receive(output := run(*args, **kwargs))
        return output

    @functools.wraps(arun)
    async def reporting_arun(*args: Any, **kwargs: Any) -> Any:
        receive(output := await arun(*args, **kwargs))
        return output

    twin = tool.model_copy()
    vars(twin).update(_run=reporting_run, _arun=reporting_arun)
    return twin


def build_configured(model: ConfigurableModel, config: RunnableConfig) -> Runnable[Any, Any]:
    return model._model(config)
