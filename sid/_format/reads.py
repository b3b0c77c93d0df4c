"""Tells the result of a `read`, which is never masked, from other tools' results."""

from collections.abc import Container, Sequence

from sid._format.parsing import first_id

# A call's id, its tool's name, and its arguments as a mapping or as the text of one.
Call = tuple[str | None, str | None, Container[str]]

_READ = "read"


def answers_read(text: str, call_id: str | None, calls: Sequence[Call]) -> bool:
    """Whether a tool's result answers a call for one document, under whatever name.

    Args:
        text: The result.
        call_id: What pairs it with its call: an id, the tool's name, or nothing.
        calls: The id, tool name and arguments of each call in the model's turn before it.
    """
    for _, name, arguments in calls:
        if name == _READ or "id" in arguments:
            break
    else:
        return False
    candidates = [call for call in calls if call_id in call[:2]] or calls
    if all(name == _READ for _, name, _ in candidates):
        return True
    # A model that writes an id as a number loses its leading zeros.
    return (shown := first_id(text)) is not None and any(
        (name == _READ or "id" in arguments) and shown.lstrip("0") in str(arguments)
        for _, name, arguments in candidates
    )
