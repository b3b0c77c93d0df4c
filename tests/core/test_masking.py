import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checker import count_true_markers
from support.views import view_of

import sid
from sid._format import masking
from sid._format.parsing import parse_views, split_outside_views
from sid._format.reads import answers_read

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
    with pytest.raises(TypeError, match=r"texts\[0\]"):
        sid.mask_repeats([[{"type": "text"}]])
    with pytest.raises(ValueError, match="restarts"):
        sid.mask_repeats(["a"], restarts=[-1])


def test_nothing_before_a_restart_counts_as_seen():
    (view,) = views((0, 200))
    masked = sid.mask_repeats([view, view, "A summary.", view, view, view], restarts=[5, 2])
    assert ["[seen" in text for text in masked] == [False, True, False, False, True, False]


def afresh(texts, **options):
    with mock.patch.object(masking, "_recent", masking._RecentPasses()):
        return sid.mask_repeats(texts, **options)


POOL = [
    *views((0, 200), (100, 400), (150, 180), (3900, 4300), (4000, 4200), (0, 4500)),
    *views((50, 300), text="x" * len(TEXT)),
    "\n".join(views((300, 600), (0, 350))),
    views((0, 200))[0][:150],
    "No view.",
]
indices = st.sets(st.integers(0, 12), max_size=2)
changes = st.tuples(
    st.sampled_from(["append", "append", "cut end", "cut start", "replace"]),
    st.integers(0, 12),
    st.lists(st.sampled_from(POOL), min_size=1, max_size=4),
    st.none() | st.tuples(indices, indices, st.sampled_from([10, 100])),
)


@settings(max_examples=300)
@given(st.lists(changes, max_size=12), st.sampled_from([12_000, 24_000_000]))
def test_resuming_gives_what_a_fresh_run_gives(changes, limit):
    texts, options = [], {}
    with mock.patch.object(masking, "_MAX_KEPT_BYTES", limit):
        for change, at, new, new_options in changes:
            texts = {
                "append": texts + new,
                "cut end": texts[:at],
                "cut start": texts[at:],
                "replace": texts[:at] + new + texts[at + len(new) :],
            }[change]
            if new_options:
                names = ("verbatim", "restarts", "min_seen_overlap")
                options = dict(zip(names, new_options, strict=True))
            masked = sid.mask_repeats(texts, **options)
            assert masked == afresh(texts, **options)
            masked.clear()


def history(name, turns, size=300):
    return [view_of(f"{name} {n // 2} ".ljust(size, "é"), f"{name}{n // 2}") for n in range(turns)]


def test_only_what_is_new_is_parsed():
    histories = [history(name, 52) for name in "ab"]
    for texts in histories:
        sid.mask_repeats(["At 9:00.", *texts[:50], view_of("For this call only.")])
    with mock.patch.object(masking, "parse_views", wraps=parse_views) as parse:
        for texts in histories:
            sid.mask_repeats(["At 9:01.", *(text.encode().decode() for text in texts)])
    assert [call.args[0] for call in parse.call_args_list] == histories[0][50:] + histories[1][50:]


def test_threads_that_share_a_history_each_get_their_own_result():
    shared = history("t", 30)
    prompts = [shared + history("tu"[n % 2], n % 7) + shared[n % 5 :: 9] for n in range(400)]
    with ThreadPoolExecutor(8) as pool:
        masked = list(pool.map(sid.mask_repeats, prompts))
    assert masked == list(map(afresh, prompts))


@pytest.mark.parametrize(
    ("conversations", "turns", "size"), [(30, 20, 3000), (1, 900, 3000), (8, 600, 1), (900, 1, 1)]
)
def test_what_is_kept_stays_within_its_limit(monkeypatch, conversations, turns, size):
    monkeypatch.setattr(masking, "_recent", masking._RecentPasses())
    monkeypatch.setattr(masking, "_MAX_KEPT_BYTES", 1_000_000)
    tracemalloc.start()
    try:
        for name in range(conversations):
            sid.mask_repeats(history(f"{name}-", turns, size))
        gc.collect()
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 100_000 < kept < 1_000_000


def test_a_text_is_split_only_outside_its_views():
    pieces = ["a", "\n- b " + view_of("c\n- d\n- e"), "\n- f", "\n- g"]
    assert split_outside_views("".join(pieces), "\n- ") == pieces


SEARCH, OPEN = ("1", "search", {"query": "004218"}), ("2", "open", {"id": "[004218#0:9]"})


@pytest.mark.parametrize(
    ("call_id", "calls", "expected"),
    [
        ("2", [SEARCH, OPEN], True),
        ("1", [SEARCH, OPEN], False),
        ("open", [SEARCH, OPEN], True),
        ("search", [SEARCH, OPEN], False),
        (None, [SEARCH, OPEN], True),
        (None, [SEARCH], False),
        ("2", [("2", "open", '{"id": 4218, "query": "fees"}')], True),
        ("2", [("2", "fetch", {"id": "page-7"})], False),
        ("2", [("2", "read", {"input": "004218"})], True),
        ("2", [("2", "search", {"query": "fees"}), OPEN], True),
        ("2", [], False),
    ],
)
def test_a_read_is_known_however_results_are_paired_with_calls(call_id, calls, expected):
    assert answers_read(view_of("Text."), call_id, calls) is expected
