"""`search`, `read` and `report_helpful_ids` behave alike in every kind of agent."""

import asyncio
import re

import pytest
from support.checker import markers_in
from support.corpus import TEXTS, metadata
from support.langchain_chat import LangGraphChat
from support.llamaindex_chat import LlamaIndexChat

import sid
from examples.library import count_tokens
from examples.scripted import Call, read, references, search


def first_id(text):
    return references(text)[0][:6]


async def test_a_search_shows_the_passage_and_only_the_title(chat):
    (result,) = await chat.ask(search("refunds ref17"))
    assert "Section 17 covers refunds for plan ref17." in result
    assert result.count('title="Refunds"') == 1
    assert len(result) < len(TEXTS["refunds"])
    assert result in chat.script.prompts[-1][-1]
    assert "private-owner" not in str(chat.script.prompts)


async def test_the_same_query_twenty_times_costs_only_markers(chat):
    for _ in range(20):
        (result,) = await chat.ask(search("refunds ref17"))
    assert "[seen" not in result
    assert markers_in(chat.script)[-1] == 19 * len(references(result))
    assert "".join(chat.script.prompts[-1]).count("plan ref17.") == 1


async def test_read_is_never_masked_but_counts_as_seen(chat):
    (found,) = await chat.ask(search("refunds ref3"))
    (text,) = await chat.ask(read(f"[{first_id(found)}]"))
    assert text.count("Section") == 24
    assert text in chat.script.prompts[-1][-1]
    await chat.ask(search("refunds ref20"))
    assert "Section" not in chat.script.prompts[-1][-1]
    assert markers_in(chat.script)[-1]


async def test_read_pages_through_a_huge_hit(new_chat):
    huge = "".join(f"Line {n} of a long manual. " for n in range(8000))
    chat = new_chat(new_chat.retriever_of(lambda _: [(huge, {})]))
    (found,) = await chat.ask(search("7000"))
    id_ = first_id(found)
    first, second = await chat.ask(read(id_), read(f"{id_}#10000:999999"))
    assert len(found) < 5000
    assert huge[:10_000] + " ...\n" in first
    assert first.endswith(f"read {id_}#10000:{len(huge)}.")
    assert references(second) == [f"{id_}#10000:20000"]


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda id_: read("999999"), "search again"),
        (lambda id_: read(f"{id_}#9:2"), "start must be < end"),
        (lambda id_: read(f"{id_}#a:b"), "character offsets"),
        (lambda id_: read(f"{id_}#90000:90010"), "Use a range within 0:"),
        (lambda id_: search(" "), "few words"),
    ],
)
async def test_a_mistake_comes_back_as_advice(chat, mistake, advice):
    id_ = first_id((await chat.ask(search("refunds")))[0])
    await chat.ask(mistake(id_))
    assert advice in chat.script.prompts[-1][-1]
    assert (await chat.cache()).to_data_id(id_) not in str(chat.script.prompts)


async def test_no_hits(new_chat):
    chat = new_chat(new_chat.retriever_of(lambda _: []))
    await chat.ask(search("anything"))
    assert "No documents matched" in chat.script.prompts[-1][-1]


async def test_named_retrievers_share_one_family(new_chat):
    def of(*topics):
        return new_chat.retriever_of(lambda _: [(TEXTS[t], metadata(t)) for t in topics])

    chat = new_chat({"faq": of("refunds"), "wiki": of("refunds")}, selector=sid.WholeText())
    faq, wiki = await chat.ask(*(Call(f"search_{n}", {"query": "q"}) for n in ("faq", "wiki")))
    assert faq == wiki
    assert markers_in(chat.script) == [0, 0, 1]


async def test_report_helpful_ids_ends_the_run_with_ranked_documents(new_chat):
    chat = new_chat(report_helpful_ids=True, selector=sid.Windows())
    a, b = map(first_id, await chat.ask(search("refunds"), search("privacy")))
    calls = len(chat.script.prompts)
    await chat.ask(Call("report_helpful_ids", {"ids": [f"{b}#0:9", "000000", a, b]}))
    assert await chat.helpful_metadata() == [metadata("privacy"), metadata("refunds")]
    assert len(chat.script.prompts) == calls + 1


async def test_ids_that_clash_are_probed(new_chat):
    hits = [(f"Note {n}.", {}) for n in range(3000)]
    ids = [[], []]
    for own, order in zip(ids, (hits, hits[::-1]), strict=True):
        chat = new_chat(new_chat.retriever_of(lambda _, order=order: order))
        own += references((await chat.ask(search("note")))[0])
    assert len(set(ids[0])) == len(set(ids[1])) == 3000
    assert 0 < sum(a != b for a, b in zip(ids[0], ids[1][::-1], strict=True)) < 30


