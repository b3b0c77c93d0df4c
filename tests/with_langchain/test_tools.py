import json

import pytest
from langchain.tools import ToolRuntime, tool
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from support.checker import markers_in
from support.langchain_chat import agent_for, documents, question, results, retriever

from examples.scripted import Call, Script, read, references, search
from sid_langchain import SidMiddleware, SidRetriever

EXAMPLES = [{"query": "refunds"}, {"id": "004218#0:10"}, {"ids": ["004218"]}]


class EachTool:
    @pytest.fixture(autouse=True, params=range(3), ids=["search", "read", "report"])
    def _choose(self, request):
        self.number = request.param

    @property
    def tool_constructor(self):
        return SidMiddleware(retriever(), report_helpful_ids=True).tools[self.number]

    @property
    def tool_invoke_params_example(self):
        return EXAMPLES[self.number]


class TestTheStandardUnitSuite(EachTool, ToolsUnitTests):
    pass


class TestTheStandardIntegrationSuite(EachTool, ToolsIntegrationTests):
    pass


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_tool_of_ones_own_can_take_filters(is_async):
    middleware = SidMiddleware()

    def find(query: str, topic: str, runtime: ToolRuntime):
        return middleware.views(query, [d for d in documents() if d.id == topic], runtime)

    async def afind(query: str, topic: str, runtime: ToolRuntime):
        return await middleware.aviews(query, [d for d in documents() if d.id == topic], runtime)

    as_tool = tool("find", description="Searches.", response_format="content_and_artifact")

    call = Call("find", {"query": "clause 3", "topic": "privacy"})
    script = Script(call, call, lambda prompt: read(references(prompt[-1])[0][:6]))
    state = await agent_for(
        script, middleware, tools=[as_tool(afind if is_async else find)]
    ).ainvoke(question())
    assert "plan pri26." in results(state)[-1]
    assert markers_in(script)[2]


@pytest.mark.parametrize("is_async", [False, True])
async def test_config_and_callbacks_reach_the_retriever(is_async):
    def lookup(query, config):
        return [d for d in documents() if d.id == config["configurable"]["topic"]]

    collector = RunCollectorCallbackHandler()
    agent = agent_for(Script(search("q")), SidMiddleware(RunnableLambda(lookup)))
    config = {"configurable": {"topic": "privacy"}, "callbacks": [collector]}
    state = (
        await agent.ainvoke(question(), config) if is_async else agent.invoke(question(), config)
    )
    assert 'title="Privacy"' in results(state)[0]
    (tools,) = (run for run in collector.traced_runs[0].child_runs if run.name == "tools")
    assert [run.name for run in tools.child_runs[0].child_runs] == ["lookup"]


def test_what_is_stored_is_versioned_plain_json():
    artifact = agent_for(Script(search("refunds"))).invoke(question())["messages"][2].artifact
    assert artifact["sid"] == 2
    assert json.loads(json.dumps(artifact, allow_nan=False)) == artifact


def test_views_of_views_are_refused():
    with pytest.raises(TypeError, match=r"\.retriever"):
        SidMiddleware(SidRetriever(retriever=retriever()))
