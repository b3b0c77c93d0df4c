"""A LlamaIndex node as a hit. It is in the core, by attributes alone, for `sid.evaluate`."""

from pathlib import PureWindowsPath
from typing import Any

from sid._hits import Hit


def hit_of_node(node: Any, **extra: Any) -> Hit:
    """By default it displays the fields that LlamaIndex itself would show the model."""
    hidden = set(node.excluded_llm_metadata_keys)
    visible = [key for key in node.metadata if key not in hidden]
    # `SimpleDirectoryReader` excludes a file's name only because its path already has it.
    name, path = (node.metadata.get(key) for key in ("file_name", "file_path"))
    if "file_path" in visible and PureWindowsPath(str(path)).name == name:
        hidden.discard("file_name")
    shows_metadata = "{metadata_str}" in getattr(node, "text_template", "{metadata_str}")
    return Hit(
        node.get_content(),
        node.metadata,
        extra=extra,
        default_fields=visible if shows_metadata else (),
        hidden_fields=hidden,
        source_id=node.ref_doc_id,
    )
