"""The situations, common to both frameworks, that would make a ledger's markers false."""

import asyncio
import itertools
import random

import pytest
from support.checker import markers_in
from support.corpus import TEXTS, TOPICS, metadata

from examples.scripted import read, references, search

SEARCH = search("refunds ref3")


async def test_two_users_share_an_agent(chat):
    other = chat.another_user()
    (found,) = await chat.ask(SEARCH, "Done.")
    assert "no document" in (await other.ask(read(references(found)[0])))[0]
    assert [c.status for c in await other.citations(f"[{references(found)[0]}]")] == ["unknown"]
    assert "plan ref3." in (await other.ask(SEARCH))[0]
    assert not any(markers_in(chat.script))
    await chat.ask(SEARCH)
    assert markers_in(chat.script)[-1]


async def test_many_users_at_once(chat):
    def search_twice(prompt):
        return SEARCH if "".join(prompt).count("</doc>") <= elements else "Done."

    elements = len(references((await chat.ask(SEARCH))[0]))
    chat.script.then = search_twice
    await asyncio.gather(*(chat.another_user().ask() for _ in range(5)))
    assert sum(map(bool, markers_in(chat.script))) == 5


async def test_a_failed_run_is_retried(chat):
    with pytest.raises(Exception, match="overloaded"):
        await chat.ask(SEARCH, RuntimeError("overloaded"))
    await chat.ask(SEARCH, SEARCH)
    assert markers_in(chat.script)[-1]


async def test_a_failed_search_is_retried(new_chat):
    calls = itertools.count()

    def flaky(query):
        if next(calls) == 1:
            raise ConnectionError("the index is down")
        return [(TEXTS["refunds"], metadata("refunds"))]

    chat = new_chat(new_chat.retriever_of(flaky))
    # LangGraph raises the error, and LlamaIndex shows it to the model.
    await asyncio.gather(chat.ask([SEARCH, SEARCH]), return_exceptions=True)
    await asyncio.gather(chat.ask(SEARCH), return_exceptions=True)
    await chat.ask(SEARCH, SEARCH)
    assert next(calls) > 3
    assert markers_in(chat.script)[-1]


async def test_a_fork_masks_what_it_inherited_and_no_more(chat):
    await chat.ask(SEARCH)
    fork = await chat.fork()
    await fork.ask(SEARCH, search("privacy"))
    inherited = markers_in(chat.script)[-1]
    await chat.ask(search("privacy"))
    assert inherited
    assert markers_in(chat.script)[-1] == 0


@pytest.mark.parametrize("seed", range(4))
async def test_any_mix_of_searches_reads_trims_removals_forks_and_rewinds(chat, seed):
    rng = random.Random(seed)
    chats, snapshots, known, last_prompts = [chat], [], ["000000"], {}

    def a_call():
        topic, start = rng.choice(TOPICS[:2]), rng.randrange(3500)
        if rng.random() < 0.7:
            return search(f"{topic} {topic[:3]}{rng.randrange(24)}")
        return read(f"{rng.choice(known)}#{start}:{start + rng.randint(1, 900)}")

    for _ in range(30):
        own = rng.choice(chats)
        history = await own.history()
        (action,) = rng.choices(["ask", "trim", "remove", "fork", "rewind"], [7, 1, 1, 1, 1])
        if action == "ask":
            snapshots.append((own, history))
            for result in await own.ask(*(a_call() for _ in range(rng.randint(1, 3)))):
                known += [reference[:6] for reference in references(result)[:1]]
            earlier, last_prompts[own] = views_in(last_prompts.get(own)), chat.script.prompts[-1]
            assert views_in(last_prompts[own])[: len(earlier)] == earlier
        elif action == "fork":
            chats.append(await own.fork())
        elif history:
            cut = rng.randrange(len(history))
            if action == "rewind":
                own, history = rng.choice(snapshots)
            else:
                history = (history[:cut] if action == "remove" else []) + history[cut + 1 :]
            await own.set_history(history)
            last_prompts.pop(own, None)
    assert sum(markers_in(chat.script)) > 10


def views_in(prompt):
    """ReAct joins a finished turn's messages into one, so compare elements, not messages."""
    return [part.partition("</doc>")[0] for part in "".join(prompt or ()).split("<doc id=")[1:]]
