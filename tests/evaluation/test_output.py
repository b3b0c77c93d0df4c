"""An evaluation as a table, as data and as a page, and its progress bar."""

import io
import json
import sys

import lxml.html
import pytest

import sid

MARKUP = '<script>alert("$1 & $2")</script>'
SETTINGS = {"one": sid.Setting(plain=True, k=1), "both": sid.Setting(plain=True)}


def evaluate(questions=(("a", "first"), ("b", "second"), ("c", "third")), **options):
    hits = ["The first hit.", f"The second hit. {MARKUP}"]
    return sid.evaluate(lambda _: hits, questions, **{"settings": SETTINGS, **options})


def test_it_prints_as_a_table():
    *table, _, counts, apart, cheapest = str(evaluate(count_tokens=len)).splitlines()
    assert [line[:50] for line in table] == [
        "Setting  Answers kept  Misses  Tokens  Times fewer",
        "one             50.0%       1      14         4.64",
        "both           100.0%       0      65         1.00",
    ]
    assert counts == "Questions: 3. With an answer among their hits: 2."
    assert apart.endswith(": 1.")
    assert cheapest == "The cheapest setting that keeps 95%: both."
    assert "estimated" in repr(evaluate())


def test_a_loss_is_never_rounded_away():
    result = evaluate([*[("a", "first")] * 2500, ("b", "second")])
    assert "99.9%" in str(result).splitlines()[1]


def test_it_gives_plain_data():
    data = evaluate().to_dict()
    assert json.loads(json.dumps(data, allow_nan=False)) == data
    assert [(row["name"], row["kept"]) for row in data["scores"]] == [("one", 0.5), ("both", 1)]
    (miss,) = data["misses"]
    assert (miss["setting"], miss["lost"], miss["view"]) == ("one", ["second"], "The first hit.")
    assert data["not_retrieved"] == [{"index": 2, "query": "c", "alternatives": ["third"]}]


def test_the_plot_has_a_point_for_each_setting_in_its_place():
    one, both = sorted(
        lxml.html.fromstring(evaluate()._repr_html_()).iter("circle"),
        key=lambda dot: float(dot.get("cx")),
    )
    assert one.text_content().startswith("one: 50.0%")
    assert float(both.get("cy")) < float(one.get("cy"))


@pytest.mark.parametrize("answer", [MARKUP, None])
def test_users_text_stays_text(answer, tmp_path):
    questions = [(f"{MARKUP}\ud800", answer), (MARKUP, answer and f"no {MARKUP}")]
    result = evaluate(questions, settings={MARKUP: SETTINGS["one"], "views": sid.Windows(1)})
    result.save(tmp_path / "page.html")
    for html in result._repr_html_(), (tmp_path / "page.html").read_text("utf-8"):
        page = lxml.html.fromstring(html)
        assert list(page.iter("script", "doc")) == []
        assert MARKUP in [cell.text for cell in page.iter("td")]
        assert (MARKUP in [text.text for text in page.iter("pre")]) == bool(answer)


def test_a_notebook_has_the_first_misses_and_the_page_has_all():
    result = evaluate([(f"query {n}", "second") for n in range(8)])
    assert (result._repr_html_().count("query "), result.to_html().count("query ")) == (5, 8)
    assert "has 3 more" in result._repr_html_()


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("name", "kind", "progress", "is_drawn"),
    [
        ("stderr", Terminal, None, True),
        ("stdout", Notebook, None, True),
        ("stderr", io.StringIO, None, False),
        ("stderr", io.StringIO, True, True),
        ("stderr", Terminal, False, False),
    ],
)
def test_the_bar_is_drawn_for_a_watcher_and_then_wiped(monkeypatch, name, kind, progress, is_drawn):
    monkeypatch.setattr(sys, name, stream := kind())
    evaluate(progress=progress)
    if is_drawn:
        *lines, wipe, rest = stream.getvalue().split("\r")
        assert {line.partition(" ")[0] for line in lines[1:] if line.strip()} == {
            "Searching",
            "Measuring",
        }
        assert (wipe.strip(), rest, len(wipe)) == ("", "", len(lines[-1]))
    else:
        assert stream.getvalue() == ""
