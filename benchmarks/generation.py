"""The time and memory of a batch of runs, through the real command and worker.

Run it as `python -m benchmarks.generation`, on Linux. A scripted model on loopback takes a second
a turn, and has two trivial commands run in the sandbox.
"""

import argparse
import os
import resource
import sys
import threading
import time
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

TARGET_SECONDS = 60
TARGET_BYTES = 2 * 10**9
TURNS = 3


class Watcher(threading.Thread):
    """Samples the memory of all the processes below this one, with shared pages counted once."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0
        self.stopped = threading.Event()

    def run(self) -> None:
        while not self.stopped.wait(0.5):
            self.peak_bytes = max(self.peak_bytes, sum(map(_memory_of, _below(os.getpid()))))


def _below(pid: int) -> list[int]:
    children: list[int] = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                children += map(int, (thread / "children").read_text().split())
    return [one for child in children for one in (child, *_below(child))]


def _memory_of(pid: int) -> int:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) << 10
    return 0


def _cpu_of_ended_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--no-worker", action="store_true", help="the command does the work itself")
    options = parser.parse_args()
    # By name, since the tests' helpers have no types to check.
    model, layout = import_module("tests.model_server"), import_module("tests.gdpval_layout")
    script = model.by_turn(
        model.shell("ls reference_files", delay=1),
        model.shell("cp reference_files/brief.txt deliverable_files/work.txt", delay=1),
        model.say("Done.", delay=1),
    )
    with TemporaryDirectory() as name, model.ModelServer(script) as server, ExitStack() as stack:
        site = import_module("tests.installation").Installation(Path(name))
        tasks = [
            {"task_id": f"task-{number}", "reference_files": {"brief.txt": f"Brief {number}."}}
            for number in range(options.runs)
        ]
        site.run("import", "tasks", layout.write_task_set(Path(name, "tasks"), tasks), "--set", "s")
        site.run("system", "add", "m", "--model", "openai-chat:m", "--base-url", server.base_url())
        cpu_before, watcher = _cpu_of_ended_children(), Watcher()
        if not options.no_worker:
            stack.enter_context(site.start("worker")).wait_for("The worker is ready")
        load, started = os.getloadavg()[0], time.monotonic()
        watcher.start()
        with site.start("generate", "--set", "s", "--system", "m") as command:
            if command.process.wait():
                sys.exit(command.output())
        seconds = time.monotonic() - started
        watcher.stopped.set()
        stack.close()
        cpu = _cpu_of_ended_children() - cpu_before
        # The files of deliverables, which only a command in the sandbox can have made.
        ((files,),) = site.query("SELECT count(DISTINCT blob_id) FROM tasks_deliverablefile")
    print(
        "| Runs | Requests | Most at once | Wall time | CPU time outside sandboxes | Peak memory |"
    )
    print("|---|---|---|---|---|---|")
    print(
        f"| {files} | {len(server.requests)} | {server.most_at_once} | {seconds:.1f} s "
        f"| {cpu:.1f} s | {watcher.peak_bytes / 1e6:,.0f} MB |"
    )
    print(f"\n{os.cpu_count()} cores, with a load of {load:.1f} at the start.")
    if (files, len(server.requests)) != (options.runs, options.runs * TURNS):
        sys.exit("A run is missing, or a request was sent twice.")
    if seconds >= TARGET_SECONDS or watcher.peak_bytes > TARGET_BYTES:
        sys.exit(f"That misses the target of {TARGET_SECONDS} s and {TARGET_BYTES / 1e9:g} GB.")


if __name__ == "__main__":
    main()
