"""The adapters use only what is public, of the core and of their frameworks."""

import ast
import importlib

import pytest
from support.machine import ROOT

FILES = sorted(ROOT.glob("sid_*/*.py"))
each_file = pytest.mark.parametrize(
    "path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}"
)


def nodes_of(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, kind)]


@each_file
def test_only_public_names_are_imported(path):
    for node in nodes_of(path, ast.ImportFrom):
        package = node.module.partition(".")[0]
        if package != path.parent.name and path.name != "_compat.py":
            assert "._" not in node.module
        if package == "sid":
            public = {*importlib.import_module(node.module).__all__, "stores"}
            assert {name.name for name in node.names} <= public


@each_file
def test_private_attributes_are_the_adapters_own(path):
    own = set()
    for each in path.parent.glob("*.py"):
        own |= {node.name for node in nodes_of(each, (ast.FunctionDef, ast.AsyncFunctionDef))}
        names, attributes = nodes_of(each, ast.Name), nodes_of(each, ast.Attribute)
        own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    used = {node.attr for node in nodes_of(path, ast.Attribute) if node.attr.startswith("_")}
    foreign = {name for name in used - own - {"_replace"} if not name.endswith("__")}
    assert path.name == "_compat.py" or foreign == set()


def test_one_package_knows_the_syntax_of_views():
    sources = [path for path in ROOT.glob("sid*/**/*.py") if path.parent.name != "_format"]
    strings = (
        (path.name, node.value)
        for path in sources
        for node in nodes_of(path, ast.Constant)
        if isinstance(node.value, str)
    )
    assert [pair for pair in strings if "<doc " in pair[1] or "[seen:" in pair[1]] == []
