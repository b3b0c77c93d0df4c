"""What is not worth reading takes no budget."""

import base64
import random

import pytest

import sid

DATA = random.Random(0).randbytes(30_000)
ENCODED = base64.b64encode(DATA).decode()
BLOBS = {
    "markdown": f"![sales chart](data:image/png;base64,{ENCODED})",
    "html": f'<p>The sales chart <img src="data:image/png;base64,{ENCODED}"></p>',
    "json": f'{{"name": "sales chart", "data": "{ENCODED}"}}',
    "wrapped": f"The sales chart is attached.\n\n{base64.encodebytes(DATA).decode()}",
    "url-safe": f"sales chart {base64.urlsafe_b64encode(DATA).decode()}",
    "hexadecimal": f"sales chart {DATA.hex()}",
}


@pytest.mark.parametrize("query", ["sales chart", "Summarise this"])
@pytest.mark.parametrize("form", BLOBS)
def test_encoded_data_is_left_out(form, query):
    text = f"Sales doubled in spring.\n\n{BLOBS[form]}\n\nWages did not."
    (spans,) = sid.Passages().select(query, [text])
    shown = " ".join(text[start:end] for start, end in spans)
    assert all(part in shown for part in ("Sales doubled", "sales chart", "Wages did not"))
    assert len(shown) < 160


def test_a_key_is_no_blob(page):
    sentence = f"The deploy key is {ENCODED[:120]} until May."
    assert all(sentence in "".join(own) for own in page.views("deploy key", page.around(sentence)))


@pytest.mark.parametrize(
    "edge",
    [
        "Northfield Water Annual Report\n\n{body}\n\nPage {n} of 9",
        "Northfield Water Annual Report 2031\n{body}\n{n}",
        "{body}\n\nNorthfield Water | Annual Report | {n}",
        "NORTHFIELD WATER ANNUAL REPORT\n{body}\n- {n} -",
        "{n}   Northfield Water Annual Report\n\n{body}",
    ],
)
def test_a_running_header_is_no_passage(page, edge):
    pages = [edge.format(n=n, body=f"{page.prose(6, n)} Leaks fell by {n}%.") for n in range(1, 6)]
    for texts in (pages, ["\f".join(pages)], ["\n\n".join(pages)]):
        for query in ("Northfield annual report on leaks", "Northfield report"):
            for text, spans in zip(texts, sid.Passages(200).select(query, texts), strict=True):
                assert spans
                assert all(text[start:end].count(".") for start, end in spans)


def test_logos_are_no_passage_but_a_described_picture_is(page):
    logos = "\n\n".join(f"![Logo {n}](https://walrus.example/{n}.png)" for n in range(5))
    chart = "![A chart of walrus counts](https://example.com/chart.png)"
    for passages in page.views("walrus", f"{logos}\n\n{page.around(chart)}"):
        assert chart in str(passages)
        assert "Logo" not in str(passages)


def test_a_heading_that_comes_again_is_no_running_header(page):
    text = "\n\n".join(f"Not covered\n\n{page.prose(2, n)} Item {n} ends." for n in range(4))
    assert "Not covered" in page.brought(text, "Item 3")[-2]


def test_a_table_of_contents_is_no_passage_but_a_price_list_is(page):
    names = ["Soup", "Omelette", "Risotto", "Trifle"]
    contents = "\n".join(f"{name} {'. ' * 30}{n}" for n, name in enumerate(names, 2))
    prices = "\n".join(f"{name} {'.' * 30} £{9 - n}" for n, name in enumerate(names))
    for passages in page.views("risotto", f"{contents}\n\n{page.around(prices)}"):
        assert f"Risotto {'.' * 30} £7" in str(passages)
        assert ". . ." not in str(passages)


@pytest.mark.parametrize("debris", ["```", "." * 70, "---", "Page 7", "<div>\n</div>", "* * *"])
def test_a_hit_with_nothing_to_show_gets_its_opening(page, debris):
    opening = "The orchard was planted in a dry year."
    idle = f"{debris}\n\n{opening} {page.prose(9)}"
    _, spans = sid.Passages(60).select("walrus", [page.around("The walrus sleeps."), idle])
    assert idle[slice(*spans[0])].startswith(opening)
