"""Metadata of any kind becomes plain, and plain values come back equal."""

import collections
import dataclasses
import datetime
import decimal
import enum
import functools
import json
import pathlib
import types
import urllib.parse
import uuid
import zoneinfo
from unittest import mock

import numpy as np
import pandas as pd
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from support.machine import Process
from support.sql import family

import sid
from sid.stores import Record, decode_record, digest, encode_record, plain_metadata


class Kind(str, enum.Enum):
    FAQ = "faq"


class Author(pydantic.BaseModel, extra="allow"):
    name: str
    kind: Kind = Kind.FAQ
    token: pydantic.SecretStr = pydantic.SecretStr("hunter2")
    internal: int = pydantic.Field(0, exclude=True)


@dataclasses.dataclass(frozen=True)
class Box:
    content: object
    unset: int = dataclasses.field(init=False, compare=False)


class Unknown:
    pass


class Hostile:
    def __str__(self):
        raise RuntimeError

    def __getattribute__(self, name):
        raise RuntimeError


class Broken(collections.UserDict):
    def __getitem__(self, key):
        raise OSError


class Loud(str):
    def __str__(self):
        return "LOUD"


def cycle():
    value = {"items": [1]}
    value["items"].append(value)
    return value


NOON = datetime.datetime(2024, 1, 2, 12)
FORMS = {
    "text enum": (Kind.FAQ, "faq"),
    "enum": (enum.Enum("Size", {"BIG": (1, Kind.FAQ)}).BIG, (1, "faq")),
    "flag": (enum.IntFlag("Mode", "R W")(3), 3),
    "model": (
        Author(name="A", age=3),
        {"name": "A", "kind": "faq", "token": "**********", "age": 3},
    ),
    "root model": (pydantic.RootModel[list[int]]([1]), [1]),
    "dataclass": (Box([Kind.FAQ]), {"content": ["faq"], "unset": None}),
    "namespace": (types.SimpleNamespace(a=1), {"a": 1}),
    "named tuple": (collections.namedtuple("Point", "x y")(1, 2), (1, 2)),
    "pydantic url": (pydantic.HttpUrl("https://example.com/a"), "https://example.com/a"),
    "parsed url": (urllib.parse.urlparse("https://example.com/a?b"), "https://example.com/a?b"),
    "cycle": (cycle(), {"items": [1, "..."]}),
    "shared": ([[1]] * 2, [[1], [1]]),
    "unknown": (Unknown(), "<Unknown>"),
    "function": (cycle, "<function cycle>"),
    "generator": ((n for n in "ab"), "<generator object <genexpr>>"),
    "address inside": (functools.partial(cycle), "functools.partial(<function cycle>)"),
    "address in decimal": (mock.Mock(), "<Mock id=''>"),
    "hostile": (Hostile(), "<Hostile>"),
    "broken mapping": (Broken(a=1), "<Broken>"),
    "a class": (Unknown, str(Unknown)),
    "endless": (range(10**15), "range(0, 1000000000000000)"),
    "text subclass": (Loud("quiet"), "quiet"),
    "surrogates": ({"\ud800": pathlib.Path("\udc80")}, {"\ufffd": pathlib.Path("\ufffd")}),
    "keys": ({1: 1, None: 2, Kind.FAQ: 3, (1, 2): 4}, {1: 1, None: 2, "faq": 3, (1, 2): 4}),
    "keys that clash": ({Unknown(): 1, Unknown(): 2}, {"<Unknown>": 1, "<Unknown> (2)": 2}),
    "dataclass key": ({Box(1): 2}, {"{'content': 1, 'unset': None}": 2}),
    "set of dataclasses": ({Box("b"), Box("a")}, [{"content": c, "unset": None} for c in "ab"]),
    "set": ({*"abcdef", 1, frozenset("xyz")}, {*"abcdef", 1, frozenset("xyz")}),
    "missing": ([float("nan"), pd.NA, pd.NaT, np.datetime64("NaT", "ns")], [None] * 4),
    "decimal nan": (decimal.Decimal("sNaN"), None),
    "numpy": (
        [np.float32(0.5), np.bool_(1), np.str_("a"), np.longdouble(2)],
        [0.5, True, "a", 2.0],
    ),
    "array": (np.array([[1, np.nan]]), [[1.0, None]]),
    "times": ([np.datetime64(NOON, "ns"), pd.Timestamp(NOON)], [NOON, NOON]),
    "series": (pd.Series([1, 2]), [1, 2]),
    "frame": (pd.DataFrame({"a": [1]}), {"a": [1]}),
    "containers": ([collections.deque([1]), {"a": 1}.keys(), bytearray(b"a")], [[1], {"a"}, b"a"]),
    "unprintable integer": (1 << 20_000, hex(1 << 20_000)),
    "tag": ({"$type": "set", "value": 1}, {"$type": "set", "value": 1}),
}


