"""Replies in plain text, Markdown and HTML."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpus import TEXTS

from sid._replies import parse_reply
from sid._replies.html import readable

PAGES = [
    (f"About {topic}", f"https://a.example/{topic}_(law)", text[:500].strip())
    for topic, text in list(TEXTS.items())[:3]
]
PAGE = TEXTS["refunds"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("form", "between"),
    [
        ("Title: {title}\nURL: {url}\nContent: {text}", "\n\n"),
        ("Title: {title}\nPublished Date: 2024\nURL: {url}\nText: {text}", "\n\n---\n\n"),
        ("ID: {n}\nURL: {url}\nTitle: {title}\n\n{text}", "\n"),
        ("Result {n}:\n**Title:** {title}\n**Link:** {url}\n{text}", "\n\n"),
        ("{n}. Title: {title}\n   URL: {url}\n   Snippet: {text}", "\n"),
        ("{n}. {title}\n   {url}\n{text}", "\n\n"),
        ("[{n}] {title} ({url})\n{text}", "\n\n"),
        ("{n}. **{title}** - {url}\n{text}", "\n\n"),
        ("## {title}\nSource: {url}\n\n{text}", "\n\n"),
        ("### {n}. [{title}]({url})\n{text}", "\n\n"),
        ("- [{title}]({url}): {text}", "\n"),
        ("{title}\n{url}\n{text}", "\n\n"),
        ("Title: {title}\nDescription: {text}\nURL: {url}", "\n\n"),
    ],
)
def test_a_list_of_results(form, between, newline):
    entries = [form.format(n=n, title=t, url=u, text=x) for n, (t, u, x) in enumerate(PAGES, 1)]
    text = f"Found 3 results.\n\n{between.join(entries)}\n\nNext cursor: abc"
    reply = parse_reply(text.replace("\n", newline))
    assert [(m["title"], m["url"], text) for text, m in reply.results] == PAGES
    assert reply.rest == "Found 3 results.\nNext cursor: abc"


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_results_on_one_line(form):
    flat = [(title, url, " ".join(text.split())) for title, url, text in PAGES]
    entries = [form.format(f"snippet: {x}, title: {t}, link: {u}") for t, u, x in flat]
    reply = parse_reply(", ".join(entries))
    assert [(m["title"], m["url"], text) for text, m in reply.results] == flat


def test_results_without_links():
    reply = parse_reply("\n\n".join(f"Page: {t}\nSummary: {x}" for t, _, x in PAGES))
    assert reply.results == [(text, {"title": title}) for title, _, text in PAGES]


def test_a_label_in_a_result_starts_no_other():
    text = f"{PAGE}\nTitle: Manager\nMore of it."
    reply = parse_reply(f"Title: A\nURL: https://a.example\n{text}\n\n" * 2)
    assert [own for own, _ in reply.results] == [text, text]


@pytest.mark.parametrize(
    "page",
    [
        PAGE,
        f"[[Refunds]] are described here.\n\n{PAGE}",
        f"[1] is the first note.\n\n{PAGE}",
        "".join(f"- [Menu {n}](https://a.example/{n})\n" for n in range(5)) + PAGE,
        "# Ten tools\n\n" + "".join(f"## [{t}]({u})\n{x}\n\n" for t, u, x in PAGES),
        f'<div align="center">Logo</div>\n\n# Read me\n\n{PAGE}',
        f"Use `<b>bold</b>` and List<T>.\n{PAGE}",
    ],
    ids=range(7),
)
def test_a_page_is_one_document_as_it_is(page):
    assert parse_reply(page) == ([(page, {})], [], "")


def test_a_fetched_page_has_its_link_and_its_notice():
    notice = "<error>Content truncated. Call again with a start_index of 5000.</error>"
    reply = parse_reply(f"Contents of https://a.example/x:\n{PAGE}\n\n{notice}")
    assert (reply.results[0][1], reply.rest) == ({"url": "https://a.example/x"}, notice)
    assert reply.results[0][0].strip() == PAGE


def test_html_keeps_its_structure():
    text, title = readable(
        """<?xml version="1.0" encoding="latin-1"?><!DOCTYPE html><html><head>
        <title>Café &amp; co</title><style>p {}</style><script>alert("<p>")</script></head>
        <body><h1><a href="/">Re<b>funds</b></a></h1><!-- not this --><p>Was <del>$9</del>,
        now 10<sup>2</sup>.<br>Run <code>pay</code>.</p>
        <ol start=3><li><p>Ask</p><ul><li>by post<li>by phone</ul><li>Wait</ol>
        <table><caption>Fees</caption><tr><th>Plan<th>Card<th>Cash
        <tr><td rowspan=2>A|B<td colspan=2><p>free</p><tr><td><td>$2</table>
        <pre><code>if a &lt; b:\n    print("```")</code></pre>
        <table><tr><td><h2>Laid out</h2><tr><td>in a table</table></body></html><p>The end"""
    )
    assert title == "Café & co"
    assert text.split("\n\n") == [
        "# Refunds",
        "Was ~~$9~~, now 10^2.\nRun `pay`.",
        "3. Ask\n   - by post\n   - by phone\n4. Wait",
        "Fees",
        "| Plan | Card | Cash |\n| --- | --- | --- |\n| A\\|B | free | free |\n| A\\|B |  | $2 |",
        '````\nif a < b:\n    print("```")\n````',
        "## Laid out",
        "in a table",
        "The end",
    ]


def test_html_is_reduced_wherever_it_stands():
    html = f"<html><title>Refunds</title><p>{PAGE.replace('<', '&lt;')}</p></html>"
    expected = [(" ".join(PAGE.split()), {"title": "Refunds"})]
    for reply in (html, {"html": html}, [{"raw": html, "snippet": "Section <b>0</b> covers"}]):
        assert parse_reply(reply).results == expected


TAGS = "p div ul ol li table tr td th caption pre code h1 br del sup"
PIECES = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")]


@given(st.lists(st.sampled_from([*PIECES, "<td rowspan=2>", "<tr><td>", "<table><tr><tr>"])))
def test_no_text_is_lost_from_any_tangle_of_tags(tags):
    text, _ = readable("<html>" + "".join(f"{tag}w{n}w" for n, tag in enumerate(tags)))
    assert [n for n in range(len(tags)) if f"w{n}w" not in text] == []
