"""What a test needs of the machine that it runs on."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_IMPORT_PATH = {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'tests'}"}


def need(thing, description):
    """Skip without it, except in CI, where a skip would hide a broken set-up."""
    if not thing:
        (pytest.fail if os.environ.get("SID_NO_SKIPS") else pytest.skip)(f"needs {description}")
    return thing


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def server_folder(prefix):
    """A new folder and its owner, for a server that refuses to run as root."""
    folder = tempfile.mkdtemp(prefix=prefix)
    user = "postgres" if os.geteuid() == 0 else None
    if user:
        shutil.chown(folder, user)
    return folder, user


def eventually(condition, seconds=20):
    """Wait for something that another thread or process is about to do."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.02)


def run_script(code, *arguments, **environment):
    """Run Python code to its end, which it must reach without an error or a warning."""
    command = [sys.executable, "-W", "error", "-c", code, *arguments]
    environment = os.environ | _IMPORT_PATH | environment
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


class Process:
    """Another Python process, which calls one function as often as it is asked to."""

    def __init__(self, module, function, **environment):
        loop = (
            f"import json, sys; from {module} import {function} as f\n"
            "for line in sys.stdin: print(json.dumps(f(*json.loads(line))), flush=True)"
        )
        self.popen = subprocess.Popen(
            [sys.executable, "-c", loop],
            env=os.environ | _IMPORT_PATH | environment,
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