def round_trip(metadata):
    data = encode_record(Record("1", "d", metadata, {"node": {"metadata": metadata}}))
    checkpointer = JsonPlusSerializer()
    assert checkpointer.loads_typed(checkpointer.dumps_typed(data)) == data
    record = decode_record(json.dumps(data, allow_nan=False), "it")
    assert record.origin["node"]["metadata"] == record.document
    return record.document


@pytest.mark.parametrize("name", FORMS)
def test_the_plain_form_of(name):
    value, expected = FORMS[name]
    plain = plain_metadata({"key": value})
    assert plain == {"key": expected} == round_trip(plain) == round_trip({"key": value})
    assert name == "set" or repr(plain["key"]) == repr(expected)


def encoded():
    metadata = plain_metadata({name: value for name, (value, _) in FORMS.items()})
    del metadata["a class"]  # Its module has another name under pytest.
    return json.dumps(encode_record(Record("1", frozenset("abcdef"), metadata)))


@pytest.mark.parametrize("seed", ["1", "2"])
def test_every_worker_stores_the_same(seed):
    with Process("stores.test_codec", "encoded", PYTHONHASHSEED=seed) as worker:
        assert worker() == encoded()


def test_a_stored_document_takes_the_same_forms(database_url):
    cache = family(sid.SqlStore(database_url))
    cache.add_document("d", {name: value for name, (value, _) in FORMS.items()})
    assert cache.get_document("d") == {name: form for name, (_, form) in FORMS.items()}


def test_the_copy_is_detached():
    flat, nested = {"a": 1}, {"a": [{"b": 1}]}
    copies = plain_metadata(flat), plain_metadata(nested)
    flat.clear(), nested["a"][0].clear()
    assert copies == ({"a": 1}, {"a": [{"b": 1}]})


def test_a_time_that_a_clock_shows_twice_keeps_its_instant():
    time = datetime.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris"))
    plain = plain_metadata({"at": time})
    assert plain == round_trip(plain)
    assert plain["at"].timestamp() == time.timestamp()


@pytest.mark.parametrize(
    "wrap", [lambda v: [v], lambda v: {1: v}, lambda v: (v, v), lambda v: {"a": v, "b": Box(v)}]
)
def test_endless_depth_and_doubling_are_cut_short(wrap):
    value = functools.reduce(lambda inner, _: wrap(inner), range(2000), "leaf")
    plain = plain_metadata({"deep": value, "title": "kept"})
    assert plain["title"] == "kept"
    assert len(str(plain)) < 1_000_000
    assert round_trip(plain) == plain


def test_one_long_text_is_not_stored_a_million_times_but_large_values_are_whole():
    assert len(str(plain_metadata({"a": ["x" * 100_000] * 1000}))) < 10_000_000
    large = {"rows": [[n, n] for n in range(60_000)], "text": "x" * 10_000_000}
    large["again"] = large["text"]
    assert plain_metadata(large) == large


TEXTS = st.text(st.characters(codec="utf-8"), max_size=5) | st.just("$type")
KEYS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), TEXTS, st.binary()),
    *(st.dates(), st.datetimes(), st.times(), st.timedeltas(), st.uuids()),
    st.decimals(allow_nan=False),
)
VALUES = st.recursive(
    KEYS | st.sets(KEYS) | st.frozensets(KEYS),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_plain_values_are_left_as_they_are(metadata):
    assert plain_metadata(metadata) == metadata == round_trip(metadata)


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "set", "dict", "int", "date", "bytes"]),
    lambda inner: (
        st.lists(inner) | st.fixed_dictionaries({"$type": inner}, optional={"value": inner})
    ),
    max_leaves=6,
)


@given(st.sampled_from(["id", "data_id", "document", "origin"]), JSON)
def test_damaged_data_raises_nothing_but_a_store_error(part, damage):
    data = encode_record(Record("1", "d", {})) | {part: damage}
    try:
        record = decode_record(data, "item 7")
    except sid.StoreError as error:
        assert str(error).startswith("item 7 is damaged: ")  # noqa: PT017
    else:
        assert {record.data_id: record.id.strip()}
        assert isinstance(record.document, dict)


@pytest.mark.parametrize("data", [None, "{", "[" * 100_000, 5, {}, {"id": "1"}], ids=type)
def test_what_is_no_record_is_named(data):
    with pytest.raises(sid.StoreError, match="item 7 is damaged"):
        decode_record(data, "item 7")


def test_a_data_id_is_never_made_plain():
    assert digest(Kind.FAQ) == digest("faq") == digest(np.str_("faq"))
    assert digest("\ud800") != digest("\ud801")
    for data_id in (Unknown(), Box(1), enum.Enum("Size", "BIG").BIG, pd.NaT):
        with pytest.raises(TypeError, match="data_id"):
            digest(data_id)


def test_keys_are_those_of_the_first_release():
    data_id = (
        "a",
        1,
        2**70,
        1.5,
        None,
        NOON,
        uuid.UUID(int=5),
        b"x",
        frozenset({1, 2}),
        np.int8(3),
    )
    assert digest(data_id) == "ddb955e81a685d502f159672cca43311"
