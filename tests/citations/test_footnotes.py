"""Answers for a person, whole and streamed."""

import dataclasses
import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt
from support.corpus import TEXTS

from sid._citations import FootnoteStream, Marker, footnotes

ANSWER = "Ten days [004218#10:30]. Never [999999]. Both [731950#0:9, 004218#10-30, 004218#0:5]."


def test_markdown(cite):
    assert str(footnotes(ANSWER, cite(ANSWER))) == (
        "Ten days [1]. Never [unverified]. Both [1][2][unverified].\n\n---\n\n"
        "1. [Refunds](https://a.example/refunds), page 3\n   > covers refunds for p\n\n"
        "2. shipping.md\n   > Section 0"
    )


def test_the_parts_as_data(cite):
    notes = footnotes(ANSWER, cite(ANSWER), invalid="drop", max_quote=10)
    one, both = Marker((1,), False), Marker((1, 2), False)
    assert notes.parts == ("Ten days ", one, ". Never. Both ", both, ".")
    assert [(n.number, n.title, n.url, n.page, n.quote) for n in notes.notes] == [
        (1, "Refunds", "https://a.example/refunds", "3", "covers re…"),
        (2, "shipping.md", None, None, "Section 0"),
    ]
    assert notes.notes[0].citation.text == TEXTS["refunds"][10:30]


def test_html_links_each_marker_to_its_note(cite):
    page = html.fromstring(footnotes(f"<b>{ANSWER}", cite(f"<b>{ANSWER}")).html)
    first, second = (f"#{id_}" for id_ in page.xpath("//li/@id"))
    assert page.xpath("//sup/a/@href") == [first, first, second]
    assert page.find("p").text_content().startswith("<b>Ten days [1]. Never [unverified].")
    assert first[1:] not in footnotes(ANSWER, cite(ANSWER)).html


def test_an_answer_without_references_is_unchanged(cite):
    assert str(footnotes("No idea. ", [], invalid="drop")) == "No idea. "


def test_a_marker_defines_no_link(cite):
    answer = "As [731950]: so.\n\n[731950]: Shipping"
    rendered = MarkdownIt().render(str(footnotes(answer, cite(answer))))
    assert rendered.startswith("<p>As [1]: so.</p>\n<p>[1]: Shipping</p>")


def test_bad_arguments(cite):
    with pytest.raises(ValueError, match="another text"):
        footnotes(" " + ANSWER, cite(ANSWER))
    with pytest.raises(ValueError, match="'mark' or 'drop'"):
        footnotes(ANSWER, [], invalid="hide")
    with pytest.raises(TypeError, match="a token must be a string"):
        list(FootnoteStream([None], cite))


MARKUP = [
    *"<>&\"'`*_[]()!#|~\\-+=.:1 \n",
    "<script>",
    "](javascript:a)",
    "&lt;",
    "1. ",
    "```",
    "---",
]
HOSTILE = st.lists(st.sampled_from([*MARKUP, "http://b.example", "a"])).map("".join)


@settings(max_examples=300)
@given(HOSTILE, HOSTILE, st.sampled_from(["javascript:", "data:", "//", "https://a.example/"]))
def test_what_a_source_says_stays_text(cite, text, path, scheme):
    text, url = f"{text}a", scheme + path.replace("\n", "")
    metadata = {"title": text, "url": url, "page": text}
    citation = dataclasses.replace(cite("[731950]")[0], metadata=metadata, quote=text)
    notes, line = footnotes("[731950]", [citation]), " ".join(text.split())
    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(str(notes))
    for markup in (rendered, notes.html):
        (item,) = html.fromstring(markup).xpath("//li")
        assert {e.tag for e in item.iterdescendants()} <= {"a", "cite", "p", "blockquote"}
        links = item.xpath(".//@href")
        assert [link[:18] for link in links] == [scheme] * scheme.startswith("https")
        quote = item.find("blockquote")
        assert quote.text_content().strip() == line
        item.remove(quote)
        assert item.text_content().strip() == f"{line}, page {line}"


PIECES = [
    *"[]()<>{}【】`#:-,;. \n\\^*＃–天",
    *["004218", "731950", "999999", "120", "480", "1", "#120:480", "#10:90", "[004218#120:480]"],
    *["[731950]", "```", "~~~", "\n\n", "\r\n", "    ", "- ", "> ", "<code>", "</code>", "<pre>"],
    *[
        "</pre>",
        "Source",
        "ID",
        " and ",
        " to ",
        "chars",
        " days",
        "s",
        "%23",
        "https://a.example/",
    ],
]


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.lists(st.integers(0, 80)),
    st.sampled_from(["mark", "drop"]),
)
@example("(004218#10:90until 5)", [14], "mark")
def test_any_split_streams_to_the_same_output(cite, answer, cuts, invalid):
    whole = footnotes(answer, cite(answer), invalid=invalid)
    cuts = [0, *sorted(cuts), None]
    for tokens in (answer, [answer[a:b] for a, b in itertools.pairwise(cuts)]):
        stream = FootnoteStream(tokens, cite, invalid=invalid)
        assert "".join(stream) == str(whole)
        assert stream.footnotes == whole


@pytest.mark.parametrize("piece", ["004218#10:90, ", "7", "`", " ", "[731950, ", "a`", "(1, "])
def test_so_does_what_is_longer_than_any_reference(cite, piece):
    answer = f"[731950 {piece * (2_500 // len(piece))}] [999999]\n{piece * 2_100}#1:9"
    tokens = [answer[start : start + 7] for start in range(0, len(answer), 7)]
    assert "".join(FootnoteStream(tokens, cite)) == str(footnotes(answer, cite(answer)))


@pytest.mark.parametrize(
    ("so_far", "passed_on"),
    [
        ("Ten days ", "Ten days "),
        ("Ten days [0042", "Ten days "),
        ("Ten days [004218#120:480", "Ten days "),
        ("Ten days [004218#120:480]", "Ten days [1]"),
        ("Ten days [731950][004218]", "Ten days [1][2]"),
        ("Ten days (ro", "Ten days (ro"),
        ("In 10 ", "In 10 "),
        ("A [link", "A [link"),
        ("(100000 people ", "(100000 people "),
        ("Run `make", "Run `make"),
        ("```\nbuf[1000", "```\nbuf[1000"),
    ],
)
def test_only_an_open_reference_is_held_back(cite, so_far, passed_on):
    def tokens():
        yield from so_far
        assert "".join(pieces) == passed_on

    pieces = []
    for piece in FootnoteStream(tokens(), cite):
        pieces.append(piece)


async def test_an_async_stream_asks_once_for_each_reference(cite):
    async def tokens():
        for token in ANSWER:
            yield token

    async def acite(text):
        asked.append(text)
        return cite(text)

    asked = []
    for function in (cite, acite):
        pieces = [piece async for piece in FootnoteStream(tokens(), function)]
        assert "".join(pieces) == str(footnotes(ANSWER, cite(ANSWER)))
    assert len(asked) == len(set(asked)) == 4
