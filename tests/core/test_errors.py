import numpy as np
import pytest

import sid
from sid import parse_rendered_model_facing_id as parse


@pytest.mark.parametrize(
    ("mode", "char_range", "phrase"),
    [
        ("lenient", (True, 5), "integers"),
        ("lenient", (1.0, 5), "integers"),
        ("lenient", (1, 2, 3), "pair"),
        ("lenient", "12", "pair"),
        ("lenient", (10, 5), "start 10 must be less than end 5"),
        ("strict", (5, 5), "start 5 must be less than end 5"),
        ("lenient", (489, 500), "does not overlap the document"),
        ("lenient", (-9, 0), "does not overlap the document"),
        ("strict", (-5, 5), "start -5 must be at least 0"),
        ("strict", (5, 999), "end 999 exceeds the document length"),
    ],
)
def test_a_bad_range(cache, mode, char_range, phrase):
    cache.range_mode = mode
    for call in (cache.resolve_char_range, cache.get_single_span_document_view):
        with pytest.raises(sid.InvalidCharacterRange, match=phrase) as caught:
            call("doc", "content", char_range)
        message = str(caught.value)
        assert "invalid character range" in message
        assert "document 'doc'" in message
        assert not any(word in message for word in ("lenient", "strict", "clamp"))
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("char_range", "expected"),
    [((-5, 9), (0, 9)), ([480, 999], (480, 489)), ((np.int64(1), np.int32(4)), (1, 4))],
)
def test_a_range_that_is_accepted(cache, char_range, expected):
    assert cache.resolve_char_range("doc", "content", char_range) == expected


@pytest.mark.parametrize(
    ("reference", "phrase"),
    [
        *(
            (f"1#{offsets}", "character offsets")
            for offsets in ("+1:5", "1_0:20", "1.0:5", "3", "")
        ),
        ("1#5:5", "start must be < end"),
        ("#1:5", "missing document id"),
        ("", "non-empty string"),
        (12, "non-empty string"),
    ],
)
def test_a_bad_reference(reference, phrase):
    with pytest.raises(ValueError, match=phrase):
        parse(reference)


@pytest.mark.parametrize("wrapping", ["{}", " {} ", '"{}"', "'{}'", "`{}`", "[{}]", "({})"])
def test_a_reference_is_parsed_in_any_wrapping(wrapping):
    assert parse(wrapping.format("004218")) == ("004218", None)
    assert parse(wrapping.format("004218# -1 : 5")) == ("004218", (-1, 5))


def test_unknown_settings(cache):
    with pytest.raises(ValueError, match=r"supported values: .*english"):
        sid.DocumentCache("klingon")
    with pytest.raises(ValueError, match="supported values:"):
        cache.apply_snippet("doc", "content", "q", language="klingon")
    with pytest.raises(ValueError, match="supported values: 'lenient', 'strict'"):
        sid.DocumentCache(range_mode="loose")


@pytest.mark.parametrize("content", ["", None, 7, b"bytes"])
def test_a_snippet_field_without_text(cache, content):
    cache.add_document("d", {"content": content})
    with pytest.raises(TypeError, match="non-empty string"):
        cache.apply_snippet("d", "content", "q")


def test_missing_display_fields(cache):
    with pytest.raises(ValueError, match="must be in display_fields"):
        cache.apply_snippet("doc", "content", "q", display_fields=["title"])
    with pytest.raises(TypeError, match="display_fields is required"):
        cache.get_single_span_document_view("doc")


@pytest.mark.parametrize(
    "method",
    ["to_data_id", "to_model_facing_id", "get_document", "get_document_from_model_facing_id"],
)
def test_an_unknown_id(cache, method):
    with pytest.raises(KeyError, match="nope"):
        getattr(cache, method)("nope")


def test_a_lone_surrogate(cache):
    cache.add_document("pdf", {"content": "abc\ud800"})
    with pytest.raises(ValueError, match=r"'pdf'.*offset 3"):
        cache.apply_snippet("pdf", "content", "q")
    with pytest.raises(ValueError, match=r"query.*offset 1"):
        sid.bm25_snippet_with_stride("q\udfff", "text")


def test_arguments_that_make_no_sense(cache):
    with pytest.raises(TypeError, match="must be a mapping"):
        cache.add_document("d", ["text"])
    assert "d" not in cache
    with pytest.raises(ValueError, match="snippet_size"):
        cache.apply_snippet("doc", "content", "q", -1)
    with pytest.raises(ValueError, match="n_forks"):
        cache.fork(-1)


def test_limits(cache):
    with pytest.raises(ValueError, match="limit is 100,000,000"):
        cache.add_document("big", {"content": "x" * 100_000_001})
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        cache.apply_snippet("doc", "content", "x" * 1_000_001)


@pytest.mark.parametrize(
    "call",
    [
        lambda cache, long: parse(f"{long}#{long}"),
        lambda cache, long: cache.get_document(long),
        lambda cache, long: cache.to_data_id(long),
        lambda cache, long: cache.add_document(long, long),
        lambda cache, long: cache.resolve_char_range("doc", "content", (long, long)),
        lambda cache, long: cache.resolve_char_range("doc", "content", (10**9999, 1)),
        lambda cache, long: cache.apply_snippet("doc", long, "q"),
        lambda cache, long: sid.DocumentCache(long),
        lambda cache, long: sid.IdStream(long),
    ],
)
def test_no_error_echoes_much_input(cache, call):
    with pytest.raises((KeyError, TypeError, ValueError)) as caught:
        call(cache, "§" * 5000)
    assert str(caught.value).count("§") <= 200
    assert len(str(caught.value)) < 500
