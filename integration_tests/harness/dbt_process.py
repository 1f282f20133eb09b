"""Runs dbt or dbt-odcs in a process of its own, forked from a warm one (see fork_server.py)."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dbt-odcs-tests"

_idle = {}  # servers by Python and program; a server runs one command at a time


class _Server:
    def __init__(self, python, program):
        answers, to_us = os.pipe()
        command = [python, Path(__file__).with_name("fork_server.py"), program, CACHE, REPOSITORY]
        env = {**os.environ, **NO_TELEMETRY, "ANSWERS": str(to_us)}
        self.process = subprocess.Popen(
            command, cwd="/", env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, pass_fds=[to_us], text=True
        )
        os.close(to_us)
        self.answers = os.fdopen(answers)

    def run(self, **request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.answers.readline()
        assert answer, "The fork server stopped; see its error in the captured stderr"
        return int(answer)


@atexit.register
def _stop_servers():
    for server in (server for servers in _idle.values() for server in servers):
        server.process.communicate()


def run_forked(program, arguments, cwd, env, python=sys.executable, profile=None):
    """What `subprocess.run` would give, with the output captured as text. `profile` names the adapter to warm."""
    idle = _idle.setdefault((str(python), program), [])
    server, arguments = idle.pop() if idle else _Server(python, program), [*map(str, arguments)]
    with (
        tempfile.NamedTemporaryFile("r", encoding="utf-8") as out,
        tempfile.NamedTemporaryFile("r", encoding="utf-8") as err,
    ):
        outputs = {"stdout": out.name, "stderr": err.name}
        code = server.run(arguments=arguments, cwd=str(cwd), env=dict(env), profile=profile, **outputs)
        idle.append(server)
        return subprocess.CompletedProcess([program, *arguments], code, out.read(), err.read())
