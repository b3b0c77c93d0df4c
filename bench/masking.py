"""What masking adds to one model call, late in a long conversation. The model does nothing."""

import copy
import gc
import pickle
import random
import statistics
import time

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.llms.openai import OpenAI

import sid
from bench.tables import print_table
from sid_langchain import with_masking
from sid_llamaindex import SidLLM

TURNS, TIMED_TURNS = 400, 40


class SilentChatOpenAI(ChatOpenAI):
    def invoke(self, *args, **kwargs):
        return None


class SilentOpenAI(OpenAI):
    def chat(self, *args, **kwargs):
        return None


def results(seed):
    """Five views of 600 characters a turn. Each is, with even odds, one that came before."""
    rng, views = random.Random(seed), []
    for _ in range(TURNS + TIMED_TURNS):
        for _ in range(5):
            new = f'<doc id="{len(views):06}" doc_length=600>\n{rng.randbytes(300).hex()}\n</doc>'
            views.append(rng.choice(views) if views and rng.random() < 0.5 else new)
        yield "\n".join(views[-5:])


def sdk_turn(call_id, result):
    return ["A question", "", result, "An answer"]


def langchain_turn(call_id, result):
    call = {"name": "search", "args": {"query": "a question"}, "id": call_id}
    return [
        HumanMessage("A question"),
        AIMessage("", tool_calls=[call], response_metadata={"sid": {}}),
        ToolMessage(result, tool_call_id=call_id, name="search", artifact={"sid": {}}),
        AIMessage("An answer", response_metadata={"sid": {}}),
    ]


def llamaindex_turn(call_id, result):
    call = ToolCallBlock(tool_call_id=call_id, tool_name="search", tool_kwargs={"query": "a"})
    return [
        ChatMessage("A question"),
        ChatMessage(role="assistant", blocks=[call]),
        ChatMessage(result, role="tool", additional_kwargs={"tool_call_id": call_id}),
        ChatMessage("An answer", role="assistant"),
    ]


def milliseconds(send, make_turn, reload):
    """The CPU time of the first call, and of those that each add a turn to it."""
    seed = f"{make_turn.__name__} {reload.__name__}"
    history = [part for n, text in enumerate(results(seed)) for part in make_turn(str(n), text)]
    times = []
    # A full collection of all that was just built would otherwise fall in the first call.
    gc.collect()
    for turns in range(TURNS, TURNS + TIMED_TURNS):
        prompt = reload(history[: 4 * turns])
        start = time.process_time()
        send(prompt)
        times.append(1000 * (time.process_time() - start))
    return times[0], times[1:]


def from_storage(messages):
    return pickle.loads(pickle.dumps(messages))


def main():
    uses = {
        "`mask_repeats`": (sid.mask_repeats, sdk_turn),
        "LangChain": (with_masking(SilentChatOpenAI(api_key="none")).invoke, langchain_turn),
        "LlamaIndex": (SidLLM(SilentOpenAI(api_key="none")).chat, llamaindex_turn),
    }
    rows = []
    for name, use in uses.items():
        (first, same), (_, equal) = (milliseconds(*use, how) for how in (copy.copy, from_storage))
        later = [f"{statistics.median(each):.1f} ms ({min(each):.1f})" for each in (same, equal)]
        rows.append([name, f"{first:.0f} ms", *later])
    title = f"After {TURNS} turns: the median, and in brackets the least"
    print_table(title, ["", "First call", "Same objects", "Equal objects"], rows)


if __name__ == "__main__":
    main()
