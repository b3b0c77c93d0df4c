"""Replies that are data, or spell it out."""

import dataclasses
import datetime
import json
import re
import uuid

import numpy as np
import pydantic
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from langchain_core.documents import Document
from mcp import types as mcp
from support.corpus import TEXTS

from sid._replies import parse_reply
from sid._replies.reprs import read_repr

ONE, TWO = TEXTS["refunds"], TEXTS["shipping"]
PAGES = [("Refund rules", "https://a.example/1", ONE), ("Shipping", "https://b.example/2", TWO)]


def items(title="title", url="url", text="content", **more):
    return [{title: t, url: u, text: x, **more} for t, u, x in PAGES]


def pages(reply):
    return [(metadata["title"], metadata["url"], text) for text, metadata in reply.results]


def leaves(value):
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def readable(reply):
    """All that a model can come to see."""
    shown = [str(m[key])[:200] for _, m in reply.results for key in reply.fields if m.get(key)]
    return "\n".join([reply.rest, *shown, *(text for text, _ in reply.results)])


@pytest.mark.parametrize(
    "spell", [lambda d: d, json.dumps, repr, lambda d: json.dumps(d, indent=2)]
)
@pytest.mark.parametrize(
    "data",
    [
        items(),
        {"results": items("name", "link", "snippet")},
        {"a": {"b": [{"c": items("headline", "href", "body")}]}},
        {"treffer": items("überschrift", "adresse", "inhalt")},
        {"x": items("t", "u", "b")},
        {"status": 200, "body": json.dumps({"found": items()})},
        {"hits": {"hits": [{"_score": 1.5, "_source": item} for item in items()]}},
        {"data": [{"markdown": x, "metadata": {"title": t, "sourceURL": u}} for t, u, x in PAGES]},
        {"pages": {str(n): item for n, item in enumerate(items())}},
        {u: {"title": t, "text": x} for t, u, x in PAGES},
        {"title": "Search results", "url": "https://api.example/?q=a", "results": items()},
        {"web": items()[:1], "news": items()[1:]},
        [{"query": "a", "answer": "Quite long. " * 9, "results": [item]} for item in items()],
        [{"type": "text", "text": json.dumps(item)} for item in items()],
        [{"type": "text", "text": json.dumps({"results": items()})}],
        [list(page) for page in PAGES],
        {"documents": [[ONE, TWO]], "metadatas": [[{"title": t, "url": u} for t, u, _ in PAGES]]},
    ],
    ids=range(17),
)
def test_results_are_found_in_any_shape(data, spell):
    reply = parse_reply(spell(data))
    assert pages(reply) == PAGES
    assert reply.fields[:2] == ["title", "url"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(items(), indent=1).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, items())),
        f"```json\n{json.dumps(items())}\n```",
        json.dumps(json.dumps(items())),
    ],
    ids=["saved on Windows", "lines", "fenced", "encoded twice"],
)
def test_json_as_tools_write_it(text):
    assert pages(parse_reply(text)) == PAGES


def test_objects_and_their_reprs():
    @dataclasses.dataclass
    class Row:
        title: str
        url: str
        content: str

    class Model(pydantic.BaseModel):
        title: str
        url: pydantic.AnyUrl
        content: str

    Row.__qualname__ = "Row"
    documents = [Document(x, metadata={"title": t, "source": u}) for t, u, x in PAGES]
    scored = [(document, np.float32(0.5)) for document in documents]
    for found in ([Row(*p) for p in PAGES], [Model(**i) for i in items()], documents, scored):
        assert pages(parse_reply(found)) == pages(parse_reply(str(found))) == PAGES
        assert parse_reply(found).fields == ["title", "url"]


def test_mcp_content():
    resource = mcp.TextResourceContents(uri="file:///a.md", text=ONE, mimeType="text/markdown")
    content = [
        mcp.TextContent(type="text", text="Found two."),
        mcp.EmbeddedResource(type="resource", resource=resource),
        mcp.TextContent(type="text", text=TWO),
    ]
    reply = parse_reply([block.model_dump(mode="json") for block in content])
    assert reply == parse_reply(content)
    assert reply.results[0][0].startswith(ONE)
    assert (reply.results[0][1]["url"], reply.results[1][0]) == ("file:///a.md", TWO)
    assert reply.rest == "Found two."


def test_what_an_mcp_server_says_twice_is_read_once():
    data = {"results": items()}
    content = [mcp.TextContent(type="text", text=json.dumps(data))]
    assert pages(parse_reply(mcp.CallToolResult(content=content, structuredContent=data))) == PAGES


def test_the_rest_is_everything_else():
    said = {
        "answer": 'About "two" weeks.\n' * 200,
        "failed_results": [{"url": "https://c.example", "error": "The page was not found. " * 4}],
        "images": [{"url": "https://c.example/a.png", "description": "A picture of a thing. " * 4}],
        "paging": {"next_cursor": "abc123"},
    }
    reply = parse_reply({**said, "none": None, "results": [*items(), {"url": "https://d.example"}]})
    assert pages(reply) == PAGES
    assert all(leaf in reply.rest for leaf in [*leaves(said), "https://d.example"])
    assert "none" not in reply.rest


def test_one_page_keeps_its_cursor_in_sight():
    for page in ({"text": ONE}, {"url": "https://a.example", "text": ONE}):
        reply = parse_reply({**page, "next_cursor": "abc", "warning": "Cut short."})
        assert reply.results[0][0] == ONE
        assert reply.rest.splitlines() == ["next_cursor: abc", "warning: Cut short."]


