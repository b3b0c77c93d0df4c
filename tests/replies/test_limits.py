"""Hostile replies. Each is large enough that quadratic work would outlast the test's timeout."""

import json
import logging

import pytest
from support.corpus import TEXTS

from sid._replies import limits, parse_reply

PAGE = TEXTS["refunds"]
N = 150_000


def cycle():
    data = [PAGE]
    data.append(data)
    return data


def doubling():
    data = [PAGE[:70]]
    for _ in range(50):
        data = [data, data]
    return data


REFUSED = {
    "deep JSON": (lambda: "[" * N + "]" * N, "not"),
    "deep objects": (lambda: '{"a":' * 100 + json.dumps(PAGE) + "}" * 100, "64 levels"),
    "deep repr": (lambda: "{'a': " * N, "64 levels"),
    "a sum": (lambda: "{'a': " + "1 + " * N + "1}", "not"),
    "a huge number": (lambda: '{"a": ' + "9" * N + "}", ""),
    "a cycle": (cycle, "64 levels"),
    "one list many times": (doubling, "values"),
    "too long": (lambda: "a " * limits.MAX_CHARS, "20,000,000 characters"),
    "too many results": (lambda: [{"text": "Some words."}] * 1001, "1,000 results"),
    "too many entries": (lambda: "Title: A\nURL: https://a.example\nText\n" * N, "1,000 results"),
    "deep HTML": (lambda: "<html>" + "<div>" * N + "</i>" * N + PAGE, "1,024 levels"),
    "attributes": (lambda: f"<html><p {' '.join(f'a{n}=1' for n in range(N))}>", "attributes"),
    "too many tags": (lambda: "<html>" + "<p>a</p>" * 3 * N, "tags"),
    "wide cells": (lambda: "<html><table>" + "<tr><td colspan=999999>a" * 99, "span"),
}
SURVIVED = {
    "spaces": lambda: " " * N * 5 + PAGE,
    "blank lines": lambda: "Title: A\nURL: https://a.example\n" + PAGE + "\n" * N + "x",
    "stray end tags": lambda: "<html>" + "<b>" * 1000 + "</i>" * N + PAGE,
    "open comments": lambda: "<!--" * N + PAGE,
    "half links": lambda: "- [a](http://" * N + PAGE,
    "half snippets": lambda: "snippet: " + ", title: " * N + PAGE,
    "long keys": lambda: [{"text": PAGE, "k" * N: {str(n): n for n in range(N // 10)}}],
    "many texts": lambda: [{f"k{n}": f"{PAGE[:70]} {n}" for n in range(N // 10)} | {"a": PAGE}],
    "a shuffled teaser": lambda: [{"a": "x y " * N + "z w" + PAGE, "b": "z w\nx y\n" * (N // 4)}],
    "surrogates": lambda: json.dumps([{"text": "\ud800" + PAGE}]),
}


@pytest.mark.timeout(60)
@pytest.mark.parametrize("name", REFUSED)
def test_past_a_limit_a_reply_passes_through(name, caplog):
    make, reason = REFUSED[name]
    with caplog.at_level(logging.DEBUG, "sid"):
        assert parse_reply(make()) is None
    assert reason in caplog.messages[0].partition(": ")[2]


@pytest.mark.timeout(60)
@pytest.mark.parametrize("name", SURVIVED)
def test_below_the_limits_it_is_read(name):
    ((text, _),) = parse_reply(SURVIVED[name]()).results
    assert b"clause 23 has to say" in text.encode()
