"""What a test needs of the machine that it runs on."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def need(thing, description):
    """Skip without it, except in CI, where a skip would hide a broken set-up."""
    if not thing:
        (pytest.fail if os.environ.get("SID_NO_SKIPS") else pytest.skip)(f"needs {description}")
    return thing


class Process:
    """Another Python process, which calls one function as often as it is asked to."""

    def __init__(self, module, function):
        loop = (
            f"import json, sys; from {module} import {function} as f\n"
            "for line in sys.stdin: print(json.dumps(f(*json.loads(line))), flush=True)"
        )
        self.popen = subprocess.Popen(
            [sys.executable, "-c", loop],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [ROOT, ROOT / "tests"]))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def send(self, *arguments):
        print(json.dumps(arguments), file=self.popen.stdin, flush=True)

    def __call__(self, *arguments):
        self.send(*arguments)
        return json.loads(self.popen.stdout.readline())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.popen.kill()
        self.popen.__exit__(*error)