def test_texts_by_name_are_results_of_their_own():
    reply = parse_reply({"a.md": ONE, "b.md": TWO, "note": "Two of three."})
    assert {m["key"]: text for text, m in reply.results} == {"a.md": ONE, "b.md": TWO}
    assert reply.rest == "note: Two of three."


def test_which_fields_are_shown():
    more = {"id": 7, "published": "2024-05-01", "score": 0.5, "rank": 1, "vector": [0.5] * 99}
    reply = parse_reply(items(**more, author={"name": "Desk"}, favicon="https://a.example/i.png"))
    assert reply.fields == ["title", "url", "id", "published", "author.name"]
    text, metadata = reply.results[0]
    assert (metadata["score"], "vector" in metadata) == (0.5, False)
    assert text == f"{ONE}\n\n# Other fields\n\nfavicon: https://a.example/i.png"


def test_what_no_field_can_display_stays_readable():
    url = "https://a.example/" + "x" * 300
    many = {f"field_{n}": f"value-{n}" for n in range(20)}
    comments = [{"by": "someone", "text": "It worked for me."}]
    result = {"url": url, "text": TWO, "notes": ONE[:900], "comments": comments, **many}
    reply = parse_reply([{**result, "in_stock": False, "series": [0.25] * 70}])
    assert len(reply.results) == 1
    assert reply.results[0][1]["url"] == url
    for leaf in [*leaves(result), "in_stock: false", "0.25,0.25"]:
        assert leaf in readable(reply)


def test_a_teaser_is_dropped_only_if_it_repeats_the_text():
    teaser = f"{ONE[900:1200]} [...] {' '.join(ONE[:300].split())}..."
    assert parse_reply([{"content": teaser, "raw_content": ONE}]).results == [(ONE, {})]
    other = teaser.replace("<", ">")
    assert other in parse_reply([{"content": other, "raw_content": ONE}]).results[0][0]


def test_a_page_with_replies_is_a_result_beside_them():
    replies = [{"url": "https://a.example/2", "body": TWO[:300]}]
    reply = parse_reply({"title": "Issue", "body": ONE, "comments": replies})
    assert [text for text, _ in reply.results] == [ONE, TWO[:300]]


def test_a_result_that_is_a_file_of_json_stays_as_it_is():
    file = json.dumps({f"package-{n}": "1.0" for n in range(99)}, indent=2)
    assert parse_reply([{"url": "https://a.example", "content": file}]).results[0][0] == file


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "Sunny.",
        {"results": [{"title": "A", "url": "https://a.example", "content": "Very short."}]},
        json.dumps([{"id": n, "price": n / 7, "name": f"Item {n}"} for n in range(200)]),
        json.dumps(list(range(2000))),
        json.dumps(items())[:-20],
        {"error": ONE},
        {"isError": True, "content": [{"type": "text", "text": ONE}]},
        [{"type": "text", "text": ONE}, {"type": "image", "data": "AAAA", "mimeType": "image/png"}],
        ONE.encode(),
        "QUJD" * 1000,
    ],
    ids=range(12),
)
def test_what_is_small_or_makes_no_sense_passes_through(reply):
    assert parse_reply(reply) is None


def test_every_recorded_reply(data):
    lines = (data / "web-tools/responses.jsonl").read_text("utf-8").splitlines()
    assert lines
    for response in (json.loads(line)["response"] for line in lines):
        reply = parse_reply(json.dumps(response))
        assert reply == parse_reply(response) == parse_reply(repr(response))
        assert all(m["title"] and m["url"].startswith("http") for _, m in reply.results)
        assert len(reply.rest) < 300
        assert set(reply.fields) <= {"title", "url", "author", "publishedDate"}
        said = " ".join(leaf for leaf in leaves(response) if isinstance(leaf, str))
        assert set(re.findall(r"\w+", said)) <= set(re.findall(r"\w+", readable(reply)))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(VALUES)
def test_a_repr_reads_back(value):
    assert read_repr(repr(value)) == value


def test_a_repr_may_hold_other_objects():
    value = {"at": datetime.date(2024, 5, 1), "id": uuid.UUID(int=1)}
    assert read_repr(repr(value)) == {"at": "datetime.date(2024, 5, 1)", "id": str(value["id"])}


KEYS = st.sampled_from(
    ["title", "url", "content", "metadata", "results", "answer", "error", "next", "x", "y", "1"]
)
LEAVES = st.sampled_from(["word{}", "Two words{}", "https://a.example/{}", ONE[:90] + "{}"]) | (
    st.sampled_from([ONE[:600] + "{}", ONE[:2100] + "{}"])
)


@given(st.recursive(LEAVES, lambda v: st.lists(v, max_size=4) | st.dictionaries(KEYS, v)))
@example([["word{}", {"ids": ["word{}"], "x": [ONE + "{}", TWO + "{}"]}]])
def test_nothing_is_lost_from_data_of_any_shape(shape):
    marks = []

    def marked(value):
        if isinstance(value, dict):
            return {key: marked(item) for key, item in value.items()}
        if isinstance(value, list):
            return [marked(item) for item in value]
        marks.append(f"@{len(marks)}@")
        return value.format(marks[-1])

    reply = parse_reply({"found": [{"text": TWO * 40}], "other": marked(shape)})
    assert [mark for mark in marks if mark not in readable(reply)] == []
    json.dumps(reply.results, allow_nan=False)
