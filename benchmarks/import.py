"""The time that importing text pairs takes, and the memory that a large archive does.

    python -m benchmarks.import             20,000 pairs, and then ten times as many
    python -m benchmarks.import --archive   a zip of GDPval's shape; needs 6 GB of disk

Both run the real command on a new SQLite data folder, so its start is counted. A pair is a task
and two deliverables: the expert's in the set's CSV file, and a model's in a submission's.
Meanwhile another connection writes as a grader's save does, and notes its longest wait.
It prints the tables in docs/importing.md, and exits non-zero if a target is missed.
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_SECONDS, MOST_GROWTH, MOST_MEGABYTES = 10, 12, 500
GRADERS_PATIENCE_SECONDS = 20
MB = 10**6
_WORDS = [
    "the",
    "a",
    "of",
    "budget",
    "memo",
    "patient",
    "client",
    "quarter",
    "policy",
    "review",
    "total",
    "risk",
    "plan",
    "cost",
]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    longest_wait: float


class DataFolder:
    def __init__(self, home: Path) -> None:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name != "DATABASE_URL" and not name.startswith("BLINDGRADE_")
        }
        self._environment = inherited | {"BLINDGRADE_HOME": str(home)}
        self._database = home / "blindgrade.sqlite3"
        subprocess.run(  # the first start migrates
            _command("study", "list"), env=self._environment, capture_output=True, check=True
        )

    def run(self, *words: object) -> Cost:
        start, longest = time.perf_counter(), 0.0
        with (
            subprocess.Popen(_command(*words), env=self._environment, stderr=subprocess.PIPE) as it,
            closing(sqlite3.connect(self._database, timeout=600, isolation_level=None)) as grader,
        ):
            while not (ended := os.wait4(it.pid, os.WNOHANG))[0]:
                asked = time.perf_counter()
                grader.executescript("BEGIN IMMEDIATE; COMMIT")
                longest = max(longest, time.perf_counter() - asked)
                time.sleep(0.02)
            if ended[1] and it.stderr:
                sys.exit(it.stderr.read().decode())
        usage = ended[2]
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MB
        return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, longest)

    def number(self, query: str) -> int:
        with closing(sqlite3.connect(self._database)) as database:
            return int(database.execute(query).fetchone()[0])


def _command(*words: object) -> list[str]:
    return [str(Path(sys.executable).with_name("blindgrade")), *map(str, words)]


def write_pairs(folder: Path, pairs: int) -> None:
    """Prompts of 50 words and answers of 100, under ids that come in no order, as GDPval's do."""
    draw = random.Random(0)
    texts = [" ".join(draw.choices(_WORDS, k=50)) for _ in range(1000)]
    with (
        (folder / "tasks.csv").open("w", newline="") as tasks_file,
        (folder / "run.csv").open("w", newline="") as run_file,
    ):
        tasks, run = csv.writer(tasks_file), csv.writer(run_file)
        tasks.writerow(["task_id", "occupation", "prompt", "deliverable_text"])
        run.writerow(["task_id", "deliverable_text"])
        for number in range(pairs):
            task_id = f"{draw.getrandbits(128):032x}"
            expert, model = (f"{number} {' '.join(draw.choices(texts, k=2))}" for _ in range(2))
            tasks.writerow(
                [task_id, f"Job {number % 44}", f"{number} {draw.choice(texts)}", expert]
            )
            run.writerow([task_id, model])


