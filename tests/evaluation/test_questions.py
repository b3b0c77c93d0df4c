"""The forms of a question, and how its answers are found and scored."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sid

FIRST, SECOND = "Refunds take ten days.\r\nThe fee is €15.", "Call Zoë often. It’s 3.5 km away."
TOP_HIT = [sid.Setting(plain=True, k=1)]


def evaluate(questions, **options):
    return sid.evaluate(lambda _: [FIRST, SECOND], questions, settings=TOP_HIT, **options)


@pytest.mark.parametrize(
    "questions",
    [
        [("a", "ten days"), ("b", "Zoë")],
        [["a", ["a fortnight", "Zoë", "ten days"]], ["b", ("Zoë",)]],
        iter([("a", 15), ("b", 3.5)]),
        {"a": "ten days", "b": "Zoë"},
        [{"question": "a", "answer": "ten days", "by": "me"}, {"query": "b", "answers": ["Zoë"]}],
        [{"query": q, "answers": {"text": [a]}} for q, a in [("a", "fee"), ("b", "Zoë")]],
        [{"query": q, "answers": [{"text": a}]} for q, a in [("a", "fee"), ("b", "Zoë")]],
        [{"query": "a", "evidence": ["ten", "fee"]}, {"query": "b", "evidence": ["ten", "Zoë"]}],
        [sid.Question("a", (0, 0, 7)), sid.Question("b", evidence=[[[1, 0, 4], [1, 5, 8]]])],
        [sid.Question("a", evidence="ten days"), sid.Question("b", evidence=(1, 0, 4))],
        pd.DataFrame({"question": ["a", "b", "c"], "answer": [15, 3.5, None]}),
    ],
)
def test_every_form_of_question(questions):
    result = evaluate(questions)
    assert (result.judged, result[0].kept, result.not_retrieved) == (2, 0.5, [])
    assert [(miss.index, miss.query, miss.view) for miss in result.misses] == [(1, "b", FIRST)]


@pytest.mark.parametrize(
    "questions",
    [["a"], [("a", None)], [("a", " ")], [("a", [])], {"query": "a", "id": 1}, sid.Question("a")],
)
def test_without_answers_only_savings_are_measured(questions):
    result = evaluate(questions, count_tokens=len)
    assert (result.questions, result.judged, result[0].kept) == (1, 0, None)
    assert result[0].times_fewer == len(f"{FIRST}\n\n{SECOND}") / len(FIRST)
    assert "kept" not in str(result)
    with pytest.raises(ValueError, match="no question has an answer"):
        result.cheapest()


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("It takes TEN\r\n\tdays.", "\ufefften\u00a0days "),
        ("Die Straße ist zu.", "STRASSE"),
        ("Ask Zoe\u0308.", "zoë"),
        ("The of\u00adﬁce’s pre–war door", "office's pre-war"),
        ("首都是北\n京市。", "北京"),
        ("서울은 크다", "서울"),
        ("It weighs 10kg, not 110.", "10"),
        ("a (b) [c] a.*", "(b) [c]"),
    ],
)
def test_text_matches_however_it_was_saved(text, answer):
    assert sid.Question("q", answer, hits=[text]).kept([[(0, len(text))]]) == 1


@pytest.mark.parametrize("answer", ["ten", "5", "3", "Zoe", "Cal", "000", "f"])
def test_part_of_a_word_or_number_is_no_match(answer):
    question = sid.Question("q", answer, hits=["Call Zoë or Zoe\u0308 often: 15, 3.5, 2,000 ﬁ"])
    assert question.kept([[]]) is None


def test_an_answer_that_was_not_retrieved_is_no_miss():
    result = evaluate([("a", "fee"), ("b", ["x", "y"]), sid.Question("c", evidence=["fee", "z"])])
    assert (result.questions, result.judged, result[0].kept, result.misses) == (3, 2, 1, [])
    apart = [(each.index, each.query, each.alternatives) for each in result.not_retrieved]
    assert apart == [(1, "b", ["x", "y"]), (2, "c", ["z"])]
    assert "not retrieved, which is no miss: 2" in str(result)


def test_a_miss_names_only_the_pieces_that_were_lost_as_the_hit_has_them():
    questions = [sid.Question("a", evidence=["fee", "call ZOË"])]
    for partial_credit, kept in [(False, 0), (True, 0.5)]:
        (miss,) = evaluate(questions, partial_credit=partial_credit).misses
        assert (miss.lost, miss.kept) == (["Call Zoë"], kept)


def test_partial_credit_is_the_mean_share_of_each_pieces_best_alternative():
    question = sid.Question("q", evidence=[[(0, 0, 10), (1, 0, 4)], (0, 10, 20)], hits=[FIRST] * 2)
    shown = [[(8, 12), (0, 3), (1, 2)], [(0, 3)]]
    assert question.kept(shown, partial_credit=True) == pytest.approx((3 / 4 + 2 / 10) / 2)
    assert question.kept(shown) == 0


def test_white_space_that_is_cut_loses_a_range_but_not_a_text():
    shown = [[(0, 22), (24, len(FIRST))]]
    assert sid.Question("q", "days. The fee", hits=[FIRST]).kept(shown) == 1
    assert sid.Question("q", (0, 17, 31), hits=[FIRST]).kept(shown) == 0


@given(st.lists(st.text("abÉßﬁ北", min_size=1), min_size=1), st.data())
def test_any_run_of_words_is_found_where_it_stands(words, data):
    text = "".join(
        f"{word}{data.draw(st.sampled_from([' ', chr(10), chr(160)]))}" for word in words
    )
    spans = [word.span() for word in re.finditer(r"\S+", text)]
    first = data.draw(st.integers(0, len(words) - 1))
    last = data.draw(st.integers(first, len(words) - 1))
    question = sid.Question("q", "  ".join(words[first : last + 1]).upper(), hits=[text])
    assert question.kept([spans[first : last + 1]]) == 1
    assert question.kept([[]]) == 0


@pytest.mark.parametrize(
    ("questions", "error", "cause"),
    [
        ("a question", TypeError, "not the string"),
        ([], ValueError, "no questions"),
        ([("a", "b", "c")], TypeError, "a question must be"),
        ([(None, "b")], TypeError, "query must be a string"),
        ([("a", b"bytes")], TypeError, "an answer must be"),
        ([("a", [["nested"]])], TypeError, "an answer must be"),
        ([{"prompt": "a"}], ValueError, "prompt"),
        ([{"question": "a", "expected": "b"}], ValueError, "expected"),
        ([("a", (2, 0, 1))], ValueError, "not among 2"),
        ([("a", (-1, 0, 1))], ValueError, "not among 2"),
        ([("a", (0, 5, 500))], sid.InvalidCharacterRange, "exceeds"),
    ],
)
def test_a_faulty_question_is_named(questions, error, cause):
    with pytest.raises(error, match=cause):
        evaluate(questions)


def test_kept_needs_ranges_for_each_hit():
    for question in [sid.Question("q", "a"), sid.Question("q", "a", hits=["a", "b"])]:
        with pytest.raises(ValueError, match="ranges for each hit"):
            question.kept([[]])
