"""References as models write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpus import TEXTS

import sid
from sid._citations import Source, id_mentions, read_reference, resolve_citations

SHOWN = "004218#120:480"
SPELLINGS = [
    "[004218#120:480]",
    r"\[004218\#120:480\]",
    "[ 004218 # 120 : 480 ]",
    "【004218＃120：480】",
    "［００４２１８＃１２０：４８０］",
    "[004218#120-480]",
    "[004218#120–480]",
    "[004218#120 — 480]",
    "[004218#120..480]",
    "[004218#120…480]",
    "[004218#120 to 480]",
    "[004218#120:#480]",
    "[004218:120-480]",
    "[004218, 120:480]",
    "[004218 (120-480)]",
    "[004218, characters 120 to 480]",
    "[004218%23120%3A480]",
    "[004218&#35;120:480]",
    "[ID: 004218#120:480]",
    "[Source 004218#120:480]",
    "[doc_004218#120:480]",
    "[#004218#120:480]",
    "[^004218#120:480]",
    "[[004218#120:480]]",
    "[**004218#120:480**]",
    "[`004218#120:480`]",
    '["004218#120:480"]',
    "【004218#120:480†source】",
    "(see 004218#120:480)",
    "{004218#120:480}",
    "〔004218#120:480〕",
    '<doc id="004218#120:480">',
    "004218#120:480",
    "004218[120:480]",
    "004218 #120:480",
    "[004218\xa0#120:480]",
    "[004218\u200b#120:480]",
    "[004218\r\n#120:480]",
]


def statuses(citations):
    return [(citation.reference, citation.status) for citation in citations]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_is_read(cite, spelling):
    answer = f"Ten days {spelling}. And so on."
    (citation,) = cite(answer)
    assert (citation.reference, citation.valid, citation.span) == (SHOWN, True, (120, 480))
    assert citation.text == citation.quote == TEXTS["refunds"][120:480]
    assert citation.places == ((9, 9 + len(spelling), spelling, ()),)
    assert read_reference(spelling, sid.IdStream()) == ("004218", (120, 480))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("[004218#10:90, #120:480]", ["004218#10:90", SHOWN]),
        ("[004218#10:90,120:480; 731950]", ["004218#10:90", SHOWN, "731950"]),
        ("[004218#10:90 and 120-480]", ["004218#10:90", SHOWN]),
        ("[004218#10:90][#120:480]", ["004218#10:90", SHOWN]),
        ("[731950,004218#120:480,731950#0:9]", ["731950", SHOWN, "731950#0:9"]),
        ("| 004218#120:480 | 5-10 |", [SHOWN]),
        ("[#731950, #004218]", ["731950", "004218"]),
        ("[[731950], [004218]]", ["731950", "004218"]),
        ("[004218#120:480, Annual report 2024]", [SHOWN]),
        ("By 004218#120:480, 5-10 days (as 731950 said in 2024).", [SHOWN, "731950"]),
        ("[004218#120:480] (2019-2020) and [731950] 10:30", [SHOWN, "731950"]),
        ("退款需要十天004218#120:480，5-10天", [SHOWN]),
        ("[004218#120:480](https://a.example/731950#1:9)", [SHOWN]),
    ],
)
def test_several_references(cite, answer, expected):
    assert statuses(cite(answer)) == [(reference, "shown") for reference in expected]


def test_each_status(cite):
    shown, earlier, bare, unshown, bad, inverted, unreadable, unknown = cite(
        f"[{SHOWN}] [004218#10:90] [004218] [004218#80:130] [731950#0:61] [731950#9:5] "
        "[004218#120] [999999]"
    )
    assert (shown.in_context, earlier.valid, earlier.in_context) == (True, True, False)
    assert (shown.document, shown.title, shown.page) == ("refunds", "Refunds", "3")
    text = TEXTS["refunds"]
    assert (bare.text, bare.quote) == (text * 40, f"{text[10:90]} … {text[120:480]}")
    assert (unshown.status, unshown.text, unshown.quote) == ("unshown", text[80:130], None)
    assert (bad.status, inverted.status, bad.document) == ("bad_range", "bad_range", "shipping")
    assert (unreadable.status, unreadable.document) == ("unreadable", "refunds")
    assert (unknown.status, unknown.id, unknown.document) == ("unknown", "999999", None)


def test_one_citation_has_every_place(cite):
    (citation,) = cite("A [004218#120:480], b 【004218#120-480】.")
    assert [place[:2] for place in citation.places] == [(2, 18), (22, 38)]


@pytest.mark.parametrize(
    "form",
    [
        *["[{}]", "【{}】", "［{}］", "({})", "{{{}}}", "<{}>", "「{}」", "[^{}]"],
        *["[ID:{}]", "[id={}]", "[Quelle {}]", "[文档{}]", "<sup>{}</sup>", "days[{}]", "{}#1:9"],
        *["[Source {}]", "(doc {})", "[Refunds, {}]", "[{}, p. 3]", "[{} - Refunds]", "[{}"],
        *["Source: {}", "<cite>{}</cite>", "[Policy, ID {}, intro]", "Sources: 731950 and {}"],
    ],
)
def test_an_invented_id_is_flagged(cite, form):
    last = cite(f"Ten days {form.format(999999)}")[-1]
    assert (last.id, last.status) == ("999999", "unknown")


@pytest.mark.parametrize(
    "written",
    [
        *["[004218#]", "[004218#120]", "[004218#120:]", "[004218#:480]", "[004218#120:end]"],
        *["[004218#120:480:900]", "[004218#120:480.5]", "[004218#120:480k]", "004218#L1-L9"],
        *["[004218#120:480, 900]", "[004218 120 480]", "[004218, lines 120-480]", "[004218x]"],
        *["[4218#120:480]", "0042180#120:480", "[99999]", "[ID: 4218]", "[Source 2]"],
        *["[#120:480]", "Refunds#120:480", '[seen: "#120:480"]', "[004218#１２０:４８０:９]"],
    ],
)
def test_what_cannot_be_read_is_reported(cite, written):
    assert [citation.status for citation in cite(f"Ten days {written}.")] == ["unreadable"]


@pytest.mark.parametrize(
    "answer",
    [
        "It is 123456 km, or $731950, or 3.731950; order ID 654321 (100000 people) in [2024] [1].",
        "See https://a.example/731950?x=004218#1:9 and #1-3, call sleep(100000), take [0, 100000].",
        "Set `a = [131072, 731950]` or ``b[`004218#1:9`]`` or <code>c[100000]</code> (`131072`).",
        "```py\nx = buf[100000]\n\n```js\n[999999]\n```",
        "~~~\r\n[999999]\r\n~~~\r\n",
        "````\n```\n[999999]\n```\n````",
        "1. Run:\n   ```\n   buf[100000]\n   ```\n- ```\n  buf[100000]\n  ```",
        "> ```\n> buf[100000]\n> ```",
        "Run:\n\n    x = buf[100000]\n\n\ty = buf[200000]\n",
        "<pre>\nbuf[100000]\n</pre>",
        "Grey (#999999), in [order 123456](https://a.example).",
        "Cut short:\n```\nbuf[100000]",
    ],
)
def test_numbers_and_code_are_no_references(cite, answer):
    assert cite(answer) == []


@pytest.mark.parametrize(
    "before",
    [
        *["A stray ` tick ", "One ` here\nand ` there ", "\\`a` ", "```a``` ", "<code> is a tag "],
        *["```\ncode\n```\n", "```\r\ncode\r\n``` ", "> ```\n> code\n\n", "<pre>a</pre> ", "    "],
        *["- An item\n\n    goes on ", "A line\n    goes on ", "Run:\n\n    code\n\nThen "],
    ],
)
def test_code_hides_nothing_after_it(cite, before):
    assert statuses(cite(f"{before}[999999]")) == [("999999", "unknown")]


BRACKETS = st.sampled_from(["[]", "【】", "()", "{}", "［］", "<>"])
SPACES = st.sampled_from(["", "", " ", "  ", "\xa0", "\u2009", "\u200b", " " * 30])
OPENINGS = [
    "#",
    "\\#",
    "＃",
    "%23",
    ":",
    ",",
    "@",
    " ",
    "/",
    "†",
    " chars ",
    " at ",
    "#L",
    "§",
    "|",
]
MIDDLES = [":", "：", "-", "–", "‑", "−", "..", "~", " to ", ",", " ", " until ", "_", "/", "→"]


@settings(max_examples=1500)
@given(st.data())
def test_no_spelling_of_an_unshown_range_is_valid(cite, data):
    start = data.draw(st.sampled_from([0, 85, 120, 470, 5_000, 100_000]))
    end = max(start, 480) + data.draw(st.integers(1, 2_000))
    number = data.draw(st.sampled_from(["{}", "{}", "{:,}"])).format
    pieces = [
        data.draw(st.sampled_from(["004218", "ID:004218", "004218#10:90,", "004218#10:90 and"])),
        data.draw(st.sampled_from(OPENINGS)),
        number(start),
        data.draw(st.sampled_from(MIDDLES)),
        number(end),
    ]
    opener, closer = data.draw(BRACKETS)
    inside = "".join(piece + data.draw(SPACES) for piece in pieces)
    citations = cite(f"Ten days {opener}{inside}{closer}.")
    assert not all(citation.valid for citation in citations)
    # Offsets as long as ids may pass for a list of ids, which are then unknown.
    allowed = {"004218#10:90", "004218"} if start == 100_000 else {"004218#10:90"}
    assert {citation.reference for citation in citations if citation.valid} <= allowed


@pytest.mark.parametrize(
    "answer",
    [
        *["[004218]#500:900", "[004218] (500:900)", "[004218], characters 500 to 900"],
        *["[004218]:500-900", "004218, 500-900.", "004218" + " " * 3000 + "#500:900"],
        *["| 004218 | 500:900 |", "(id=004218, start=500, end=900)"],
        "004218" + "#10:90, " * 249 + "#10:90000",
    ],
    ids=range(9),
)
def test_a_range_that_stands_apart_is_checked_too(cite, answer):
    assert not all(citation.valid for citation in cite(answer))


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    "piece",
    [
        *["[", "(", "1", "#1", " ", "\\", "`a``", "<code>", "\n", "> ", "[ID ", "[004218 ", "1:2,"],
        *["004218#1:", "(004218, ", "004218 ", "004218 (", "[1-99]", "[004218#1:2" + "&#35;" * 50],
        "[004218#1:2 " + "\\" * 99 + "x 1:2]",
        "[" + "1 " * 99 + "x]",
    ],
    ids=range(21),
)
def test_hostile_answers_take_linear_time(cite, piece):
    answer = piece * (50_000 // len(piece)) + "\n\nAnd [999999]."
    assert cite(answer)[-1].id == "999999"


def test_other_ids():
    stream = sid.IdStream("abcdefgh23", 4)
    source = Source(None, "Some text.", {}, [(0, 4)], [])
    found = resolve_citations("A face [ab2c#0-4], [hhhh].", lambda _: {"ab2c": source}, stream)
    assert statuses(found) == [("ab2c#0:4", "shown"), ("hhhh", "unknown")]
    assert id_mentions("ab2c, abc, abcde", stream) == {"ab2c"}


def test_mentions():
    text = '<doc id="004218#1:9"> 1234567 12345 [731950]'
    assert id_mentions(text, sid.IdStream()) == {"004218", "731950"}


@pytest.mark.parametrize("argument", [4218, "4218", " 004218\n", "[ID: 004218]"])
def test_a_tool_takes_a_bare_id_in_any_spelling(argument):
    assert read_reference(argument, sid.IdStream()) == ("004218", None)


@pytest.mark.parametrize(
    ("argument", "phrase"),
    [
        ("004218#1:9, #20:30", "one id and one range"),
        ("004218#9-1", "start must be < end"),
        ("004218#1.0:9", "character offsets"),
        (None, "non-empty string"),
    ],
)
def test_a_tool_refuses_what_is_unclear(argument, phrase):
    with pytest.raises(ValueError, match=phrase):
        read_reference(argument, sid.IdStream())
