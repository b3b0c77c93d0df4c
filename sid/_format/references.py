"""References, as models really write them."""

import re

from sid._format.ranges import parse_rendered_model_facing_id
from sid._spans import Span
from sid.id_stream import IdStream


def id_pattern(stream: IdStream) -> str:
    return rf"(?<![\w#])[{re.escape(stream.alphabet)}]{{{stream.length}}}(?!\w)"


def id_mentions(text: str, id_stream: IdStream) -> set[str]:
    """Every token of a text that has the shape of an id."""
    return set(re.findall(id_pattern(id_stream), text, re.ASCII))


def read_reference(reference: object, id_stream: IdStream) -> tuple[str, Span | None]:
    """The id and range of a tool's argument, in any spelling. Raises `ValueError`."""
    return parse_rendered_model_facing_id(str(reference))
