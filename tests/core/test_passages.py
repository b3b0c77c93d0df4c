import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sid

FILLER = " ".join(f"Some other line number {n} talks about nothing much." for n in range(40))


def passages(query, text, budget=14, language="english"):
    (spans,) = sid.Passages(budget).select(query, [text], language=language)
    return [text[start:end] for start, end in spans]


def buried(sentence, filler=FILLER):
    return f"{filler} {sentence} {filler}"


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("balance", "-$5 is the balance after a 40% cut (see note)."),
        ("refund", "We pay all refunds within ten days."),
        ("tesla", "That was Tesla’s best idea of the year."),
        ("o'brien", "It was signed by O’Brien at the time."),
        ("CAFÉ", unicodedata.normalize("NFD", "The café opens at nine on most days.")),
        ("office", "The oﬃce opens at nine on most days."),
        ("cooperation", "They asked for co\u00adoper\u00adation from the town."),
        ("usb3", "The port is ＵＳＢ３ on every new model."),
        ("smith", "Dr. Smith paid $3.50 to the U.S. agency."),
    ],
)
def test_it_finds_the_whole_sentence(query, sentence):
    assert passages(query, buried(sentence)) == [sentence]


@pytest.mark.parametrize(
    ("language", "query", "sentence", "filler"),
    [
        ("french", "hôpital", "Elle travaille à l’hôpital depuis mai.", "Il pleut ce matin. "),
        ("german", "Haus", "Die Häuser stehen am Fluss.", "Es regnet heute früh. "),
        ("russian", "книга", "Он написал две книги о войне.", "Сегодня идёт дождь. "),
        ("generic", "退款多久", "退款将在十天内到账。", "今天早上下了一场大雨。"),
        ("generic", "返金はいつ", "返金は十日以内に行います。", "今朝は雨が降りました。"),
        ("generic", "환불 기간", "환불은 열흘 안에 처리됩니다.", "오늘 아침에 비가 왔습니다. "),
        ("generic", "คืนเงินเมื่อไร", "เราจะคืนเงินภายในสิบวัน", "เช้านี้ฝนตกหนักมาก "),
    ],
)
def test_other_languages(language, query, sentence, filler):
    text = buried(sentence, filler * 60)
    shown = "".join(passages(query, text, 14, language))
    assert sentence in shown
    assert len(shown) < len(text) / 10


def test_a_hard_wrapped_sentence_stays_whole():
    sentence = "The deposit is returned in full once the keys have been handed back to the agent."
    text = textwrap.fill(buried(sentence), 60)
    assert [" ".join(p.split()) for p in passages("deposit", text, 20)] == [sentence]


def test_a_list_item_is_one_line():
    items = [f"- item {n} is plain" for n in range(50)]
    items[30] = "- item with a walrus inside"
    assert passages("walrus", "\n".join(items), 6) == [items[30]]


def test_a_table_row_comes_with_its_header():
    rows = [f"| plan{n} | {n} |" for n in range(80)]
    shown = "\n".join(passages("plan57", "\n".join(["| Plan | Price |", "|---|---|", *rows]), 8))
    assert "| Plan | Price |" in shown
    assert "| plan57 | 57 |" in shown


def test_code_keeps_whole_lines():
    lines = ["```", *(f"    x{n} = f(a.b, {n}).c" for n in range(60)), "```"]
    shown = "\n".join(passages("x41", "\n".join(lines), 12))
    assert "x41 = f(a.b, 41).c" in shown
    assert {line.strip() for line in shown.split("\n")} <= {line.strip() for line in lines}


@pytest.mark.parametrize("gap", [" word ", "x"])
def test_an_endless_sentence_is_cut_around_the_match(gap):
    shown = "".join(passages("needle", f"{gap * 50_000} needle {gap * 50_000}", 30))
    assert "needle" in shown
    assert len(shown) <= 30 * 16


def test_neighbours_merge():
    pair = "The walrus sleeps all day. The walrus eats at night."
    assert passages("walrus", buried(pair), 10) == [pair]


def test_a_gap_that_is_cheaper_than_an_element_is_shown():
    section = "Walrus\n======\n\nThe walrus sleeps all day.\n\n...\n\nThe walrus eats at night."
    text = f"{FILLER * 3}\n\n{section}\n\n{FILLER * 3}"
    assert any(section in passage for passage in passages("walrus", text, 40))


def test_the_budget_goes_to_the_evidence_and_every_hit_has_its_opening():
    rich = buried(" ".join(f"The walrus has habit number {n} in winter." for n in range(8)))
    first, second, empty = sid.Passages(80).select("walrus habits", [FILLER, rich, " "])
    assert first[0][0] == 0
    assert sum(b - a for a, b in second) > 3 * sum(b - a for a, b in first)
    assert empty == []


def test_with_no_match_the_budget_is_spread_by_rank():
    chosen = sid.Passages(200).select("zebra", [FILLER] * 4)
    sizes = [sum(end - start for start, end in spans) for spans in chosen]
    assert all(spans[0][0] == 0 for spans in chosen)
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[0] > sizes[-1]


@given(st.text(), st.lists(st.text(max_size=300), max_size=4), st.integers(1, 60))
def test_any_text_gives_ordered_spans_inside_it(query, texts, budget):
    chosen = sid.Passages(budget).select(query, texts)
    assert chosen == sid.Passages(budget).select(query, texts)
    for text, spans in zip(texts, chosen, strict=True):
        offsets = [offset for span in spans for offset in span]
        assert offsets == sorted(offsets)
        assert all(0 <= start < end <= len(text) for start, end in spans)
        assert spans or not any(map(str.isalnum, text))


def test_bad_arguments():
    with pytest.raises(ValueError, match="budget"):
        sid.Passages(0)
    with pytest.raises(TypeError, match="list of strings"):
        sid.Passages().select("q", "one text")
    with pytest.raises(ValueError, match="surrogate at offset 1"):
        sid.Passages().select("q", ["a\ud800"])


def test_whole_text():
    assert sid.WholeText().select("q", ["abc", ""]) == [[(0, 3)], []]
