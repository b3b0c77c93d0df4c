"""Answers that are data."""

import dataclasses
import json

import pydantic
import pytest

from sid._citations import footnotes


def statuses(citations):
    return {citation.reference: citation.status for citation in citations}


class Model(pydantic.BaseModel):
    text: str
    ids: list[int | str]


@dataclasses.dataclass
class Plain:
    text: str
    ids: list


ANSWER = {"text": "Ten days [004218#120:480].", "ids": [4218, "999999"]}


@pytest.mark.parametrize(
    "answer",
    [
        *[ANSWER, Model(**ANSWER), Plain(**ANSWER), json.dumps(ANSWER)],
        f"```json\n{json.dumps(ANSWER, indent=2)}\n```",
    ],
    ids=range(5),
)
def test_any_kind_of_data(cite, answer):
    found = cite(answer)
    assert statuses(found) == {"004218#120:480": "shown", "004218": "shown", "999999": "unknown"}
    assert [c.places[0].path for c in found] == [("text",), ("ids", 0), ("ids", 1)]
    notes = footnotes(ANSWER["text"], found)
    assert str(notes).startswith("Ten days [1].")
    assert len(notes.notes) == 2


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"source": "004218 #10-90"}, {"004218#10:90": "shown"}),
        ({"claims": [{"docIds": "731950, 999999"}]}, {"731950": "shown", "999999": "unknown"}),
        ({"sources": ["999999 (Refunds)"]}, {"999999": "unknown"}),
        ({"citations": [{"id": 2}]}, {"000002": "unknown"}),
        ({"source": 12345678}, {"12345678": "unreadable"}),
        ({"belege": [4218, "731950"]}, {"004218": "shown", "731950": "shown"}),
        ({"004218#0:90": "A quote."}, {"004218#0:90": "unshown"}),
        (["999999"], {"999999": "unknown"}),
        ({"id": "004218", "start": 0, "end_char": 900}, {"004218#0:900": "unshown"}),
        ({"doc": 4218, "span": [10, 90]}, {"004218#10:90": "shown"}),
        ({"doc": 4218, "range": {"start": 10, "end": 900}}, {"004218#10:900": "unshown"}),
        ({"id": "004218", "ranges": ["500-900"]}, {"004218#500:900": "unshown"}),
        ({"ids": ["004218"], "start": 500, "end": 900}, {"004218#500:900": "unshown"}),
        ({"beleg": "004218", "start": 500, "end": 900}, {"004218#500:900": "unshown"}),
        ({"id": "004218", "start": 500}, {"004218#500": "unreadable"}),
        ({"id": "004218", "start": None, "end": None}, {"004218": "shown"}),
        ({"steps": [{"id": 1}], "order_id": 123456, "total": "654321", "source": "the web"}, {}),
        ({"code": "```\nbuf[100000]\n```", "ids": [True, None]}, {}),
    ],
)
def test_fields(cite, answer, expected):
    assert statuses(cite(answer)) == expected


def test_what_is_no_answer_is_an_error(cite):
    with pytest.raises(TypeError, match="an answer must be"):
        cite(None)
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="100 levels"):
        cite(cycle)
