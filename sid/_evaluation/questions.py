"""A question and the text that should survive, from the forms in which people keep them."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from sid._checks import brief_repr, check_list, check_query
from sid._evaluation.evidence import Answer, Evidence, Shown
from sid._evaluation.hits import hits_among
from sid._evaluation.matching import folded
from sid._spans import merged

_QUERY_KEYS = ("question", "query")
_ANSWER_KEYS = ("answer", "answers")


@dataclass(frozen=True)
class Question:
    """A query, and the text of its hits that should reach the model.

    An answer is a text, which is matched whatever its white space or case, or the exact range
    `(rank, start, end)` of a hit. With no answer and no evidence, only savings are measured.

    Args:
        query: What to search for.
        answer: One answer, or a list of alternatives of which any one will do.
        evidence: Pieces that are all needed. Each is one answer, or a list of alternatives.
        hits: The hits, if they are known already. The retriever is then not asked.
    """

    query: str
    answer: Answer | Sequence[Answer] | None = None
    _: KW_ONLY
    evidence: Sequence[Answer | Sequence[Answer]] = ()
    hits: Sequence[Any] | None = field(default=None, repr=False)
    _pieces: list[list[Answer]] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_query(self.query)
        evidence = [self.evidence] if _is_one(self.evidence) else self.evidence
        pieces = filter(None, map(_alternatives, [self.answer, *evidence]))
        object.__setattr__(self, "_pieces", list(pieces))
        if self.hits is not None:
            object.__setattr__(self, "hits", hits_among(self.hits))

    def kept(self, shown: Shown, *, partial_credit: bool = False) -> float | None:
        """The score that `evaluate` would give, or `None` if `hits` hold no answer.

        Args:
            shown: For each of `hits`, the ranges of it that the model has.
            partial_credit: As for `evaluate`.
        """
        if self.hits is None or len(shown) != len(self.hits):
            raise ValueError("kept needs a question with hits=, and a list of ranges for each hit")
        evidence = Evidence(self._pieces, [hit.text for hit in self.hits])
        return evidence.judge([merged(spans) for spans in shown], partial_credit)[0]


def _is_one(value: Any) -> bool:
    is_list = isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))
    return not is_list or _is_range(value)


def _is_range(value: Any) -> bool:
    is_triple = isinstance(value, (tuple, list)) and len(value) == 3
    return is_triple and all(isinstance(number, numbers.Integral) for number in value)


def _alternatives(piece: Any) -> list[Answer]:
    piece = _unwrapped(piece)
    answers = (_answer(_unwrapped(each)) for each in ([piece] if _is_one(piece) else piece))
    return [answer for answer in answers if answer is not None]


def _unwrapped(value: Any) -> Any:
    """SQuAD, and the many sets that follow it, keep answers under the key `text`."""
    return value.get("text", value) if isinstance(value, Mapping) else value


def _answer(value: Any) -> Answer | None:
    """`None` for what a table has in an empty cell."""
    if _is_range(value):
        rank, start, end = map(int, value)
        return rank, start, end
    if isinstance(value, float):
        return None if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, (str, numbers.Integral)) and not isinstance(value, bool):
        return str(value) if folded(str(value)) else None
    if value is None:
        return None
    raise TypeError(f"an answer must be a text or (rank, start, end), got {brief_repr(value)}")


def as_questions(questions: Any) -> list[Question]:
    if isinstance(questions, Question):
        questions = [questions]
    elif isinstance(questions, Mapping):
        is_one = any(key in questions for key in _QUERY_KEYS)
        questions = [questions] if is_one else questions.items()
    elif hasattr(questions, "columns") and hasattr(questions, "iloc"):
        questions = questions.to_dict("records")
    if not (result := list(map(_as_question, check_list("questions", questions)))):
        raise ValueError("there are no questions to evaluate")
    return result


def _as_question(item: Any) -> Question:
    if isinstance(item, Question):
        return item
    if isinstance(item, str):
        return Question(item)
    if isinstance(item, Mapping):
        return _from_mapping(item)
    if isinstance(item, (tuple, list)) and len(item) == 2:
        return Question(*item)
    raise TypeError(
        "a question must be a string, a pair of a query and its answer, a mapping or a "
        f"sid.Question, got {brief_repr(item)}"
    )


def _from_mapping(item: Mapping[str, Any]) -> Question:
    queries, answers = (
        [item[k] for k in keys if k in item] for keys in (_QUERY_KEYS, _ANSWER_KEYS)
    )
    # An answer under another key would pass for no answer at all.
    has_other_keys = not item.keys() <= {*_QUERY_KEYS, "hits", "id"}
    if not queries or (has_other_keys and not answers and "evidence" not in item):
        raise ValueError(
            'a question needs the key "question" or "query", and "answer", "answers" or '
            f'"evidence" (None for savings alone), got the keys {brief_repr(list(item))}'
        )
    answer = [each for given in answers for each in _alternatives(given)]
    return Question(queries[0], answer, evidence=item.get("evidence", ()), hits=item.get("hits"))
