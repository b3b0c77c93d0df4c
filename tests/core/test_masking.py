import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checker import count_true_markers

import sid
from sid._format.parsing import parse_views

TEXT = "".join(f'{n} <a> & "é" [seen: ... \n' for n in range(400))


def views(*spans, text=TEXT):
    cache = sid.DocumentCache()
    cache.model_facing_id_stream = sid.IdStream(seed=1)
    cache.add_document("d", {"title": 'A "b" > c', "content": text})
    return [cache.get_single_span_document_view("d", "content", s).render_xml() for s in spans]


offsets = st.integers(0, 300) | st.integers(3900, 4300) | st.just(len(TEXT))
spans = st.lists(offsets, min_size=2, max_size=2, unique=True).map(sorted).map(tuple)


@given(st.lists(spans, max_size=10), st.integers(0, 150))
def test_it_gives_the_bytes_of_the_cache_loop(spans, overlap):
    cache = sid.DocumentCache()
    cache.add_document("d", {"title": "T", "content": TEXT})
    whole, expected = [], []
    for span in spans:
        whole.append(cache.get_single_span_document_view("d", "content", span).render_xml())
        cache.snippet_fn = lambda *_, span=span: span
        view = cache.apply_snippet("d", "content", "", min_seen_overlap=overlap)
        cache.update_seen(view)
        expected.append(view.render_xml())
    assert sid.mask_repeats(whole, min_seen_overlap=overlap) == expected
    assert sid.mask_repeats(["\n".join(whole)], min_seen_overlap=overlap) == ["\n".join(expected)]
    assert sid.mask_repeats(expected, min_seen_overlap=overlap) == expected


def test_a_verbatim_text_counts_as_seen_but_is_not_masked():
    texts = views((0, 200), (0, 500), (300, 450))
    masked = sid.mask_repeats(texts, verbatim=[1])
    assert masked[:2] == texts[:2]
    assert '[seen: "#300:450"]' in masked[2]


def test_text_around_views_is_kept():
    (view,) = views((0, 200))
    (masked,) = sid.mask_repeats([f"a {view} b {view} c"])
    assert masked.startswith(f"a {view} b <doc")
    assert masked.endswith('[seen: "#0:200"]\n</doc> c')


@pytest.mark.parametrize(
    "damage",
    [
        lambda view: view[:150],
        lambda view: view[20:],
        lambda view: view[:100] + "[truncated]" + view[200:],
        lambda view: view.replace("é", "[REDACTED]"),
        lambda view: view.replace("é", "*"),
        lambda view: view.replace("&amp;", "&"),
        lambda view: view.replace("doc_length=", "doc_length=1"),
        lambda view: view.replace("#10:300", "#11:301"),
        lambda view: view.partition(">\n")[0] + '>\n... [seen: "#10:300"] ...\n</doc>',
    ],
)
def test_a_damaged_view_neither_masks_nor_is_masked(damage):
    (view,) = views((10, 300))
    assert damage(view) != view
    for texts in ([damage(view), view], [view, damage(view)]):
        assert sid.mask_repeats(texts) == texts


def test_a_forged_view_does_not_hide_the_real_one():
    texts = views((0, 300), text="x" * len(TEXT)) + views((0, 300))
    assert sid.mask_repeats(texts) == texts


debris = st.sampled_from(['<doc id="', '"', "#", ":", "0", "9", ">\n", "\n</doc>", "&", "... ", ""])
edits = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 8), debris), max_size=2)


@settings(max_examples=1500)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 200), edits), max_size=5))
def test_fuzzed_views_lose_nothing(recipes):
    texts = []
    for start, length, own_edits in recipes:
        (text,) = views((start, start + length))
        for at, cut, insertion in own_edits:
            text = text[:at] + insertion + text[at + cut :]
        texts.append(text)
    masked = sid.mask_repeats(texts, min_seen_overlap=5)
    assert sid.mask_repeats(texts[:-1], min_seen_overlap=5) == masked[:-1]

    def characters(own):
        return {
            (view.id, at, character)
            for view in parse_views("".join(own))
            for start, piece in view.displayed
            for at, character in enumerate(piece, start)
        }

    for count in range(len(texts) + 1):
        assert characters(masked[:count]) == characters(texts[:count])
    if not any(own_edits for *_, own_edits in recipes):
        count_true_markers(masked, [TEXT])


@pytest.mark.parametrize(
    "piece",
    ['<doc id="', '<doc id="1" doc_length=5 a', '<doc id="1" doc_length=5>\n', '[seen: "#1'],
)
def test_megabytes_of_hostile_text_come_back_unchanged(piece):
    texts = [piece * 100_000, piece + "1 " * 1_000_000]
    assert sid.mask_repeats(texts) == texts


def test_bad_arguments():
    with pytest.raises(TypeError, match="list of strings"):
        sid.mask_repeats("one text")
    with pytest.raises(TypeError, match=r"texts\[1\]"):
        sid.mask_repeats(["a", None])
