"""The memory that the web server and the worker take for an upload as large as GDPval.

Run it on Linux as `python -m benchmarks.large_upload`. It needs 8 GB of disk. With DATABASE_URL,
REDIS_URL and BLINDGRADE_S3_BUCKET set, the worker gets a data folder of its own. It prints the
figures in docs/tasks.md.
"""

import argparse
import os
import random
import re
import socket
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from django.test import Client

from benchmarks.set_pages import administrator

TASKS = 220
_WEB = "import sys, config.operations.web as web; web.run_web_server(*sys.argv[1:])"
_TOKEN = "t" * 32


def write_archive(path: Path, megabytes: int) -> None:
    """One file has 30% of the bytes, as in GDPval."""
    block = random.Random(0).randbytes(1000**2)
    sizes = [megabytes * 0.3, *[megabytes * 0.7 / (TASKS - 1)] * (TASKS - 1)]
    rows = "".join(f"task-{number},Write.,{number}.mp4\n" for number in range(TASKS))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("tasks.csv", f"task_id,prompt,reference_files\n{rows}")
        for number, size in enumerate(sizes):
            with archive.open(f"{number}.mp4", "w", force_zip64=True) as file:
                file.write(str(number).encode() + block[: int(size % 1 * len(block))])
                for _ in range(int(size)):
                    file.write(block)


def send(path: Path, port: int, client: Client) -> None:
    """Post the form as a browser does."""
    part = "--edge\r\nContent-Disposition: form-data; name="
    head = (
        f'{part}"csrfmiddlewaretoken"\r\n\r\n{_TOKEN}\r\n{part}"set_name"\r\n\r\nLarge\r\n'
        f'{part}"file"; filename="{path.name}"\r\n\r\n'
    ).encode()
    tail = b"\r\n--edge--\r\n"
    headers = {
        "Content-Type": "multipart/form-data; boundary=edge",
        "Content-Length": str(len(head) + path.stat().st_size + len(tail)),
        "Cookie": f"csrftoken={_TOKEN}; sessionid={client.cookies['sessionid'].value}",
    }
    server = HTTPConnection("127.0.0.1", port)
    with path.open("rb") as file:
        body = chain([head], iter(lambda: file.read(1024**2), b""), [tail])
        server.request("POST", "/sets/import/", body, headers)
    assert server.getresponse().status == 302


def peak_megabytes(pid: int) -> int:
    """Of the largest among a process and its descendants."""
    peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for path in lists for child in path.read_text().split()]
    return max([0, *(int(size) // 1024 for size in peak), *map(peak_megabytes, children)])


@contextmanager
def running(*command: str, home: Path) -> Iterator[int]:
    with subprocess.Popen(command, env=os.environ | {"BLINDGRADE_HOME": str(home)}) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def await_server(port: int) -> None:
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)


def await_state(wanted: str) -> None:
    uploads = import_module("tasks.sources.uploads")
    while (standing := uploads.standing_of(uploads.recent_uploads().get())).is_busy:
        time.sleep(0.5)
    assert standing.state == wanted, standing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2300)
    megabytes = parser.parse_args().megabytes
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder:
        client = administrator(home := Path(folder, "web"))
        apart = Path(folder, "worker") if os.environ.get("BLINDGRADE_S3_BUCKET") else home
        command = str(Path(sys.executable).with_name("blindgrade"))
        with (
            running(sys.executable, "-c", _WEB, "127.0.0.1", str(port), home=home) as web,
            running(command, "worker", "--lane", "files", home=apart) as worker,
        ):
            write_archive(archive := Path(folder, "set.zip"), megabytes)
            await_server(port)
            send(archive, port, client)
            uploads = import_module("tasks.sources.uploads")
            await_state("ready")
            uploads.confirm_import(upload=uploads.recent_uploads().get(), actor=None)
            await_state("done")
            print(f"Web server: {peak_megabytes(web)} MB. Worker: {peak_megabytes(worker)} MB.")


if __name__ == "__main__":
    main()