def time_pairs(pairs: int, scratch: Path | None) -> Cost:
    with TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        write_pairs(folder, pairs)
        data = DataFolder(folder / "home")
        costs = [
            data.run("import", "tasks", folder / "tasks.csv", "--set", "set"),
            data.run("import", "deliverables", folder / "run.csv", "--set", "set", "--system", "m"),
        ]
        assert data.number("SELECT count(*) FROM sources_origin") == 2 * pairs
    return Cost(
        sum(cost.seconds for cost in costs),
        sum(cost.cpu_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
        max(cost.longest_wait for cost in costs),
    )


def write_archive(path: Path) -> int:
    """220 tasks with 47 rubric items each, and 2.3 GB in 549 files. Returns the bytes in those."""
    draw = random.Random(0)
    sizes = [689 * MB, 300 * MB, 200 * MB, *[50 * MB] * 10, *[1_140_000] * 536]
    listed: list[dict[str, list[str]]] = [
        {"reference_files": [], "deliverable_files": []} for _ in range(220)
    ]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for number, size in enumerate(sizes):
            column = "deliverable_files" if number // 220 == 1 else "reference_files"
            name = f"{column}/{number:032x}/File {number}.bin"
            listed[number % 220][column].append(name)
            with archive.open(f"gdpval/{name}", "w") as member:
                for start in range(0, size, MB):
                    member.write(draw.randbytes(min(MB, size - start)))
        rubric = json.dumps([{"score": 1, "criterion": " ".join(_WORDS * 2)}] * 47)
        rows = [
            {"task_id": str(number), "prompt": " ".join(_WORDS * 25), "rubric_json": rubric} | files
            for number, files in enumerate(listed)
        ]
        archive.writestr("gdpval/data/train-00000-of-00001.parquet", _as_parquet(rows))
    return sum(sizes)


def _as_parquet(rows: object) -> bytes:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    script = (
        "import json, sys, pyarrow, pyarrow.parquet;"
        "table = pyarrow.Table.from_pylist(json.load(sys.stdin));"
        "pyarrow.parquet.write_table(table, sys.stdout.buffer)"
    )
    written = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(rows).encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    return written.stdout


def measure_archive(scratch: Path | None) -> list[str]:
    with TemporaryDirectory(dir=scratch) as name:
        size = write_archive(Path(name, "gdpval.zip"))
        data = DataFolder(Path(name, "home"))
        cost = data.run("import", "tasks", Path(name, "gdpval.zip"), "--set", "set")
        assert data.number("SELECT sum(size) FROM tasks_blob") == size
    _print_table({f"A zip of {size / 1000 / MB:.1f} GB": cost})
    return [f"over {MOST_MEGABYTES} MB of memory"] if cost.megabytes > MOST_MEGABYTES else []


def measure_pairs(pairs: int, scratch: Path | None) -> list[str]:
    few, many = time_pairs(pairs, scratch), time_pairs(10 * pairs, scratch)
    _print_table({f"{pairs:,} pairs": few, f"{10 * pairs:,} pairs": many})
    growth = many.seconds / few.seconds
    print(f"\nTen times as many took {growth:.1f} times as long.")
    misses = {
        f"over {MOST_SECONDS} s": few.seconds > MOST_SECONDS,
        f"over {MOST_GROWTH} times as long": growth > MOST_GROWTH,
        "a grader's save would have failed": many.longest_wait > GRADERS_PATIENCE_SECONDS,
    }
    return [miss for miss, happened in misses.items() if happened]


def _print_table(costs: dict[str, Cost]) -> None:
    print("| Import | Time | CPU | Peak memory | Longest wait of a save |\n|---|---|---|---|---|")
    for name, cost in costs.items():
        print(
            f"| {name} | {cost.seconds:.1f} s | {cost.cpu_seconds:.1f} s "
            f"| {cost.megabytes:,.0f} MB | {cost.longest_wait:.1f} s |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pairs", type=int, default=20_000)
    parser.add_argument("--archive", action="store_true")
    parser.add_argument("--scratch", type=Path, help="a folder on disk, if /tmp is in memory")
    options = parser.parse_args()
    if options.archive:
        misses = measure_archive(options.scratch)
    else:
        misses = measure_pairs(options.pairs, options.scratch)
    if misses:
        sys.exit(f"Missed: {'; '.join(misses)}.")


if __name__ == "__main__":
    main()
