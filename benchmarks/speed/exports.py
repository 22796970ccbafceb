"""The peak memory of exporting a million judgments, by command and over HTTP."""

import hashlib
import os
import subprocess
import time
from codecs import BOM_UTF8
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BufferedIOBase
from typing import IO

from benchmarks.speed import servers
from benchmarks.speed.client import Client, WrongAnswer
from benchmarks.speed.shapes import PAST
from benchmarks.speed.sites import COMMAND, Bench, Site

MOST_MEGABYTES = 300


@dataclass(frozen=True)
class Export:
    digest: str
    size: int
    seconds: float
    megabytes: float


def run(bench: Bench, *, tables: list[str]) -> bool | None:
    """None if `judgments`, the only table with a target, is not among them."""
    site = Site(bench, "large")
    ((judgments,),) = site.query("SELECT COUNT(*) FROM grading_judgment")
    print(f"{judgments:,} judgments. The two ways run at once, and must give the same bytes.\n")
    print("| Table | Way | File, MB | Seconds | Peak memory, MB |\n|---|---|---|---|---|")
    peaks = []
    for table in tables:
        with ThreadPoolExecutor() as pool:
            ways = {"Command": _by_command, "HTTP": _over_http}
            begun = {name: pool.submit(way, site, table) for name, way in ways.items()}
        done = {name: one.result() for name, one in begun.items()}
        if len({one.digest for one in done.values()}) > 1:
            raise WrongAnswer(f"The two exports of {table} differ.")
        for name, one in done.items():
            cells = f"{one.size / 1e6:,.1f} | {one.seconds:.0f} | {one.megabytes:.0f}"
            print(f"| `{table}` | {name} | {cells} |", flush=True)
            peaks += [one.megabytes] if table == "judgments" else []
    return max(peaks) <= MOST_MEGABYTES if peaks else None


def _by_command(site: Site, table: str) -> Export:
    start = time.monotonic()
    command = [str(COMMAND), "export", PAST, table]
    with (
        (site.home / "export.log").open("w") as log,
        subprocess.Popen(
            command, env=site.environment, stdout=subprocess.PIPE, stderr=log
        ) as child,
    ):
        assert child.stdout
        digest, size = _read(child.stdout)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise WrongAnswer((site.home / "export.log").read_text())
    return Export(digest, size, time.monotonic() - start, usage.ru_maxrss * 1024 / 1e6)


def _over_http(site: Site, table: str) -> Export:
    with site.serving("--no-worker") as server:
        start, path = time.monotonic(), f"/studies/{site.studies[PAST]}/results/{table}.csv"
        with Client(server.port, site.administrator).opened("GET", path, expect=200) as answer:
            answer.read(len(BOM_UTF8))
            digest, size = _read(answer)
        return Export(digest, size, time.monotonic() - start, servers.peak_megabytes(server.pid))


def _read(stream: IO[bytes] | BufferedIOBase) -> tuple[str, int]:
    digest, size = hashlib.sha256(), 0
    while piece := stream.read(2**20):
        digest.update(piece)
        size += len(piece)
    return digest.hexdigest(), size
