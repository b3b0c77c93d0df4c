"""Whatever is deleted, rebuilt or moved, an id names one document, in one conversation."""

import random
import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from support.langchain_chat import LangGraphChat
from support.llamaindex_chat import LlamaIndexChat

import sid
from examples.scripted import read, search
from sid_langchain._calls import BY_KEY
from sid_llamaindex import SidMemory


@pytest.fixture(autouse=True)
def _few_ids(monkeypatch):
    """With a hundred ids to choose from, clashes happen all the time."""
    derived = sid.IdStream.derived

    def crowded(stream, key):
        return (f"1000{id_[-2:]}" for id_ in derived(stream, key))

    monkeypatch.setattr(sid.IdStream, "derived", crowded)


def find(query):
    return [(f"Note{number} is about {query}.", {"source": query}) for number in range(2)]


class Deployment:
    """Each request gets a new agent, on one of two workers."""

    def __init__(self, kind, folder):
        self.kind, self.folder, self.saver = kind, folder, InMemorySaver()
        self.options = {
            "graph's store": {"graph_store": InMemoryStore()},
            "SqlStore": {"store": sid.SqlStore(f"sqlite:///{folder}/sid.db")},
        }.get(kind, {})
        self.caches, self.worker, self.memories = [{}, {}], 0, {}

    def move_to(self, worker):
        self.caches[self.worker], self.worker = dict(BY_KEY), worker
        BY_KEY.clear()
        BY_KEY.update(self.caches[worker])

    def chat(self, name):
        if not self.kind.startswith("SidMemory"):
            source = LangGraphChat.retriever_of(find)
            return LangGraphChat(source, saver=self.saver, name=name, **self.options)
        uri = f"sqlite+aiosqlite:///{self.folder}/chat.db" if "SQL" in self.kind else None
        place = (name, uri and self.worker)
        if place not in self.memories:
            self.memories[place] = SidMemory.from_defaults(name, async_database_uri=uri)
        return LlamaIndexChat(LlamaIndexChat.retriever_of(find), memory=self.memories[place])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "kind", ["checkpointer", "graph's store", "SqlStore", "SidMemory", "SidMemory on SQL"]
)
async def test_any_mix_of_searches_trims_deletions_rebuilds_and_workers(kind, seed, tmp_path):
    rng, deployment = random.Random(seed), Deployment(kind, tmp_path)
    named, ever, outcomes = {"a": {}, "b": {}}, {"100000"}, set()
    for _ in range(45):
        deployment.move_to(rng.randrange(2))
        name = rng.choice("ab")
        chat, own = deployment.chat(name), named[name]
        (action,) = rng.choices(["search", "look up", "trim", "end"], [6, 5, 2, 1])
        if action == "search":
            (found,) = await chat.ask(search(f"topic{rng.randrange(12)}"))
            for id_, text in re.findall(r'<doc id="(\d{6}).*\n(.*)', found):
                assert own.setdefault(id_, text) == text
                ever.add(id_)
            assert len(set(own.values())) == len(own)
        elif action == "look up":
            id_ = rng.choice(sorted(ever))
            (citation,) = await chat.citations(f"[{id_}]")
            assert (citation.valid, citation.text) == (id_ in own, own.get(id_))
            (text,) = await chat.ask(read(id_))
            assert own.get(id_, "There is no document") in text
            outcomes.add(id_ in own)
        elif action == "trim":
            await chat.ask(search("topic0"))
            (*_, found, _) = history = (await chat.history())[-4:]
            own.update(re.findall(r'<doc id="(\d{6}).*\n(.*)', found.content))
            await chat.set_history(history)
        else:
            await chat.end()
            own.clear()
    assert outcomes == {True, False}
