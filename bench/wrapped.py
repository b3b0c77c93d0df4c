"""Evidence kept and tokens saved when a wrapped web search returns whole pages."""

import json
from collections.abc import Iterator
from pathlib import Path

from langchain.agents import create_agent

from bench import corpus
from bench.corpus import Search
from bench.measure import Outcome, Score, count_tokens, displayed, share_kept
from bench.tables import print_table
from examples.scripted import Call, Script
from examples.scripted.for_langchain import ScriptedChatModel
from sid_langchain import SidMiddleware

SEEDS = (0, 1, 2)


class WebAgent:
    """An agent whose one tool gives a set reply."""

    def __init__(self) -> None:
        def web_search(query: str) -> str:
            """Search the web."""
            return self._reply

        self._script, middleware = Script(), SidMiddleware(wrap=["web_search"])
        model = ScriptedChatModel(self._script)
        self._agent = create_agent(model, [web_search], middleware=[middleware])

    def result(self, query: str, reply: str) -> str:
        self._reply = reply
        self._script.steps.append(Call("web_search", {"query": query}))
        self._agent.invoke({"messages": ["Go."]})
        return self._script.prompts.pop()[-1]


def reply_to(search: Search, titles: dict[str, str]) -> str:
    results = [
        {"title": titles[hit.source], "url": f"https://example.com/{hit.source}", "text": hit.text}
        for hit in search.hits
    ]
    return json.dumps({"query": search.query, "results": results}, ensure_ascii=False)


def score_among_pages(folder: Path, seed: int) -> Score:
    lines = (folder / "documents.jsonl").read_text("utf-8").rstrip("\n").split("\n")
    titles = {row["id"]: row.get("title", "") for row in map(json.loads, lines)}
    agent, outcomes = WebAgent(), []
    for search in corpus.among_pages(folder, seed):
        text = agent.result(search.query, reply := reply_to(search, titles))
        kept = share_kept(search, displayed(search.hits, [text]))
        outcomes.append(Outcome(kept, count_tokens(text), count_tokens(reply)))
    return Score.of(outcomes)


def recorded_rows(data: Path) -> Iterator[list[str]]:
    agent, totals = WebAgent(), {}
    with (data / "web-tools/responses.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            reply = json.dumps(row["response"], ensure_ascii=False)
            text = agent.result(row["query"] or "", reply)
            totals.setdefault(row["tool"], []).append((count_tokens(reply), count_tokens(text)))
    for tool, pairs in totals.items():
        plain, sent = (sum(counts) // len(pairs) for counts in zip(*pairs, strict=True))
        yield [f"`{tool}`", str(len(pairs)), f"{plain:,}", f"{sent:,}"]


if __name__ == "__main__":
    data = corpus.arguments(__doc__).parse_args().data
    headings = ["Tool", "Replies", "Mean tokens", "With `wrap=`"]
    print_table("Recorded replies", headings, recorded_rows(data))
    print_table(
        "A `wice` claim's page among four others",
        ["Draw", "Evidence kept, and times fewer tokens than the reply"],
        ([seed, score_among_pages(data / "wice", seed)] for seed in SEEDS),
    )
