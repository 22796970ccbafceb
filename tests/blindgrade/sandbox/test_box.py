import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from blindgrade.sandbox import Output, Sandbox, SandboxError, SandboxFault, WorkLimits


def test_output_and_errors_arrive_in_order_with_the_exit_code(box):
    command = "echo a; echo b >&2; python3 -c 'print(1)'; echo c >/dev/stderr; cat; exit 3"
    assert box.run(command) == Output("a\nb\n1\nc\n", exit_code=3)


def test_files_last_between_commands_and_the_shells_state_does_not(box):
    box.run("echo 1 >here; echo 2 >/tmp/there; export KEPT=3; cd /tmp")
    assert box.run("cat here /tmp/there; echo $KEPT; pwd; ls").text.split() == [
        *("1", "2", "/workspace"),
        *("deliverable_files", "here", "reference_files"),
    ]
    assert [box.read(path) for path in ("here", "/workspace/here", "/tmp/there")] == [
        *(b"1\n", b"1\n", b"2\n")
    ]


def test_a_file_handed_in_can_be_read_changed_and_replaced(box):
    box.write("reference_files/new/a b’é.txt", io.BytesIO(b"one"))
    assert box.run("cd reference_files/new; echo two >>a*; touch b; cat a*").text == "onetwo\n"
    box.write("reference_files/new/a b’é.txt", io.BytesIO(b"three"))
    assert box.read("reference_files/new/a b’é.txt") == b"three"


@pytest.mark.parametrize(
    "name", ["../x", "a/../../x", "/x", "/tmp/../x", "", ".", "a\0b", "\ud800", "x" * 300]
)
def test_a_name_that_is_no_file_in_the_folder_is_refused(box, boxes, name):
    with pytest.raises(SandboxError) as refused:
        box.write(name, io.BytesIO(b"x"))
    assert refused.type is SandboxError
    assert not list(boxes.rglob("x"))


def test_reading_says_why_it_cannot(box):
    box.run("echo 12345 >long; mkfifo pipe")
    for path, cause in {
        "long": "larger than 5 bytes",
        "pipe": "a named pipe",
        "reference_files": "a folder",
        "absent": "No such file",
    }.items():
        with pytest.raises(SandboxError, match=cause):
            box.read(path, most_bytes=5)


def test_odd_commands_are_the_models_failure_and_not_the_machines(box):
    assert box.run("if then").exit_code == 2
    assert box.run("echo \0").exit_code == 2
    assert box.run("") == Output("", 0)
    assert box.run("kill -9 $$").exit_code == 137
    assert box.run(r"printf 'a\0\377'").text == "a\ufffd\ufffd"
    assert box.run(f"wc -c <<END\n{'x' * 300_000}\nEND").text == "300001\n"
    box.run("rm -r ./*; chmod 000 . /tmp")
    assert box.run("touch a /tmp/b && ls") == Output("a\n", 0)


def test_long_output_keeps_its_start_and_its_end(open_box):
    output = open_box(output_bytes=8).run("printf start; head -c 3000000 /dev/zero; printf done")
    assert output == Output("star\n[… 3,000,001 bytes left out …]\ndone", 0, 3_000_001)


def test_a_sandbox_that_does_not_start_is_the_machines_fault(box, monkeypatch):
    monkeypatch.setattr("blindgrade.sandbox.command.seccomp_filter", lambda: b"odd")
    with pytest.raises(SandboxFault, match="did not start: bwrap: "):
        box.run("true")


def test_a_limit_must_be_positive():
    with pytest.raises(SandboxError, match="processes must be above zero"):
        WorkLimits(processes=0)


def test_many_threads_keep_their_own_files_and_leave_nothing_behind(boxes):
    def work(number):
        with Sandbox(parent=boxes) as box:
            box.run(f"echo {number} >>a; echo {number} >>/tmp/a")
            return box.run("cat a /tmp/a").text

    descriptors = set(Path("/proc/self/fd").iterdir())
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(work, range(16))) == [f"{n}\n{n}\n" for n in range(16)]
    assert not list(boxes.iterdir())
    assert len(list(Path("/proc/self/fd").iterdir())) <= len(descriptors)


def test_closing_ends_a_command_that_another_thread_is_running(boxes):
    begun = threading.Event()
    with ThreadPoolExecutor(1) as thread, Sandbox(parent=boxes) as box:
        output = thread.submit(box.run, "sleep 60", should_stop=begun.set)
        assert begun.wait(30)
    assert output.result().ended_by == "stopped"
    with pytest.raises(SandboxFault, match="closed"):
        box.run("true")


def test_a_strict_umask_does_not_shut_the_model_out(open_box):
    before = os.umask(0o077)
    try:
        box = open_box()
        box.write("reference_files/a/b", io.BytesIO(b"text"))
        assert box.run("python -c 'import olefile'; cat reference_files/a/b").text == "text"
    finally:
        os.umask(before)
