"""References: what a model is told to write, and what is made of the values that it gives."""

import re

from sid._checks import brief_repr
from sid._format.grammar import REACH, Mark, grammar_of
from sid._format.ranges import parse_rendered_model_facing_id
from sid._format.spellings import fold
from sid._spans import Span
from sid.id_stream import IdStream

CITATION_PROMPT = (
    "Cite each passage that you use by its id in square brackets, exactly as the id attribute of "
    "its doc element gives it, like [004218#120:480]."
)


def id_mentions(text: str, id_stream: IdStream) -> set[str]:
    """Every token of a text that has the shape of an id."""
    return set(grammar_of(id_stream).mention.findall(text))


def in_a_field(value: str, id_stream: IdStream) -> list[Mark]:
    """The references of a value that is meant to be one. A number may have lost its zeros."""
    grammar, text = grammar_of(id_stream), fold(value)
    if len(text) > REACH:
        return []
    if grammar.is_decimal and (short := re.fullmatch(r"\s*(\d+)\s*", text)):
        text = short[1].zfill(grammar.length)
    marks, only_references = grammar.in_brackets(text, square=True)
    if not (marks and only_references):
        return []
    return [Mark(0, len(value), [r for mark in marks for r in mark.references])]


def read_reference(reference: object, id_stream: IdStream) -> tuple[str, Span | None]:
    """The id and range of a tool's argument, in any spelling. Raises `ValueError`."""
    if type(reference) is int:
        reference = brief_repr(reference)
    if not isinstance(reference, str):
        return parse_rendered_model_facing_id(reference)  # type: ignore[arg-type]
    found = [r for mark in in_a_field(reference, id_stream) for r in mark.references]
    if len(set(found)) > 1:
        raise ValueError(
            f"invalid document reference {brief_repr(reference)}: expected one id and one range"
        )
    is_clear = found and not (found[0].unreadable or found[0].numbered)
    return parse_rendered_model_facing_id(str(found[0]) if is_clear else reference)
