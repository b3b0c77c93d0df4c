"""A tool's arguments as a pydantic model, which both frameworks want, and bring."""

import functools
import json
from typing import Any

from sid._conversation.tools import Tool

_TYPES: dict[str, Any] = {"string": str, "integer": int, "array": list[str]}


def arguments_model(tool: Tool[Any]) -> Any:
    return _model(f"{tool.kind.title()}Input", json.dumps(tool.schema))


# A graph may be built for each request, and making a model takes a millisecond.
@functools.lru_cache(maxsize=32)
def _model(name: str, schema_as_json: str) -> Any:
    from pydantic import Field, create_model

    schema = json.loads(schema_as_json)
    fields: dict[str, Any] = {}
    for argument, details in schema["properties"].items():
        kind, about = _TYPES[details["type"]], details["description"]
        is_required = argument in schema["required"]
        fields[argument] = (
            (kind, Field(description=about))
            if is_required
            else (kind | None, Field(None, description=about))
        )
    return create_model(name, **fields)
