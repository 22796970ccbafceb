"""A real installation in a folder of its own, driven through the `blindgrade` command."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import psycopg

COMMAND = Path(sys.executable).with_name("blindgrade")
PATIENCE_SECONDS = 240
COMMANDS_IN_TURN = """
import json, sys
from config.cli import main
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    main()
"""


def eventually(condition, *, describe=lambda: "", every=0.05):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting\n{describe()}"
        time.sleep(every)
    return found


def children_of(process_id):
    children = []
    for thread in Path(f"/proc/{process_id}/task").glob("*/children"):
        with suppress(OSError):  # it has ended meanwhile
            children += map(int, thread.read_text().split())
    return children


def _freeze(process_id):
    """Stops a process and all that it started, and returns their ids."""
    try:
        os.kill(process_id, signal.SIGSTOP)
    except ProcessLookupError:
        return []
    return [*(one for child in children_of(process_id) for one in _freeze(child)), process_id]


def kill(*process_ids):
    """kill -9, for each process and all that it started."""
    for one in [one for process_id in process_ids for one in _freeze(process_id)]:
        with suppress(ProcessLookupError):
            os.kill(one, signal.SIGKILL)


class Running:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def output(self):
        return self.log.read_text()

    def wait_for(self, pattern):
        def printed():
            assert self.process.poll() is None, self.output()
            return re.search(pattern, self.output())

        return eventually(printed, describe=self.output)

    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole foreground group."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(PATIENCE_SECONDS)


class Installation:
    command = COMMAND

    def __init__(self, folder, **variables):
        self.folder, self.home = folder, Path(variables.get("BLINDGRADE_HOME", folder / "home"))
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.environment = inherited | {"BLINDGRADE_HOME": str(self.home), **variables}

    def like(self, other):
        """Start from a copy of another's data."""
        shutil.copytree(other.home, self.home)
        return self

    def migrated(self):
        """Skip the seconds that a first start takes, where that is not what is tested."""
        return self.like(_after_a_first_start())

    def attempt(self, *words, program=None):
        return subprocess.run(
            [program or self.command, *map(str, words)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE_SECONDS,
        )

    def run(self, *words, program=None):
        done = self.attempt(*words, program=program)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        return done

    def run_in_turn(self, *commands):
        """Several commands for the price of one start."""
        listed = json.dumps([[*map(str, words)] for words in commands])
        return self.run("-P", "-c", COMMANDS_IN_TURN, listed, program=sys.executable)

    @contextmanager
    def start(self, *words):
        log = self.folder / f"{words[0]}-{time.monotonic_ns()}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [self.command, *map(str, words)],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield Running(process, log)
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait(PATIENCE_SECONDS)

    @contextmanager
    def serving(self, *options):
        with self.start("serve", "--port", 0, *options) as server:
            server.url = server.wait_for(r"running at (http\S+)\.")[1]
            yield server

    def query(self, sql):
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                cursor = database.execute(sql)
                return cursor.fetchall() if cursor.description else []
        database = sqlite3.connect(self.home / "blindgrade.sqlite3", timeout=20)
        with closing(database), database:
            return database.execute(sql).fetchall()


def migrated_home():
    return _after_a_first_start().home


@cache
def _after_a_first_start():
    installation = Installation(Path(mkdtemp(dir=os.environ["BLINDGRADE_HOME"])))
    installation.run("study", "list")
    return installation
