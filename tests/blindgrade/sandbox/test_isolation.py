import io
import shlex
import socket
import sys
from pathlib import Path

import olefile
import pytest

from blindgrade.sandbox import SandboxError
from blindgrade.sandbox.system_calls import seccomp_filter


def python(box, code):
    return box.run(f"python -c {shlex.quote(code)}").text.splitlines()[-1]


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "private").mkdir()
    path = tmp_path / "private/secret"
    path.write_text("planted")
    path.chmod(0o666)
    return path


def test_a_server_on_this_machine_is_out_of_reach(box):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        assert python(box, code).startswith("ConnectionRefusedError")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_no_variable_of_the_workers_gets_in(open_box, monkeypatch):
    monkeypatch.setenv("PLANTED_KEY", "planted")
    seen = open_box().run("env; cat /proc/[0-9]*/environ").text
    assert "HOME=/tmp" in seen
    assert "planted" not in seen


def test_host_files_the_checkout_and_other_sandboxes_are_out_of_sight(box, boxes, secret):
    for path in (secret, boxes, Path(__file__), Path(sys.prefix, "pyvenv.cfg")):
        assert box.run(f"test -e {shlex.quote(str(path))}").exit_code == 1


def test_a_data_folder_within_a_folder_that_is_shown_is_covered(open_box, monkeypatch):
    # Folders that are known to be in sight stand in for the data folder.
    look = "ls -A /packages/*/olefile /usr/share/doc | grep -c -e '^__init__.py' -e '^bash$'"
    assert open_box().run(look).text == "2\n"
    monkeypatch.setenv("BLINDGRADE_HOME", str(Path(olefile.__file__).parent))
    assert open_box(hidden=[Path("/usr/share/doc")]).run(look).text == "0\n"


def test_a_program_within_a_hidden_folder_is_shown_without_the_rest(open_box, secret, monkeypatch):
    tools = secret.parent / "tools"
    for folder in ("bin", "lib/data"):
        (tools / folder).mkdir(parents=True)
    (tools / "lib/data/secret").write_text("planted")
    (tools / "lib/code").write_text("shown")
    (tools / "bin/ffmpeg").write_text(f"#!/bin/sh\nfind {secret.parent} -type f -printf '%f '")
    (tools / "bin/ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools / "bin"), prepend=":")
    box = open_box(hidden=[secret.parent, tools / "lib/data"])
    assert sorted(box.run("ffmpeg").text.split()) == ["code", "ffmpeg"]


def test_only_the_work_folder_and_tmp_can_be_written(open_box):
    box = open_box(hidden=[Path("/usr/share/doc")])
    for folder in ("/", "/dev", "/etc", "/usr", "/usr/share/doc", "/sandbox", "/packages/0"):
        assert "Read-only file system" in box.run(f"touch {folder}/planted").text
    assert box.run("test $UID != 0 && grep CapEff /proc/self/status").text.split()[1] == "0" * 16


def test_a_link_leads_no_host_file_out_and_no_file_in(box, secret):
    box.run(f"cd deliverable_files; ln -s {secret} file.png; ln -s {secret.parent} folder")
    collected = box.collect()
    assert collected.files == []
    assert collected.skipped == [(name, "it is a symbolic link") for name in ("file.png", "folder")]
    for path in ("deliverable_files/file.png", "deliverable_files/folder/secret"):
        for reach in (box.read, box.open):
            with pytest.raises(SandboxError, match="symbolic link"):
                reach(path)
        with pytest.raises(SandboxError, match="no such file"):
            box.picture(path)
    with pytest.raises(SandboxError, match="symbolic link"):
        box.write("deliverable_files/folder/secret", io.BytesIO(b"changed"))
    box.write("deliverable_files/file.png", io.BytesIO(b"changed"))
    assert secret.read_text() == "planted"


def test_a_link_in_place_of_the_collected_folder_is_not_followed(box, secret):
    box.run("touch deliverable_files/secret")
    assert box.collect().files == [("secret", 0)]
    box.run(f"rm -r deliverable_files; ln -s {secret.parent} deliverable_files")
    with pytest.raises(SandboxError, match="symbolic link"):
        box.open("secret")
    collected = box.collect()
    assert collected.files == []
    assert "symbolic link" in collected.skipped[0][1]


@pytest.mark.skipif(not seccomp_filter(), reason="no filter for this processor")
def test_system_calls_that_would_slip_past_the_limits_fail(box):
    assert "not implemented" in python(box, "import os; os.memfd_create('a')")
    assert "not supported" in python(box, "from socket import *; socket(AF_PACKET, SOCK_RAW)")
    assert "not permitted" in box.run("unshare --user true").text
    assert "not supported" in box.run("fallocate --length 1M a").text
