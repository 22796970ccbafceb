"""SQLite, local files, the embedded broker and the temporary folder, all on a disk that fills up.

The disk is a small tmpfs. Only processes in its mount namespace see it, so the test runs itself
again in there.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from blindgrade.sandbox import why_unavailable
from tasks.jobs.attempts import ABANDONED_AFTER
from tasks.outages import Outage
from tests import cast
from tests.end_to_end.faults.workload import Model, Workload
from tests.gdpval_layout import write_task_set
from tests.installation import Installation, migrated_home

DISK_BYTES = 128 << 20
FULL = Outage.DISK.value


def run_again_on_a_small_disk(request, folder):
    if fault := why_unavailable():
        pytest.skip(fault)
    disk = folder / "disk"
    shutil.copytree(migrated_home(), folder / "migrated")
    disk.mkdir()
    inside = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
    inside += ["--size", str(DISK_BYTES), "--tmpfs", disk]
    again = [sys.executable, "-m", "pytest", "-q", "-m", "", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [*inside, *again, "--tb=short", f"--basetemp={folder / 'inside'}", request.node.nodeid],
        cwd=request.config.rootpath,
        env=os.environ | {"SMALL_DISK": str(disk)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout + done.stderr


class Filler:
    """It keeps the free room at `leaves` bytes, whatever others write or remove."""

    def __init__(self, disk, *, leaves):
        assert disk.is_mount()
        assert shutil.disk_usage(disk).total == DISK_BYTES, "never fill a disk of the machine's"
        self._disk, self.leaves, self._is_over = disk, leaves, threading.Event()
        self._thread = threading.Thread(target=self._keep_up)

    def __enter__(self):
        self._file = tempfile.TemporaryFile(dir=self._disk, buffering=0)
        self._adjust()
        self._thread.start()
        return self

    def __exit__(self, *raised):
        self._is_over.set()
        self._thread.join()
        self._file.close()

    def _keep_up(self):
        while not self._is_over.wait(0.05):
            self._adjust()

    def _adjust(self):
        size, spare = self._file.seek(0, os.SEEK_END), shutil.disk_usage(self._disk).free
        if spare < self.leaves:
            self._file.truncate(size + spare - self.leaves)
        elif spare > self.leaves:
            with suppress(OSError):  # another took some meanwhile
                self._file.write(bytes(spare - self.leaves))


def fill_up(work, disk, *, seconds):
    task = cast.task("more", reference_files={"Large.txt": "Words. " * (1 << 20)})
    tasks = write_task_set(work.folder / "more", [task], table="tasks.jsonl")
    with work.round(troubles=[FULL]) as queue_files, Filler(disk, leaves=3 << 20) as filler:
        # The database could still store a failure, and must not: it is not the file's.
        queue_files()
        work.await_jobs_held_by(FULL, lane="files")
        filler.leaves = 0
        with suppress(sqlite3.Error):  # or its log would have room for many more drafts
            work.site.query("PRAGMA wal_checkpoint(TRUNCATE)")
        work.graders.await_trouble(FULL, describe=work.logs)
        work.model.may_answer.set()  # so that responses arrive with nowhere to go
        work.graders.ask_for_a_verdict()
        done = work.site.attempt("import", "tasks", tasks, "--set", "more")
        time.sleep(seconds)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    assert FULL in done.stderr or "No space left on device" in done.stderr


@pytest.mark.parametrize(
    "seconds", [0, pytest.param(ABANDONED_AFTER.seconds + 10, marks=pytest.mark.exhaustive)]
)
def test_a_full_disk_loses_nothing_and_all_goes_on_once_there_is_room(request, tmp_path, seconds):
    if "SMALL_DISK" not in os.environ:
        run_again_on_a_small_disk(request, tmp_path)
        return
    disk = Path(os.environ["SMALL_DISK"])
    (disk / "tmp").mkdir()
    home = shutil.copytree(disk.with_name("migrated"), disk / "home")
    variables = {"TMPDIR": str(disk / "tmp"), "BLINDGRADE_API_RATE": "100000"}
    site = Installation(tmp_path, BLINDGRADE_HOME=str(home), **variables)
    with Model() as model, site.serving("--web-processes", 1) as server:
        work = Workload(
            site=site,
            folder=tmp_path,
            urls=[server.url],
            logs=server.output,
            model=model,
            hurries=not seconds,
            with_office=bool(seconds),
        )
        work.open_a_study()
        with work.hire_graders():
            fill_up(work, disk, seconds=seconds)
        work.check_the_books()
    assert list(home.rglob("*.part")) == []
