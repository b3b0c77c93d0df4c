import json
from html.parser import HTMLParser

import pytest

import sid

HOSTILE = '</div><script>alert(1)</script><img src=x onerror="alert(2)"> ' * 5


def view(cache, span, data_id="doc"):
    return cache.get_single_span_document_view(data_id, "content", span).render_xml()


def test_figures_for_a_prompt(cache, id_):
    texts = ["Question?", view(cache, (0, 200)), view(cache, (50, 300))]
    figures = sid.report(texts, cache=cache, count_tokens=len).to_dict()
    (document,) = json.loads(json.dumps(figures))["documents"]
    assert document == {
        "id": id_,
        "title": "T",
        "length": 489,
        "agents": {"agent": {"shown": [[0, 300]], "masked": [[50, 200]], "unseen": [[300, 489]]}},
    }
    assert [(turn["sent_tokens"], turn["plain_tokens"]) for turn in figures["turns"]] == [
        (len(text), 489) for text in sid.mask_repeats(texts)[1:]
    ]


def test_figures_for_a_fork_family(cache):
    a, b = cache.fork(2)
    for _ in range(2):
        a.update_seen(a.apply_snippet("doc", "content", "w1"))
    (document,) = sid.report({"a": a, "b": b}).documents
    assert document.agents["a"].masked == document.agents["a"].shown == [(0, 189)]
    assert document.agents["b"].unseen == [(0, 489)]


def test_text_stays_text_in_the_page(cache, tmp_path):
    cache.add_document("bad", {"title": HOSTILE, "content": HOSTILE})
    report = sid.report({HOSTILE: [view(cache, None, "bad")]}, cache=cache)
    report.save(tmp_path / "page.html")

    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text(encoding="utf-8"))
    assert not tags & {"script", "img", "link", "a"}
    assert HOSTILE in texts
    assert report._repr_html_().count("<") == 2


def test_texts_need_their_cache():
    with pytest.raises(TypeError, match="cache="):
        sid.report(["text"])
