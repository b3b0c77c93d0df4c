"""Runs `bench/worker.py` on one interpreter, under our `sid` and under `sid-sdk`."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_WORKER = Path(__file__).with_name("worker.py")
_CHECKOUT = _WORKER.parents[1]
_ENVIRONMENT = _CHECKOUT / ".venv-sid-sdk"
_PYTHON = _ENVIRONMENT / "bin" / "python"


class Worker:
    def __init__(self, search_first: Path | str) -> None:
        self._process = subprocess.Popen(
            [_PYTHON, _WORKER],
            env=os.environ | {"PYTHONPATH": str(search_first)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, job: str, **arguments: Any) -> Any:
        print(json.dumps([job, arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def ours_and_theirs() -> tuple[Worker, Worker]:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    if not _PYTHON.exists():
        subprocess.run([*uv, "venv", "--python", ">=3.12", _ENVIRONMENT], check=True)
    subprocess.run([*uv, "pip", "install", "--python", _PYTHON, "sid-sdk==0.2.1"], check=True)
    ours, theirs = Worker(_CHECKOUT), Worker("")
    if (ours.ask("is_ours"), theirs.ask("is_ours")) != (True, False):
        raise RuntimeError("the two workers did not import the two packages")
    return ours, theirs
