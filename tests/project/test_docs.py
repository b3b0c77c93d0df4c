"""The manual's code runs, its links lead somewhere, and it names all that is public."""

import ast
import inspect
import re
import subprocess
import sys

import httpx2
import openai
import pytest
from llama_index.core import MockEmbedding, VectorStoreIndex
from support import langchain_chat, llamaindex_chat
from support.corpus import TEXTS
from support.machine import ROOT
from support.providers import Provider

import sid
import sid_langchain
import sid_llamaindex
from examples.scripted import Call, Script, references, search
from examples.scripted.for_langchain import ScriptedChatModel
from examples.scripted.for_llamaindex import ScriptedLLM
from sid import adapters, stores

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_in(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def search_then_cite(prompt):
    found = references("".join(prompt))
    if found or len(prompt) > 6:
        return f"See [{found[0]}]."
    # An agent that has no `search` says so.
    return Call("web_search", {"query": "refunds"}) if "not " in prompt[-1] else search("refunds")


def web_search(query: str) -> dict:
    """Search the web."""
    pages = [{"url": f"https://example.com/{name}", "text": text} for name, text in TEXTS.items()]
    return {"results": pages}


def what_the_reader_brings():
    script = Script(then=search_then_cite)
    return {
        "retriever": langchain_chat.retriever(),
        "model": ScriptedChatModel(script),
        "index": VectorStoreIndex(llamaindex_chat.nodes(), embed_model=MockEmbedding(8)),
        "llm": ScriptedLLM(script),
        "client": openai.OpenAI(api_key="none", http_client=Provider(script, httpx2).client()),
        "find": lambda query: [TEXTS["refunds"]],
        "web_search": web_search,
    }


@pytest.mark.parametrize("page", list(filter(code_in, PAGES)), ids=lambda page: page.name)
async def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = what_the_reader_brings()
    for block in code_in(page):
        if "deepagents" in block and sys.version_info < (3, 11):
            continue
        result = eval(compile(block, page.name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            await result


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    names = [
        *sid.__all__,
        *sid_langchain.__all__,
        *sid_llamaindex.__all__,
        *vars(sid.DocumentCache),
        *vars(sid.Conversation),
    ]
    assert [name for name in names if name[0] != "_" and f"`{name}" not in page] == []


def test_the_page_for_adapters_has_every_name_that_is_public_for_them():
    page = (ROOT / "docs/adapters.md").read_text("utf-8")
    assert [name for name in adapters.__all__ + stores.__all__ if f"`{name}" not in page] == []


def test_the_notices_name_every_crate_in_the_wheel():
    command = "cargo tree --locked -p sid-python -e normal,no-proc-macro --prefix none"
    tree = subprocess.check_output(command.split(), cwd=ROOT, text=True)
    crates = {line.split()[0] for line in tree.splitlines()} - {"sid-python", "sid-engine"}
    notices = (ROOT / "THIRD_PARTY_NOTICES.md").read_text("utf-8")
    assert "alyze" in crates
    assert {crate for crate in crates if f"`{crate}`" not in notices} == set()


def test_the_stub_matches_the_engine():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "sid._engine"], cwd=ROOT, check=True)
