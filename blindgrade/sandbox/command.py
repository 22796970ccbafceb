"""One command's processes, from their start until the last of them is gone."""

import json
import os
import random
import select
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from blindgrade.sandbox.errors import SandboxFault
from blindgrade.sandbox.furnishing import KIT, WORK
from blindgrade.sandbox.output import HeadAndTail
from blindgrade.sandbox.system_calls import seccomp_filter

MOST_CORES = 4
OPEN_FILES = 1024
SECONDS_TO_DIE = 30
_READY = b"\0"


class Command:
    def __init__(self, pipe: BinaryIO, printed: HeadAndTail) -> None:
        self.first_pid = 0
        self.began = False
        """Whether the shell got as far as the model's own words."""
        self.is_over = False
        """bubblewrap holds the pipe too, so the output ends only when it does."""
        self.exit_code = 0
        self._pipe, self._printed = pipe, printed
        self._poll = select.poll()
        self._poll.register(pipe, select.POLLIN)

    def listen(self, seconds: float) -> bool:
        """Take in output, waiting at most so long. False once there can be no more."""
        if not self._poll.poll(max(0, seconds) * 1000):
            return True
        chunk = self._pipe.read(1 << 16)
        if not self.began and _READY in chunk:
            self.began = True
            self._printed.add(chunk.replace(_READY, b"", 1))
        else:
            self._printed.add(chunk)
        self.is_over = not chunk
        return not self.is_over

    def drain(self) -> None:
        while self._poll.poll(0) and self.listen(0):
            pass


@contextmanager
def running(line: list[str], printed: HeadAndTail, *, file_bytes: int) -> Iterator[Command]:
    """Run the kit's `command`. bubblewrap dies with its thread, so the block must stay in it."""
    # The first byte tells a failed start from a failed command. Writing it also ends a shell
    # whose worker died before bubblewrap had tied their lives together.
    start = (
        f"ulimit -f {file_bytes // 1024} 2>&-; ulimit -n {OPEN_FILES} 2>&-; umask 022; "
        f"cd {WORK} && printf '\\0' || exit; . {KIT}/command"
    )
    with ExitStack() as ours:
        with ExitStack() as theirs:
            output, their_output = _pipe(ours, theirs)
            report, their_report = _pipe(ours, theirs)
            their_gate, gate = _pipe(theirs, ours)
            # Opening /dev/stdout checks the pipe's permissions, and the user inside may differ.
            os.fchmod(their_output.fileno(), 0o622)
            passed = {"--info-fd": their_report.fileno(), "--block-fd": their_gate.fileno()}
            if rules := seccomp_filter():
                their_rules, sending = _pipe(theirs, theirs)
                sending.write(rules)
                sending.close()
                passed["--seccomp"] = their_rules.fileno()
            options = [word for flag, number in passed.items() for word in (flag, str(number))]
            process = subprocess.Popen(
                [line[0], *options, *line[1:], "bash", "-c", start],
                env={},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=their_output,
                stderr=their_output,
                pass_fds=list(passed.values()),
                start_new_session=True,
            )
        command = Command(output, printed)
        try:
            # There is no report when bubblewrap refuses to start.
            with suppress(ValueError):
                command.first_pid = json.loads(report.read())["child-pid"]
                _make_modest(command.first_pid)
            gate.close()
            yield command
        finally:
            command.exit_code = _end(process, command)
        command.drain()


def _pipe(reader: ExitStack, writer: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    """Both ends, each closed by its own stack."""
    read, write = os.pipe()
    ends = os.fdopen(read, "rb", 0), os.fdopen(write, "wb", 0)
    return reader.enter_context(ends[0]), writer.enter_context(ends[1])


def _make_modest(pid: int) -> None:
    """Set what the first process's children inherit, while it waits at the gate."""
    with suppress(OSError):
        # When the machine runs out of memory, these die before the worker or the database.
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
    with suppress(OSError):
        # ffmpeg starts threads for every core that it sees, which would meet the process limit.
        if len(cores := sorted(os.sched_getaffinity(0))) > MOST_CORES:
            os.sched_setaffinity(pid, random.sample(cores, MOST_CORES))


def _end(process: subprocess.Popen[bytes], command: Command) -> int:
    if not command.is_over and process.poll() is None:
        with suppress(ProcessLookupError):
            os.kill(command.first_pid or process.pid, signal.SIGKILL)
    try:
        code = process.wait(SECONDS_TO_DIE)
    except subprocess.TimeoutExpired:
        process.kill()
        raise SandboxFault("A sandbox's processes did not end when they were killed.") from None
    return 128 - code if code < 0 else code
