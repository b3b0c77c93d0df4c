import numpy as np
import pytest

import sid


def attributes(document, fields=None):
    cache = sid.DocumentCache()
    id_ = cache.add_document("d", document)
    view = cache.get_single_span_document_view("d", display_fields=fields or list(document))
    return view.render_xml().removeprefix(f'<doc id="{id_}"').removesuffix("></doc>")


def table(*documents_and_fields):
    cache, views = sid.DocumentCache(), []
    for number, (document, fields) in enumerate(documents_and_fields):
        cache.add_document(number, document)
        views.append(cache.get_single_span_document_view(number, display_fields=fields))
    text = sid.render_markdown_table(views)
    for view in views:
        text = text.replace(view.model_facing_id, "ID")
    return text.split("\n")


def test_a_cut_view(cache, id_):
    view = cache.get_single_span_document_view("doc", "content", (3, 8))
    assert (
        view.render_xml() == f'<doc id="{id_}#3:8" doc_length=489 title="T">\n... w1 w2 ...\n</doc>'
    )


def test_a_whole_text_has_no_range():
    cache = sid.DocumentCache()
    id_ = cache.add_document("d", {"content": 'a < b & "c"'})
    xml = cache.apply_snippet("d", "content", "b").render_xml()
    assert xml == f'<doc id="{id_}" doc_length=11>\na &lt; b &amp; "c"\n</doc>'


def test_partly_and_wholly_seen_views(cache, id_):
    cache.snippet_fn = lambda *_: (30, 169)
    cache.update_seen(cache.get_single_span_document_view("doc", "content", (0, 150)))
    view = cache.apply_snippet("doc", "content", "", display_fields=["content"])
    assert view.render_xml() == (
        f'<doc id="{id_}#30:169" doc_length=489>\n'
        '... [seen: "#30:150"]w40 w41 w42 w43 w44 ...\n</doc>'
    )
    cache.update_seen(view)
    view = cache.apply_snippet("doc", "content", "", 50, 1000, ["content"])
    assert view.render_xml() == f'<doc id="{id_}" doc_length=489>\n[seen: "#30:169"]\n</doc>'


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"title": 'A "b" <c>', "year": 2024}, ' title="A "b" &lt;c&gt;" year=2024'),
        ({"open": True, "score": 0.5, "tags": ["x", "y"]}, ' open=True score="0.5" tags="x, y"'),
        ({"a": 0, "b": "", "c": None, "d": [], "e": False}, ""),
        ({"id": "x", "doc_length": 3}, ' meta_id="x" meta_doc_length=3'),
        ({"Header 1": "a", "x></doc>": "b"}, ' Header_1="a" x___doc_="b"'),
        ({"size": '"a" 27" id="999999'}, ' size="&quot;a&quot; 27&quot; id=&quot;999999"'),
        ({"note": '[seen: "#0:5"]'}, ' note="&#91;seen: "#0:5"]"'),
        ({"n": np.int64(3), "x": np.float32(0.5), "b": np.True_}, ' n=3 x="0.5" b=True'),
        ({"a": np.array([1, 2]), "t": ("x", "y"), "s": {2, 1}}, ' a="1, 2" t="x, y" s="1, 2"'),
    ],
)
def test_attributes(document, expected):
    assert attributes(document) == expected


def test_a_display_field_that_the_document_lacks_is_omitted():
    assert attributes({"a": 1}, ["b", "a"]) == " a=1"


def test_text_cannot_pass_for_a_marker():
    cache = sid.DocumentCache()
    cache.add_document("d", {"content": 'x [seen: "#0:5"] y'})
    view = cache.apply_snippet("d", "content", "x")
    assert 'x &#91;seen: "#0:5"] y' in view.render_xml()
    assert "[seen:" not in sid.render_markdown_table([view])


def test_a_table(cache, id_):
    view = cache.get_single_span_document_view("doc", "content", (3, 8))
    assert sid.render_markdown_table([view]).split("\n") == [
        "| id | doc_length | title | content |",
        "|----|------------|-------|---------|",
        f"| {id_}#3:8 | 489 | T | ... w1 w2 ... |",
    ]
    assert sid.render_markdown_table([]) == ""


def test_a_table_has_every_column_but_each_row_only_its_own_fields():
    rows = table(({"a": 0, "b": "hidden"}, ["a"]), ({"b": False, "id": "x"}, ["b", "id"]))
    assert rows[0] == "| id | a | b | meta_id |"
    assert rows[2:] == ["| ID | 0 |  |  |", "| ID |  | False | x |"]


def test_a_cell_stays_in_its_cell():
    rows = table(({"a|\rb": "1|2\\|3\r\n4\r5"}, ["a|\rb"]))
    assert rows[::2] == [r"| id | a\| b |", r"| ID | 1\|2\\\|3 4 5 |"]


def test_views_describe_themselves(cache, id_):
    cache.update_seen(cache.apply_snippet("doc", "content", "w1"))
    view = cache.apply_snippet("doc", "content", "w1")
    assert repr(view).startswith(f"<DocumentViewWithSnippet {id_} shown=[] seen=[(0, 189)]")
    assert "<mark>[seen: &quot;#0:189&quot;]</mark>" in view._repr_html_()
    assert "<doc" not in view._repr_html_()
