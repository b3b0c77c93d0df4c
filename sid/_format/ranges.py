"""References and character ranges, as a model writes them."""

import operator
import re
from typing import Any, Literal, get_args

from sid._checks import brief_repr
from sid._errors import InvalidCharacterRange
from sid._spans import Span

RangeMode = Literal["lenient", "strict"]

_OFFSETS = re.compile(r"\s*(-?\d{1,100})\s*:\s*(-?\d{1,100})\s*")
_WRAPPING = " \t\r\n\u00a0\"'`“”‘’[](){}<>【】"


def check_range_mode(mode: RangeMode) -> RangeMode:
    if mode not in get_args(RangeMode):
        supported = ", ".join(map(repr, get_args(RangeMode)))
        raise ValueError(
            f"unsupported range_mode {brief_repr(mode)}; supported values: {supported}"
        )
    return mode


def resolve_range(char_range: Any, length: int, mode: RangeMode, name: object) -> Span:
    """The part of the document `name`, of this `length`, that a range stands for."""
    if not isinstance(char_range, (tuple, list)) or len(char_range) != 2:
        shown, problem = brief_repr(char_range), "expected a (start, end) pair"
    else:
        start, end = char_range
        if type(start) is type(end) is int and 0 <= start < end <= length:
            return start, end
        start, end = _offset(start), _offset(end)
        if start is None or end is None:
            problem = "start and end must be integers"
        elif start >= end:
            problem = f"start {_brief(start)} must be less than end {_brief(end)}"
        elif end <= 0 or start >= length:
            problem = "the requested range does not overlap the document"
        elif mode == "strict" and start < 0:
            problem = f"start {_brief(start)} must be at least 0"
        elif mode == "strict" and end > length:
            problem = f"end {_brief(end)} exceeds the document length"
        else:
            return max(start, 0), min(end, length)
        shown = ":".join(map(_brief, char_range))
    raise InvalidCharacterRange(
        f"invalid character range {shown} for document {brief_repr(name)} "
        f"({length} characters): {problem}"
    )


def _offset(value: Any) -> int | None:
    if isinstance(value, bool):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def _brief(offset: object) -> str:
    return brief_repr(offset)[:24]


def parse_rendered_model_facing_id(reference: str) -> tuple[str, Span | None]:
    """Split `004218#120:480` into `("004218", (120, 480))`. A bare id has no range."""
    if not isinstance(reference, str) or not (bare := reference.strip(_WRAPPING)):
        problem = "expected a non-empty string"
    else:
        model_facing_id, has_range, offsets = bare.partition("#")
        if not has_range:
            return model_facing_id, None
        if not model_facing_id:
            problem = "missing document id before '#'"
        elif not (match := _OFFSETS.fullmatch(offsets)):
            problem = (
                "expected '<doc_id>#<start>:<end>' with integer character offsets, "
                "e.g. '004218#10:70'"
            )
        elif (start := int(match[1])) >= (end := int(match[2])):
            problem = f"range {_brief(start)}:{_brief(end)} is empty (start must be < end)"
        else:
            return model_facing_id.rstrip(), (start, end)
    raise ValueError(f"invalid document reference {brief_repr(reference)}: {problem}")
