"""Whole views of whole documents. To accept a change, run with SID_UPDATE=1 and read the diff."""

import os
import re
from pathlib import Path

import pytest

import sid

HERE = Path(__file__).parent
QUERIES = {
    "api.md": ["Is the buzzer reset?", "limit of type S", "two kilns", "pause", "scan"],
    "guide.rst": ["parsnip", "Why would a batch sprout?", "waiting list"],
    "help.html": ["Is the price refunded in full?", "bicycle", "paraffin"],
    "terms.txt": ["flooding", "repairs", "a rise in the rent", "brokers", "zebra"],
    "plots.csv": ["Which gate is off its hinges?", "rent of Quince"],
    "orders.json": ["What did Juniper order?"],
    "pumps.txt": ["valve stuck", "larch"],
    "source.txt": ["replacement price", "renew"],
}


def views(text, queries):
    selector = sid.Passages(60)
    shown = [f"? {q}\n{sid.Conversation(selector=selector).show(q, [text])}\n" for q in queries]
    return re.sub(r'id="\d+', 'id="ID', "\n".join(shown))


def document(name):
    return (HERE / "documents" / name).read_text("utf-8")


@pytest.mark.parametrize("name", QUERIES)
def test_views_are_as_they_were_when_last_read(name):
    snapshot, shown = HERE / "snapshots" / f"{name}.views", views(document(name), QUERIES[name])
    if os.environ.get("SID_UPDATE"):
        snapshot.write_text(shown, "utf-8")
    assert shown == snapshot.read_text("utf-8")


@pytest.mark.parametrize("name", QUERIES)
def test_crlf_and_a_byte_order_mark_change_nothing(name):
    def words(text, query):
        (spans,) = sid.Passages(60).select(query, [text])
        return [text[start:end].lstrip("\ufeff").split() for start, end in spans]

    clean = document(name)
    for query in QUERIES[name]:
        assert words("\ufeff" + clean.replace("\n", "\r\n"), query) == words(clean, query)
