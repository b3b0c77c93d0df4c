"""A real pgbouncer on loopback, which gives each transaction another server connection."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

from support.machine import eventually, free_port, need, server_folder

SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port} user=sid

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
server_idle_timeout = 2
"""


class Pgbouncer:
    def __init__(self, postgres):
        self._postgres = postgres

    def __enter__(self):
        found = shutil.which("pgbouncer", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
        program = need(found, "pgbouncer")
        self._folder, user = server_folder("sid-pgbouncer-")
        self._port = free_port()
        settings = Path(self._folder, "pgbouncer.ini")
        settings.write_text(SETTINGS.format(server_port=self._postgres.port, port=self._port))
        self._process = subprocess.Popen([program, "--quiet", settings], user=user)
        eventually(self._is_listening)
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def new_database(self):
        return self._postgres.new_database().replace(f":{self._postgres.port}/", f":{self._port}/")

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
