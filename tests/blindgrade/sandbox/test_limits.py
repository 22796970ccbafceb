import io
import shlex

import pytest

from blindgrade.sandbox import Output, SandboxFault, watchdog

MIB = 1 << 20


def test_a_command_ends_at_its_time_limit_and_keeps_what_it_printed(open_box):
    box = open_box(command_seconds=1)
    output = box.run("trap '' TERM; echo begun; exec >&- 2>&-; sleep 60", seconds=60)
    assert output == Output("begun\n", 137, ended_by="time")
    assert box.run("sleep 0.8", seconds=0).ended_by == "time"


def test_a_command_can_be_stopped(box):
    assert box.run("sleep 60", should_stop=lambda: True).ended_by == "stopped"


def test_endless_output_ends_the_command(box, monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_OUTPUT_BYTES", MIB)
    assert box.run("yes", seconds=20).ended_by == "output"


def test_one_process_cannot_take_more_memory_than_the_limit(open_box):
    output = open_box(memory_bytes=100 * MIB).run("python -c 'bytearray(150 << 20)'")
    assert output.text.endswith("MemoryError\n")


def test_processes_share_the_memory_limit(open_box):
    hold = "python -c \"import time; held = b'x' * (50 << 20); time.sleep(20)\""
    output = open_box(memory_bytes=100 * MIB).run(f"{hold} & {hold} & {hold} & wait")
    assert output.ended_by == "memory"


def test_memory_that_forked_workers_share_counts_once(open_box):
    code = "import os, time; held = b'x' * (50 << 20); os.fork(); os.fork(); time.sleep(0.4)"
    assert open_box(memory_bytes=100 * MIB).run(f"python -c {shlex.quote(code)}") == Output("", 0)


def test_each_sandbox_has_a_process_limit_of_its_own(open_box):
    code = """
import os, time
try:
    for started in range(30):
        os.fork() or (time.sleep(20), os._exit(0))
except BlockingIOError:
    print(started)
open("full", "w")
time.sleep(20)
"""
    crowded, other, outputs = open_box(processes=8), open_box(processes=8), []

    def try_the_other():
        if crowded._premises.work.joinpath("full").exists():
            outputs.append(other.run("echo free | cat | cat"))
        return bool(outputs)

    output = crowded.run(f"python -c {shlex.quote(code)}", should_stop=try_the_other)
    assert 4 <= int(output.text) < 8
    assert outputs == [Output("free\n", 0)]


@pytest.mark.parametrize(
    "filling",
    [
        "for n in 1 2 3; do head -c 500K /dev/zero >$n; done",
        "for place in . /tmp /dev/shm; do head -c 400K /dev/zero >$(mktemp -p $place); done",
        "mkdir a; head -c 600K /dev/zero | tee a/1 >a/2; chmod 000 a",
        "exec 3>a 4>b; rm a b; head -c 600K /dev/zero >&3; head -c 600K /dev/zero >&4",
        "touch {1..60}",
        "mkdir -p $(printf 'a/%.0s' {1..45})",
    ],
)
def test_filling_the_disk_ends_the_command(open_box, filling):
    box = open_box(disk_bytes=MIB, files=50)
    assert box.run(f"{filling}; sleep 20").ended_by == "disk"


def test_on_a_full_disk_a_model_can_delete_and_then_go_on(open_box):
    box = open_box(disk_bytes=MIB)
    assert box.run("head -c 5M /dev/zero >big").ended_by == "disk"
    assert box.run("sleep 0.2; ls big") == Output("big\n", 0, ended_by="disk")
    box.run("echo more >>small")
    assert box.read("small") == b""
    assert len(box.read("big")) < 1.1 * MIB
    assert box.run("rm big") == Output("", 0)
    assert box.run("echo more >small; cat small") == Output("more\n", 0)


def test_files_handed_in_do_not_count_against_the_disk_limit(open_box):
    box = open_box(disk_bytes=MIB)
    box.write("reference_files/big", io.BytesIO(b"x" * 2 * MIB))
    assert box.run("head -c 500K reference_files/big >part") == Output("", 0)


def test_a_machine_with_a_full_disk_is_not_the_models_fault(box, monkeypatch):
    monkeypatch.setattr("blindgrade.disks.LEAST_FREE_BYTES", 1 << 70)
    with pytest.raises(SandboxFault, match="is full"):
        box.run("echo work >deliverable_files/a")


def test_nor_is_a_disk_that_has_room_again_when_the_command_ends(box, monkeypatch):
    looks = iter([False, True])
    monkeypatch.setattr("blindgrade.disks.is_full", lambda _: next(looks, False))
    with pytest.raises(SandboxFault, match="is full"):
        box.run("sleep 0.1")


def test_a_commands_own_word_counts_only_where_it_could_fill_the_disk(open_box, monkeypatch):
    box, script = open_box(disk_bytes=64 * MIB), "echo >/dev/full"
    assert "No space left" in box.run(script).text
    monkeypatch.setattr("blindgrade.disks.free_bytes", lambda _: 32 * MIB)
    with pytest.raises(SandboxFault, match="is full"):
        box.run(script)
