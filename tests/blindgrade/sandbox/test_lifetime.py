import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from blindgrade.sandbox import Sandbox, sweep_abandoned

CHECKOUT = Path(__file__).parents[3]


@pytest.fixture
def sleeper():
    """A command that leaves a detached process behind, and a way to ask whether that lives."""
    name = uuid.uuid4().hex

    def is_alive():
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if path.read_bytes().startswith(name.encode()):
                    return True
        return False

    start = f"setsid bash -c 'exec -a {name} sleep 60' &>/dev/null & "
    return f"{start} until grep -qs ^{name} /proc/[0-9]*/cmdline; do sleep 0.01; done", is_alive


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_background_processes_end_with_their_command(box, sleeper):
    command, is_alive = sleeper
    assert box.run(command).exit_code == 0
    assert not is_alive()
    assert box.run(f"{command}; sleep 60", should_stop=is_alive).ended_by == "stopped"
    assert not is_alive()


def test_an_error_in_the_caller_ends_the_command(box, sleeper):
    command, is_alive = sleeper
    with pytest.raises(ZeroDivisionError):
        box.run(f"{command}; sleep 60", should_stop=lambda: is_alive() and 1 / 0)
    assert not is_alive()


def test_nothing_outlives_a_killed_worker_and_its_folder_is_swept(box, boxes, sleeper):
    command, is_alive = sleeper
    code = (
        "import pathlib, sys; from blindgrade.sandbox import Sandbox\n"
        "with Sandbox(parent=pathlib.Path(sys.argv[1])) as box: box.run(sys.argv[2])"
    )
    line = [sys.executable, "-c", code, boxes, f"{command}; sleep 60"]
    with subprocess.Popen(line, cwd=CHECKOUT) as worker:
        try:
            assert soon(is_alive)
        finally:
            worker.kill()
    assert soon(lambda: not is_alive())

    (boxes / "unrelated").mkdir()
    assert sweep_abandoned(boxes) == 0, "a new folder may not be locked yet"
    for folder in boxes.iterdir():
        os.utime(folder, (0, 0))
    assert sweep_abandoned(boxes) == 1
    assert len(list(boxes.iterdir())) == 2
    assert box.run("true").exit_code == 0


def test_closed_and_very_deep_folders_are_removed(boxes):
    deep = "import os\nfor _ in range(1100): os.mkdir('a'); os.chdir('a')"
    with Sandbox(parent=boxes) as box:
        output = box.run(f'mkdir -p b/c; chmod 000 b/c b; python -c "{deep}"')
        assert output.ended_by == "disk"
    assert not list(boxes.iterdir())


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="already an ordinary user")
def test_it_works_for_an_ordinary_user_too(boxes):
    code = """
from blindgrade.sandbox import Sandbox, why_unavailable
if why_unavailable():
    raise SystemExit(77)
with Sandbox() as box:
    box.run("cd deliverable_files; mkdir a; python -c 'import docx; print(1)' >a/b; chmod 0 a/b a")
    print(box.collect().files, box.open("a/b").read())
"""
    # Root's own Python may lie in its home folder.
    python = "/usr/bin/python{}.{}".format(*sys.version_info)
    as_nobody = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}
    paths = [CHECKOUT, *(entry for entry in sys.path if entry.endswith("site-packages"))]
    readable = " && ".join(f"test -r '{path}'" for path in (python, *paths))
    if subprocess.run(readable, shell=True, **as_nobody).returncode:
        pytest.skip("an ordinary user cannot read this installation")
    environment = {"PATH": os.defpath, "PYTHONPATH": os.pathsep.join(map(str, paths))}
    ran = subprocess.run([python, "-c", code], env=environment, capture_output=True, **as_nobody)
    if ran.returncode == 77:
        pytest.skip("an ordinary user cannot run bubblewrap here")
    assert (ran.stdout, ran.stderr) == (b"[('a/b', 2)] b'1\\n'\n", b"")
