"""The Python side. `rust/engine/tests/window.rs` holds the scoring to a naive reference."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpus import TEXTS

import sid
from sid._sdk.windows import WindowFinder
from sid.document_cache import SUPPORTED_LANGUAGES


@pytest.mark.parametrize("language", SUPPORTED_LANGUAGES)
def test_offsets_are_code_points_in_every_language(language):
    text = "😀 é 中 " * 40 + "Needle Ünïcode" + " filler" * 40
    start, end = sid.bm25_snippet_with_stride("needle ÜNÏCODE", text, 2, 1, language)
    assert text[start:end] == "Needle Ünïcode"


@pytest.mark.parametrize("opening", ["\ufeff", "\ufffe", "é", "😀", "a"])
@pytest.mark.parametrize("words", [10, 5000, 200_000])
def test_text_of_any_width_and_length_reaches_the_engine_whole(opening, words):
    text = f"{opening}{' pad' * words} needle"
    assert sid.bm25_snippet_with_stride("needle", text, 1, 1) == (len(text) - 6, len(text))
    with pytest.raises(ValueError, match=f"surrogate at offset {len(text)}"):
        sid.bm25_snippet_with_stride("needle", text + "\ud83d\ude00")


@pytest.mark.parametrize("word", ["é", "ж", "中", "𝐀", "😀"])
def test_a_wide_character_at_any_place_in_a_long_text(word):
    for offset in range(9000, 9070):
        text = f"{' ' * offset}{word} pad{' ' * (offset % 3 * 20)}"
        assert sid.bm25_snippet_with_stride(word, text, 1, 1) == (offset, offset + 1)
        with pytest.raises(ValueError, match=f"text has a lone surrogate at offset {offset}$"):
            sid.Passages().select(word, ["fine", text.replace(word, "\udc00")])


def test_a_string_subclass_cannot_mislead_the_engine():
    class Liar(str):
        def __len__(self):
            return 9000

    for words in (1, 100_000):
        text = f"é{' pad' * words} needle"
        assert sid.bm25_snippet_with_stride("needle", Liar(text), 1, 1)[1] == len(text)


def test_there_are_thirteen_languages_and_generic():
    assert len(SUPPORTED_LANGUAGES) == 14
    assert {"english", "russian", "generic"} < set(SUPPORTED_LANGUAGES)


def test_a_short_text_is_whole_and_stopwords_give_the_opening():
    assert sid.bm25_snippet_with_stride("q", " a b. ") == (0, 6)
    assert sid.bm25_snippet_with_stride("the", "x y z the the", 2, 1) == (0, 3)
    assert sid.bm25_snippet_with_stride("the", "x y z the the", 2, 1, "generic") == (6, 13)


def test_a_megabyte_without_breaks_is_cut_around_the_match(cache):
    text = "x" * 700_000 + "needle" + "x" * 300_000
    cache.add_document("blob", {"content": text})
    ((start, end),) = cache.apply_snippet("blob", "content", "needle").snippet_display_spans
    assert end - start == 50 * 80
    assert "needle" in text[start:end]
    assert sid.Windows().select("needle", [text, ""]) == [[(start, end)], []]


def test_a_revisited_text_is_cut_as_a_cold_one_is(cache):
    text = f"{'été ' * 200}{'é' * 9000} needle {'é' * 9000}"
    cache.add_document("blob", {"content": text})
    for _ in range(3):
        ((start, end),) = cache.apply_snippet("blob", "content", "needle").snippet_display_spans
        assert text[start:end] == f"{'é' * 1996} needle {'é' * 1996}"


def test_a_query_as_long_as_the_text():
    text = " ".join(f"w{n}" for n in range(100_000))
    start, end = sid.bm25_snippet_with_stride(text, text)
    assert len(text[start:end].split()) == 50


FINDER = WindowFinder()


@given(st.sampled_from(list(TEXTS.values())), st.integers(0, 3000), st.integers(1, 90))
def test_a_revisited_text_gives_what_a_cold_one_does(text, start, size):
    query = text[start : start + 30]
    cold = sid.bm25_snippet_with_stride(query, text, size, max(1, size // 5))
    assert [FINDER.best(query, text, size, "english") for _ in range(3)] == [cold] * 3


def test_kept_analyses_stay_within_their_bound():
    finder = WindowFinder(max_bytes=200_000)
    for number in range(200):
        for _ in range(2):
            finder.best("refunds", f"{number} {TEXTS['refunds']}", 50, "english")
    assert 100_000 < finder.nbytes <= 200_000
