"""Runs the main job with whatever is installed: the core, and each extra that is named."""

import asyncio
import importlib
import sys
import tempfile
from importlib import resources
from pathlib import Path

import sid

TEXT = "Orders ship on Monday. Refunds take ten days."
FRAMEWORKS = ("langchain", "langgraph", "llama_index", "sqlalchemy", "pydantic", "numpy")


def core():
    cache = sid.DocumentCache()
    cache.add_document("d", {"content": TEXT})
    view = cache.apply_snippet("d", "content", "refunds").render_xml()
    assert "[seen" in sid.mask_repeats([view, view])[1]
    assert "Refunds" in sid.report([view], cache=cache).to_html()
    assert not [name for name in sys.modules if name.startswith(FRAMEWORKS)]
    home = Path(resources.files("sid")).parent
    for name in (
        "sid/py.typed",
        "sid/_engine.pyi",
        "sid_langchain/py.typed",
        "sid_llamaindex/py.typed",
    ):
        assert (home / name).exists(), name


def langchain():
    from langchain.agents import create_agent
    from langchain_core.documents import Document
    from langchain_core.runnables import RunnableLambda

    from examples.scripted import Script, search
    from examples.scripted.for_langchain import ScriptedChatModel
    from sid_langchain import SidMiddleware

    script = Script(search("refunds"), search("refunds"))
    middleware = SidMiddleware(RunnableLambda(lambda _: [Document(TEXT)]))
    agent = create_agent(ScriptedChatModel(script), middleware=[middleware])
    asyncio.run(agent.ainvoke({"messages": ["Refunds?"]}))
    assert "[seen" in script.prompts[-1][-1]


async def llamaindex():
    from llama_index.core import SummaryIndex
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.core.schema import TextNode

    from examples.scripted import Script, search
    from examples.scripted.for_llamaindex import ScriptedLLM
    from sid_llamaindex import SidLLM, SidMemory, SidToolSpec

    script = Script(search("refunds"), search("refunds"))
    tools = SidToolSpec(SummaryIndex([TextNode(text=TEXT)]).as_retriever()).to_tool_list()
    agent = FunctionAgent(llm=SidLLM(ScriptedLLM(script)), tools=tools)
    await agent.run("Refunds?", memory=SidMemory.from_defaults())
    assert "[seen" in script.prompts[-1][-1]


def sql():
    with tempfile.TemporaryDirectory() as folder:
        a, b = (sid.SqlStore(f"sqlite:///{folder}/sid.db") for _ in range(2))
        id_ = sid.DocumentCache(store=a, family="f").add_document("d", {"content": TEXT})
        assert sid.DocumentCache(store=b, family="f").to_data_id(id_) == "d"


def missing_adapters_name_their_extra(extras):
    for extra in {"langchain", "llamaindex"} - set(extras):
        try:
            importlib.import_module(f"sid_{extra}")
        except ImportError as error:
            message = str(error)
        else:
            message = "it imported"
        assert f'".[{extra}]"' in message, message


if __name__ == "__main__":
    checkout = Path(__file__).resolve().parents[2]
    assert Path(sid.__file__).parents[1] != checkout
    # Last, so that it supplies the scripted models and nothing that was installed.
    sys.path.append(str(checkout))
    core()
    for extra in sys.argv[1:]:
        if asyncio.iscoroutine(result := globals()[extra]()):
            asyncio.run(result)
    missing_adapters_name_their_extra(sys.argv[1:])
