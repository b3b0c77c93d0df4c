import re
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from support.corpus import TEXTS
from support.machine import ROOT

from examples import demo

NOTEBOOKS = sorted((ROOT / "examples").glob("*.ipynb"))


@pytest.fixture
def run_demo(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["demo", *map(str, arguments)])
        demo.main()
        return capsys.readouterr().out

    return run


def test_the_demo_saves_tokens_and_masks_for_each_fork(run_demo):
    output = run_demo()
    searches = output.split("\n=== ")
    assert ["[seen:" in search for search in searches] == [False, True, True, False] * 2
    assert [int(saved) > 50 for saved in re.findall(r"(\d+)% saved", output)] == [True, True]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1252", "\n")])
def test_the_demo_reads_a_folder_however_it_was_saved(run_demo, tmp_path, encoding, newline):
    path = tmp_path / "Refunds.TXT"
    path.write_text(TEXTS["refunds"], "utf-8")
    clean = run_demo(tmp_path, "ref17")
    path.write_text(TEXTS["refunds"], encoding, newline=newline)
    options = ["--encoding", encoding] if encoding == "cp1252" else []
    assert run_demo(tmp_path, "ref17", *options) == clean
    assert "plan ref17." in clean


@pytest.mark.parametrize(("content", "phrase"), [(b"caf\xe9", "--encoding"), (b" ", "no text")])
def test_the_demo_names_what_is_wrong_with_a_folder(run_demo, tmp_path, capsys, content, phrase):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(SystemExit):
        run_demo(tmp_path, "query")
    assert phrase in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_with_clean_output(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in cells)
    outputs = [output for cell in cells for output in cell.outputs]
    assert outputs
    assert not [output for output in outputs if output.get("name") == "stderr"]


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path):
    notebook = NotebookClient(nbformat.read(path, 4), timeout=900).execute(cwd=path.parent)
    assert notebook.cells[-1].outputs