async def test_both_frameworks_show_the_same_views():
    views = []
    for kind in (LangGraphChat, LlamaIndexChat):
        source = kind.retriever_of(lambda _: [(t, metadata(k)) for k, t in TEXTS.items()])
        chat = kind(source, display_fields=["title"])
        await chat.ask(search("refunds ref3"), search("clause 3 privacy"))
        views.append([text for text in chat.script.prompts[-1] if "<doc" in text])
    assert views[0] == views[1]
    assert "[seen" in views[0][1]


async def test_read_with_a_query_finds_a_passage_of_a_long_document(new_chat):
    manual = "\n\n".join(f"# {topic.title()}\n\n{text}" for topic, text in TEXTS.items())
    chat = new_chat(new_chat.retriever_of(lambda _: [(manual, {})]))
    (found,) = await chat.ask(search("zebra"))
    assert found.count("Section") < 12
    (section,) = re.findall(r"(\d{6}#\d+:\d+) Privacy", found)
    call = Call("read", {"id": section[:6], "query": "inv21"})
    privacy, best, _ = await chat.ask(read(section), call, call)
    assert privacy.count("Section") == privacy.count("covers privacy") == 27
    assert "plan inv21." in best
    assert best in chat.script.prompts[-1][-1]


async def test_tools_can_be_renamed_and_redescribed(new_chat):
    names = {"search": "find", "read": "open"}
    chat = new_chat(tool_names=names, tool_descriptions={"read": "Opens."})
    (found,) = await chat.ask(Call("find", {"query": "refunds ref3"}))
    (text,) = await chat.ask(Call("open", {"id": first_id(found)}))
    assert text.count("Section") == 24
    assert text in chat.script.prompts[-1][-1]


@pytest.mark.parametrize("selector", [sid.Windows(), sid.Passages()])
async def test_a_search_can_offer_a_limit_and_a_snippet_size(new_chat, selector):
    source = new_chat.retriever_of(lambda _: [(text, {}) for text in TEXTS.values()])
    chat = new_chat(source, selector=selector, search_arguments=["limit", "snippet_size"])
    calls = [Call("search", {"query": "clause", "limit": 2, "snippet_size": n}) for n in (30, 200)]
    small, large = await chat.ask(*calls)
    assert len({reference[:6] for reference in references(small + large)}) == 2
    assert len(small.split()) < 90 < len(large.split())
    await chat.ask(Call("search", {"query": "clause", "limit": 0}))
    assert "whole number" in chat.script.prompts[-1][-1]


async def test_a_clash_of_names_is_an_error_that_says_how_to_fix_it(new_chat):
    def read(id: str) -> str:
        """Read a ticket."""
        return "A ticket."

    with pytest.raises(Exception, match=r"two tools are named 'read'.*tool_names="):
        await new_chat(tools=[read]).ask()
    chat = new_chat(tools=[read], tool_names={"read": "read_document"})
    assert await chat.ask(Call("read", {"id": "1"})) == ["A ticket."]


async def test_max_tokens_caps_a_search_and_a_read(new_chat):
    source = new_chat.retriever_of(lambda _: [(text, {}) for text in TEXTS.values()])
    chat = new_chat(source, max_tokens=250, count_tokens=count_tokens)
    (found,) = await chat.ask(search("refunds ref17"))
    (page,) = await chat.ask(read(first_id(found)))
    assert "plan ref17." in found
    assert "To continue, read" in page
    assert [200 < count_tokens(text) <= 250 for text in (found, page)] == [True, True]


@pytest.mark.parametrize("is_async", [False, True])
async def test_embed_runs_on_the_callers_loop_if_it_is_async(new_chat, is_async):
    loops = []

    def embed(texts):
        return [[1.0, float("ref20" in text or text == "zebra") * 9] for text in texts]

    async def aembed(texts):
        loops.append(asyncio.get_running_loop())
        return embed(texts)

    selector = sid.Passages(60, embed=aembed if is_async else embed)
    chat = new_chat(new_chat.retriever_of(lambda _: [(TEXTS["refunds"], {})]), selector=selector)
    assert "plan ref20." in (await chat.ask(search("zebra")))[0]
    assert set(loops) == ({asyncio.get_running_loop()} if is_async else set())


def test_a_wrong_retriever_is_refused(new_chat):
    with pytest.raises(TypeError, match="as_retriever"):
        new_chat("an index")
    with pytest.raises(ValueError, match="retriever's name"):
        new_chat({"my docs": new_chat.retriever_of(list)})
