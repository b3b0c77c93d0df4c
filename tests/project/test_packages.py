"""Each way to install works outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.machine import ROOT, need

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd):
    # Builds share one target folder, so that the dependencies compile once.
    env = os.environ | {"CARGO_TARGET_DIR": str(ROOT / "target/packages"), "UV_LINK_MODE": "copy"}
    return subprocess.run(command, cwd=cwd, env=env, check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture(scope="module")
def pythons():
    listed = run(*UV[:-1], "python", "list", "--only-installed", "--output-format=json", cwd="/")
    return {
        p["version_parts"]["minor"]: p["path"] for p in json.loads(listed) if p["version"] > "3"
    }


@pytest.fixture(params=["3.10", "newest"])
def python(request, pythons):
    return need(pythons.get(10 if request.param == "3.10" else max(pythons)), "Python 3.10")


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    clone = folder / "clone"
    for name in run("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).decode().split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *step, "--quiet" if step[0] != "add" else "--all", cwd=clone)
    run(*UV, "build", "--wheel", "--sdist", "--out-dir", folder, cwd=clone)
    return {
        "wheel": next(folder.glob("*-cp310-abi3-*.whl")).as_uri(),
        "sdist": next(folder.glob("*.tar.gz")).as_uri(),
        "git": f"git+{clone.as_uri()}",
        "folder": clone.as_uri(),
    }


def install(python, folder, *arguments):
    run(*UV, "venv", "--python", python, "env", cwd=folder)
    run(*UV, "pip", "install", "--python", "env", *arguments, cwd=folder)
    return folder / "env/bin/python"


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("extra", ["langchain", "llamaindex", "sql"])
def test_each_extra_alone(sources, source, extra, python, tmp_path):
    own = install(python, tmp_path, f"sid-retrievers[{extra}] @ {sources[source]}")
    run(own, "-I", ROOT / "tests/project/main_job.py", extra, cwd=tmp_path)
    shutil.rmtree(tmp_path / "env")


def test_pip_installs_the_checkout_with_both_frameworks(sources, tmp_path):
    own = install(sys.executable, tmp_path, "pip")
    requirement = f"sid-retrievers[langchain,llamaindex] @ {sources['folder']}"
    run(own, "-m", "pip", "install", "--quiet", "--no-compile", requirement, cwd=tmp_path)
    run(own, "-I", ROOT / "tests/project/main_job.py", "langchain", "llamaindex", cwd=tmp_path)


def test_the_lowest_versions_that_we_declare(sources, pythons, tmp_path):
    extras = (ROOT / "pyproject.toml").read_text().partition("[project.optional-dependencies]")[2]
    floors = re.findall(r'"([^">]+)>=([\d.]+)', extras.partition("\n\n")[0])
    assert len(floors) >= 6
    own = install(
        need(pythons.get(10), "Python 3.10"),
        tmp_path,
        *(f"{name}=={version}" for name, version in floors),
        *(sources["wheel"], "--group", f"{ROOT}/pyproject.toml:test"),
    )
    suites = ["agents", "stores", "with_langchain", "with_llamaindex"]
    pytest_run = [own, "-m", "pytest", "-q", "-n2", "-p", "no:cacheprovider"]
    subprocess.run([*pytest_run, *(f"tests/{suite}" for suite in suites)], cwd=ROOT, check=True)
