import enum

import numpy as np
import pytest
from langchain_core.documents import Document
from support.corpus import TEXTS, metadata

import sid
from examples.scripted import references, search


async def test_each_reference_is_resolved_or_flagged(new_chat):
    chat = new_chat(selector=sid.Passages(30))
    reference = references((await chat.ask(search("refunds ref17")))[0])[0]
    id_, (start, end) = sid.parse_rendered_model_facing_id(reference)
    shown, bare, unshown, bad, made_up = await chat.citations(
        f"See [{reference}], [{id_}, {id_}#0:40] and {id_}#5:99999. It is 123456 km [654321]."
    )
    assert (shown.span, shown.text) == ((start, end), TEXTS["refunds"][start:end])
    assert shown.document.metadata == metadata("refunds")
    assert (shown.valid, shown.in_context, bare.valid) == (True, True, True)
    assert (unshown.status, unshown.text) == ("unshown", TEXTS["refunds"][:40])
    assert (bad.status, bad.text) == ("bad_range", None)
    assert (made_up.status, made_up.id, made_up.document) == ("unknown", "654321", None)


async def test_the_same_text_from_two_sources_is_cited_as_each(new_chat):
    sources = [{"source": "a.md"}, {"source": "b.md"}]
    chat = new_chat(new_chat.retriever_of(lambda _: [("Same words.", m) for m in sources]))
    (result,) = await chat.ask(search("words"))
    citations = await chat.citations(str(references(result)))
    assert [citation.document.metadata for citation in citations] == sources


async def test_a_new_score_on_each_query_is_still_one_document(new_chat):
    chat = new_chat(new_chat.retriever_of(lambda q: [("Text.", {"score": np.float32(len(q))})]))
    first, second = await chat.ask(search("a"), search("bb"))
    assert references(first) == references(second)
    assert (await chat.citations(references(first)[0]))[0].document.metadata == {"score": 1}


async def test_text_that_left_the_history_is_valid_but_out_of_context(chat):
    reference = references((await chat.ask(search("refunds")))[0])[0]
    await chat.ask(search("privacy"))
    await chat.set_history((await chat.history())[-2:])
    (citation,) = await chat.citations(f"[{reference}]")
    assert (citation.valid, citation.in_context) == (True, False)


async def test_the_cache_is_what_the_history_displays(chat):
    (result,) = await chat.ask(search("refunds ref3"))
    ids, spans = zip(*map(sid.parse_rendered_model_facing_id, references(result)), strict=True)
    cache = await chat.cache()
    data_id = cache.to_data_id(ids[0])
    assert cache.get_document(data_id) == {"title": "Refunds", "content": TEXTS["refunds"]}
    assert cache.seen_ledger[data_id] == list(spans)
    await chat.ask(search("privacy"))
    await chat.set_history((await chat.history())[-2:])
    assert (await chat.cache()).seen_ledger[data_id] == []


async def test_a_report_of_the_conversation(chat):
    await chat.ask(search("refunds ref3"), search("refunds ref3"))
    report = await chat.report()
    first, second = report.turns
    assert second.sent_tokens < first.sent_tokens / 2 < first.plain_tokens / 2
    assert report.documents[0].agents["agent"].masked


async def test_a_result_that_no_model_was_given_is_not_shown(new_chat):
    chat = new_chat()
    with pytest.raises(Exception, match="overloaded"):
        await chat.ask(search("refunds"), RuntimeError("overloaded"))
    reference = references(chat.script.prompts[-1][-1])[0]
    assert [c.status for c in await chat.citations(f"[{reference}]")] == ["unshown"]
    await chat.ask(search("refunds"))
    assert [c.status for c in await chat.citations(f"[{reference}]")] == ["shown"]


async def test_a_structured_answer_is_checked(chat):
    reference = references((await chat.ask(search("refunds")))[0])[0]
    citations = await chat.citations({"answer": "Ten days.", "sources": [reference, "999999"]})
    assert [citation.status for citation in citations] == ["shown", "unknown"]


async def test_metadata_of_any_kind_comes_back_plain(new_chat):
    kind = enum.Enum("Kind", {"FAQ": "faq"}).FAQ
    given = {"kind": kind, "parent": Document("A parent."), "prices": [0.5] * 100}
    chat = new_chat(new_chat.retriever_of(lambda _: [("Text.", given | {"vector": [0.5] * 8})]))
    (citation,) = await chat.citations(str(references((await chat.ask(search("text")))[0])))
    found = citation.document.metadata
    assert (found["kind"], found["parent"]["page_content"]) == ("faq", "A parent.")
    assert set(found) == set(given)
