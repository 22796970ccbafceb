import socket
import subprocess

import pytest

from blindgrade import sandbox

pytestmark = pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="no sandbox here")


def python(code, *, readable=(), **limits):
    program, needed = sandbox.interpreter()
    command = sandbox.confine(
        [str(program), "-I", "-S", "-c", code],
        limits=sandbox.Limits(**limits),
        readable=[*needed, *readable],
        environment={"LANG": "C.UTF-8"},
    )
    ran = subprocess.run(command, env={"SECRET": "1"}, capture_output=True, text=True)
    return (ran.stdout + ran.stderr).splitlines()[-1]


def test_a_program_runs_as_nobody_with_only_the_environment_given():
    code = "import getpass, os; print(getpass.getuser(), sorted(os.environ))"
    assert python(code) == "nobody ['HOME', 'LANG', 'PATH', 'PWD']"


def test_the_applications_files_are_out_of_sight():
    assert python(f"import os; print(os.path.exists({__file__!r}))") == "False"


def test_a_readable_file_can_be_read_and_not_written(tmp_path):
    path = tmp_path / "note"
    path.write_text("hello")
    path.chmod(0o666)
    assert python(f"print(open({str(path)!r}).read())", readable=[path]) == "hello"
    assert "Read-only file system" in python(f"open({str(path)!r}, 'w')", readable=[path])


def test_a_server_on_this_machine_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        assert python(code).startswith("ConnectionRefusedError")


def test_memory_and_scratch_space_are_limited():
    assert python("bytearray(300 << 20)", memory_bytes=200 << 20) == "MemoryError"
    code = "open('/tmp/big', 'wb').write(bytes(2 << 20))"
    assert "No space left" in python(code, scratch_bytes=1 << 20)
