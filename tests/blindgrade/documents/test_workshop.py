import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import docx
import pytest

from blindgrade import sandbox
from blindgrade.documents import DocumentError, NoScrubber, preview_file, scrub_file
from blindgrade.documents.office import LibreOfficeMissing
from blindgrade.documents.workshop import launch, pool
from blindgrade.documents.workshop.process import Tray

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
sandboxed = pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="no sandbox here")


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Dear reader")
    return path


@pytest.fixture
def letter(tmp_path):
    document = docx.Document()
    document.add_paragraph("Dear reader")
    document.save(tmp_path / "letter.docx")
    return tmp_path / "letter.docx"


@pytest.fixture
def planted(monkeypatch):
    """Starts workshops whose scrubbing step is the given expression, as a faulty converter's."""

    def plant(expression):
        step = "from blindgrade.documents.workshop.steps import STEPS; import os, socket, time;"
        step += f"STEPS['scrubbed'] = lambda source, folder, extension: {expression};"
        monkeypatch.setattr(launch, "_START", launch._START.replace(";from ", f";{step}from "))
        pool.pool.stop()

    yield plant
    pool.pool.stop()


def prepare(source):
    folder = source.with_suffix("")
    return preview_file(scrub_file(source, folder, stem="file"), folder / "preview")


def descendants(pid):
    found = []
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            for child in map(int, (thread / "children").read_text().split()):
                found += [child, *descendants(child)]
    return found


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_a_refusal_keeps_its_kind(tmp_path):
    (tmp_path / "plan.dwg").write_bytes(b"AC1032\0\0\1")
    with pytest.raises(NoScrubber, match=r"\.dwg"):
        prepare(tmp_path / "plan.dwg")


def test_a_file_that_only_its_owner_may_read_is_prepared(note):
    note.chmod(0o600)
    assert prepare(note).kind == "text"


@sandboxed
def test_a_converter_has_no_secret_no_file_of_the_application_and_no_network(
    note, planted, monkeypatch
):
    monkeypatch.setenv("BLINDGRADE_SECRET_KEY", "hush")
    with socket.create_server(("127.0.0.1", 0)) as server:
        planted(
            "{'sees': ['hush' in str(os.environ),"
            f" os.path.exists({str(note)!r}), os.path.exists({__file__!r}),"
            f" socket.socket().connect_ex({server.getsockname()}) == 0, source.exists()]}}"
        )
        with pool.run_step("scrubbed", note, name="file", extension="") as tray:
            assert tray.result["sees"] == [False, False, False, False, True]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("time.sleep(60)", "it took more than 1 seconds"),
        ("os.abort()", "the converter crashed on it"),
        pytest.param("bytearray(9 << 30)", "it needs more memory", marks=on_linux),
    ],
)
def test_a_converter_that_fails_badly_costs_one_file(note, planted, monkeypatch, fault, cause):
    planted(fault)
    with monkeypatch.context() as patch:
        patch.setattr(pool, "BASE_SECONDS", 1.0 if "sleep" in fault else 60.0)
        with pytest.raises(DocumentError, match=cause):
            scrub_file(note, note.parent, stem="file")
    with pool.run_step("previewed", note, name="file.txt", extension=".txt") as tray:
        assert tray.result["kind"] == "text"


def test_a_disk_that_was_full_for_a_moment_spoils_the_result(note, monkeypatch):
    with pool.pool.borrow():
        looks = iter([False, True])
    monkeypatch.setattr("blindgrade.disks.is_full", lambda _: next(looks, False))
    with pytest.raises(DocumentError, match="No space left"):
        scrub_file(note, note.parent, stem="file")


def test_only_plain_files_come_out(tmp_path, note):
    folder = tmp_path / "tray"
    folder.mkdir()
    (folder / "link").symlink_to(note)
    os.mkfifo(folder / "pipe")
    tray = Tray(os.open(folder, os.O_RDONLY))
    for name in ("link", "pipe", "../note.txt", str(note)):
        with pytest.raises((DocumentError, OSError)):
            tray.take(name, tmp_path / "taken")
    os.close(tray.descriptor)
    assert not (tmp_path / "taken").exists()


def test_threads_get_a_workshop_each_and_idle_ones_end(monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.01)
    both = threading.Barrier(2)

    def borrow(_):
        with pool.pool.borrow() as workshop:
            both.wait()
            return workshop

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(borrow, range(2))
    assert first is not second
    assert eventually(lambda: not (first.process.is_running or second.process.is_running))


def test_a_workshop_that_was_killed_is_replaced(note):
    with pool.pool.borrow() as workshop:
        os.kill(workshop.process.pid, signal.SIGKILL)
        assert eventually(lambda: not workshop.process.is_running)
    assert prepare(note).kind == "text"


def test_without_libreoffice_the_rest_works_and_installing_it_needs_no_restart(
    note, letter, monkeypatch
):
    which = shutil.which
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "which", lambda name: None if "soffice" in name else which(name))
        assert prepare(note).kind == "text"
        with pytest.raises(LibreOfficeMissing, match=r"install .*libreoffice"):
            prepare(letter)
    assert prepare(letter).kind == "pages"


@on_linux
@pytest.mark.parametrize("prelude", ["", "sandbox.why_unavailable = lambda: 'off'"])
def test_nothing_outlives_a_parent_that_is_killed(tmp_path, letter, prelude):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    code = f"""
from pathlib import Path
from blindgrade import sandbox
from blindgrade.documents import preview_file, scrub_file
{prelude}
out = Path({str(tmp_path / "out")!r})
input(preview_file(scrub_file(Path({str(letter)!r}), out, stem="file"), out).kind + "\\n")
"""
    environment = {**os.environ, "TMPDIR": str(scratch)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as parent:
        assert parent.stdout.readline() == b"pages\n"
        started = descendants(parent.pid)
        parent.kill()
    assert started
    assert eventually(lambda: not any(map(is_running, started)))

    code = "from blindgrade.documents.workshop.folders import *; WorkshopFolder().remove()"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(scratch.iterdir()) == []
