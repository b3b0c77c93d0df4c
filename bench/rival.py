"""Runs `bench/worker.py` under our `sid`, and under `sid-sdk` in an environment of its own."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

_WORKER = Path(__file__).with_name("worker.py")
_ENVIRONMENT = _WORKER.parents[1] / ".venv-sid-sdk"


class Worker:
    def __init__(self, python: str | Path) -> None:
        # Isolated, so that the checkout's `sid` cannot shadow the installed one.
        self._process = subprocess.Popen(
            [python, "-I", _WORKER], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, job: str, **arguments: Any) -> Any:
        print(json.dumps([job, arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


def ours() -> Worker:
    return Worker(sys.executable)


def theirs() -> Worker:
    uv, python = [sys.executable, "-m", "uv", "--quiet"], _ENVIRONMENT / "bin" / "python"
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", ">=3.12", _ENVIRONMENT], check=True)
    subprocess.run([*uv, "pip", "install", "--python", python, "sid-sdk==0.2.1"], check=True)
    return Worker(python)
