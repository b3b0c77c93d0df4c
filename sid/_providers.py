"""Provider settings under which a prompt is not what the model receives."""

from collections.abc import Callable, Mapping


def drops_context(setting: Callable[[str], object]) -> bool:
    """Whether the provider was told to drop or rewrite earlier messages on its own side."""
    if isinstance(extra := setting("extra_body"), Mapping) and drops_context(extra.get):
        return True
    return setting("truncation") == "auto" or bool(setting("context_management"))
