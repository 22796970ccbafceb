"""A prepared installation: its data folder, its database and its server."""

import json
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.speed import servers
from benchmarks.speed.client import Client
from blindgrade.errors import Refusal

COMMAND = Path(sys.executable).with_name("blindgrade")
_PREPARE = (
    "import django, sys; django.setup(); "
    "from benchmarks.speed.building import prepare; prepare(*sys.argv[1:])"
)


@dataclass(frozen=True)
class Bench:
    """Where a run keeps its data, and on which database."""

    folder: Path
    postgresql_port: int | None
    document: str

    @property
    def database(self) -> str:
        return "PostgreSQL" if self.postgresql_port else "SQLite"


@dataclass(frozen=True)
class Server:
    port: int
    pid: int


class Site:
    """Built on first use. After that it is put back as it was built."""

    def __init__(self, bench: Bench, shape: str) -> None:
        self.home = bench.folder / f"{shape}-{bench.database.lower()}"
        self._url = bench.postgresql_port and servers.database_on(bench.postgresql_port, shape)
        variables = {"BLINDGRADE_HOME": str(self.home)}
        if self._url:
            variables["DATABASE_URL"] = self._url
        self.environment = servers.plain_environment(variables)
        prepared = subprocess.run(
            [sys.executable, "-c", _PREPARE, shape, bench.document],
            env=self.environment | {"DJANGO_SETTINGS_MODULE": "config.settings"},
            stdout=subprocess.PIPE,
        )
        if prepared.returncode:
            raise Refusal(f"{self.home} could not be prepared. The cause is above.")
        known = json.loads(prepared.stdout)
        self.graders: dict[str, str] = known["graders"]
        """Their sessions."""
        self.administrator: str = known["administrator"]
        self.studies: dict[str, int] = known["studies"]
        self._last_built = int(known["last_built"])
        self.rewind()

    def rewind(self) -> None:
        """Undo all grading since it was built."""
        since = f"FROM grading_assignment WHERE id > {self._last_built}"
        self.query(
            f"UPDATE grading_seat SET state = 'free' WHERE id IN (SELECT seat_id {since})",
            f"DELETE FROM grading_judgment WHERE assignment_id IN (SELECT id {since})",
            f"DELETE {since}",
        )

    def query(self, *statements: str) -> list[Any]:
        """In one transaction. Gives the last one's rows."""
        database: Any = (
            psycopg.connect(self._url)
            if self._url
            else sqlite3.connect(self.home / "blindgrade.sqlite3", timeout=20)
        )
        with closing(database), database:
            cursor = database.cursor()
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    @contextmanager
    def serving(self, *options: str) -> Iterator[Server]:
        """Yields once it has answered a request that needs the database."""
        port = servers.free_port()
        with servers.running(
            [COMMAND, "serve", "--port", port, *options],
            log=self.home / "serve.log",
            is_ready=lambda: Client(port).get("/sign-in/"),
            env=self.environment,
        ) as pid:
            yield Server(port, pid)
