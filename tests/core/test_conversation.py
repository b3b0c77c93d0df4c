"""A conversation with no framework."""

import json
import pickle

import jsonschema
import pytest
from support.checker import count_true_markers
from support.corpus import TEXTS, metadata
from support.machine import ROOT

import sid
from examples.scripted import references

HITS = [sid.Hit(text, metadata(topic)) for topic, text in TEXTS.items()]


def find(query):
    return [hit for hit in HITS if hit.metadata["source"][:4] in query]


def test_views_reads_and_citations():
    conversation = sid.Conversation(selector=sid.Passages(40))
    view = conversation.show("refunds ref17", [HITS[0], "A plain string."])
    id_ = references(view)[0][:6]
    assert 'title="Refunds"' in view
    assert "\nA plain string.\n" in view
    assert [c.status for c in conversation.citations(f"[{id_}] [{id_}#900:1000]")] == [
        "shown",
        "unshown",
    ]
    page = conversation.read(f"{id_}#0:2000")
    (citation,) = conversation.citations(f"[{id_}#900:1000]", history=[view])
    assert (citation.valid, citation.in_context, citation.document) == (True, False, HITS[0])
    assert count_true_markers(sid.mask_repeats([page, page])) == 1
    with pytest.raises(sid.ToolCallError, match="no document"):
        sid.Conversation().read(id_)


def test_a_query_can_be_kept_to_a_range():
    conversation, text = sid.Conversation(), "\n\n".join(TEXTS.values())
    id_ = references(conversation.show("clause", [text]))[0][:6]
    start = text.index("Section 0 covers privacy")
    found = conversation.read(f"{id_}#{start}:{len(text)}", query="ref17 pri17")
    assert "plan pri17." in found
    assert "plan ref17." not in found
    assert all(citation.valid for citation in conversation.citations(str(references(found))))
    assert "Outline" in conversation.read(id_, query="zebra")


def test_it_gives_its_tools_as_json_schema_and_runs_their_calls():
    conversation = sid.Conversation(find, search_arguments=["limit"], report_helpful_ids=True)
    tools = {tool["name"]: tool for tool in json.loads(json.dumps(conversation.tools()))}
    arguments = {"query": "refunds or privacy", "limit": 1}
    jsonschema.validate(arguments, tools["search"]["parameters"])
    found = conversation.call("search", json.dumps(arguments))
    (id_,) = {reference[:6] for reference in references(found)}
    assert conversation.call("read", {"id": id_}).count("Section") == 24
    assert conversation.call("report_helpful_ids", {"ids": [id_, "000000"]}).endswith(f": {id_}")
    assert [turn.tool for turn in conversation.report().turns] == ["search", "read"]


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("fetch", {}, "search, read"),
        ("search", "{", "JSON object"),
        ("search", "[" * 100_000, "JSON object"),
        ("search", {"query": 5}, "few words"),
        ("read", {}, "Give an id"),
        ("read", {"id": "004218", "query": []}, "few words"),
    ],
    ids=range(6),
)
def test_a_models_mistake_comes_back_as_advice(name, arguments, advice):
    assert advice in sid.Conversation(find).call(name, arguments)


def test_any_tools_reply_can_be_shown():
    reply = {"results": [{"title": topic, "text": text} for topic, text in TEXTS.items()]}
    assert 'title="privacy"' in sid.Conversation().show_reply("pri3", reply)
    assert sid.Conversation().show_reply("q", {"ok": True}) == '{"ok": true}'


def test_forks_share_ids_and_have_contexts_of_their_own():
    parent = sid.Conversation()
    first = references(parent.show("refunds", HITS[:1]))[0]
    (heir,), (newcomer,) = parent.fork(1), parent.fork(1, inherit_seen=False)
    second = references(newcomer.show("shipping", HITS[1:2]))[0]
    found = [own.citations(f"[{first}] [{second}]") for own in (parent, heir, newcomer)]
    assert all(citation.valid for own in found for citation in own)
    assert [[c.in_context for c in own] for own in found] == [[True, False]] * 2 + [[False, True]]


def test_a_pickle_in_memory_has_the_documents():
    conversation = sid.Conversation()
    reference = references(conversation.show("refunds", HITS[:1]))[0]
    assert pickle.loads(pickle.dumps(conversation)).citations(reference)[0].valid


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"name": "a"}, "both or neither"),
        ({"retriever": "an index"}, "must be a function"),
        ({"tool_names": {"serch": "find"}}, "no tool is named 'serch'"),
        ({"retriever": find, "tool_names": {"search": "read"}}, "two tools are named 'read'"),
        ({"search_arguments": ["k"]}, "'limit' and 'snippet_size'"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"identity_fields": "url"}, "list of strings"),
    ],
)
def test_bad_options(options, phrase):
    with pytest.raises((TypeError, ValueError), match=phrase):
        sid.Conversation(**options)


def test_bad_hits():
    for hits in ("one text", [5], [{"text": "A mapping."}]):
        with pytest.raises(TypeError, match="string"):
            sid.Conversation().show("q", hits)


def test_every_exception_has_one_base_and_there_is_a_version():
    errors = [
        own for own in vars(sid).values() if isinstance(own, type) and issubclass(own, Exception)
    ]
    assert len(errors) == 5
    assert all(issubclass(error, sid.SidError) for error in errors)
    assert f'version = "{sid.__version__}"' in (ROOT / "Cargo.toml").read_text()
