"""SQLite, local files, the embedded broker and the temporary folder, all on a disk that fills up.

The disk is a small tmpfs. Only processes in its mount namespace see it, so the test runs itself
again in there.
"""

import errno
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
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


@contextmanager
def leaving(free_bytes, disk):
    """It keeps taking whatever else comes free, as when SQLite removes its log."""
    assert disk.is_mount()
    assert shutil.disk_usage(disk).total == DISK_BYTES, "never fill a disk of the machine's"
    filler, is_over = disk / f"filler-{free_bytes}", threading.Event()

    def top_up():
        with filler.open("ab", buffering=0) as file:
            try:
                while (room := shutil.disk_usage(disk).free - free_bytes) > 0:
                    file.write(bytes(min(room, 1 << 20)))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def keep_full():
        while not is_over.wait(0.02):
            top_up()

    top_up()
    (filling := threading.Thread(target=keep_full)).start()
    try:
        yield
    finally:
        is_over.set()
        filling.join()
        filler.unlink()


def fill_up(work, disk, *, seconds):
    task = cast.task("more", reference_files={"Large.txt": "Words. " * (1 << 20)})
    tasks = write_task_set(work.folder / "more", [task], table="tasks.jsonl")
    with work.round(troubles=[FULL]) as queue_files, leaving(3 << 20, disk):
        # The database could still store a failure, and must not: it is not the file's.
        queue_files()
        work.await_jobs_held_by(FULL, lane="files")
        with leaving(0, disk):
            work.model.may_answer.set()  # so that responses arrive with nowhere to go
            work.graders.await_trouble(FULL, describe=work.logs)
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
    with Model() as model, site.serving() as server:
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
