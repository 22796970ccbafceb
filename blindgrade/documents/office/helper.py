"""The program that keeps LibreOffice warm. It runs on the standard library alone.

A request is one line of JSON, and so is its reply. See `child_process`.
"""

import ctypes
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any, NoReturn

STEM = "file"
LIBRARIES = ("libmergedlo.so", "libsofficeapp.so")
# Places in the function tables of LibreOfficeKit.h, which only ever grow at the end.
DESTROY, LOAD_WITH_OPTIONS = 1, 4
SAVE_AS, DOCUMENT_TYPE, REGISTER_CALLBACK, POST_COMMAND = 2, 3, 14, 17
COMMAND_RESULT = 16
SPREADSHEET = 1
Callback = CFUNCTYPE(None, c_int, c_char_p, c_void_p)


class Kit:
    """LibreOffice, loaded into this process."""

    def __init__(self, library: Path, profile: Path) -> None:
        start = ctypes.CDLL(str(library)).libreofficekit_hook_2
        start.restype = c_void_p
        self.office = start(bytes(library.parent), profile.as_uri().encode())
        if not self.office:
            raise OSError("LibreOfficeKit did not start")
        self.results: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.callback = Callback(self._notice)

    def convert(self, source: Path, target: Path, request: dict[str, Any]) -> bool:
        load = _method(self.office, LOAD_WITH_OPTIONS, c_void_p, c_char_p, c_char_p)
        document = load(source.as_uri().encode(), b"Batch=true")
        if not document:
            return False
        try:
            _method(document, REGISTER_CALLBACK, None, Callback, c_void_p)(self.callback, None)
            is_workbook = _method(document, DOCUMENT_TYPE, c_int)() == SPREADSHEET
            if request["recalculate"] and is_workbook and not self._run(document, "CalculateHard"):
                return False
            return self._save(document, target.as_uri(), request["filter"], request["options"])
        finally:
            _method(document, DESTROY, None)()

    def _save(self, document: int, url: str, filter: str, options: str) -> bool:
        if filter.endswith("_pdf_Export"):
            save = _method(document, SAVE_AS, c_int, c_char_p, c_char_p, c_char_p)
            return bool(save(url.encode(), b"pdf", options.encode()))
        # The kit's own saveAs takes no filter name, and drops the empty fields of CSV options.
        return self._run(document, "SaveAs", URL=url, FilterName=filter, FilterOptions=options)

    def _run(self, document: int, command: str, **arguments: str) -> bool:
        typed = {name: {"type": "string", "value": value} for name, value in arguments.items()}
        post = _method(document, POST_COMMAND, None, c_char_p, c_char_p, c_bool)
        post(f".uno:{command}".encode(), json.dumps(typed).encode(), True)
        while (result := json.loads(self.results.get()))["commandName"] != f".uno:{command}":
            pass
        return result.get("success") in (True, "true")

    def _notice(self, kind: int, payload: bytes, _: int) -> None:
        if kind == COMMAND_RESULT:
            self.results.put(payload)


def _method(instance: int, place: int, returns: Any, *takes: Any) -> Callable[..., Any]:
    table = ctypes.cast(instance, POINTER(POINTER(c_void_p)))[0]
    function = CFUNCTYPE(returns, c_void_p, *takes)(table[place])
    return lambda *arguments: function(instance, *arguments)


class Office:
    """Serves requests in `home`, through the kit where asked and able, or else `soffice`."""

    def __init__(self, soffice: Path, home: Path) -> None:
        self.soffice = soffice
        self.home = home
        self.kit: Kit | None = None
        self.library = next(filter(Path.exists, map(soffice.with_name, LIBRARIES)), None)
        self.child: subprocess.Popen[bytes] | None = None

    def serve(self, request: dict[str, Any]) -> dict[str, Any]:
        work, out = self.home / "work", self.home / "work/out"
        out.mkdir(parents=True)
        # Fields print a file's name and folder, so both are always the same.
        original, wanted = Path(request["source"]), Path(request["target"])
        source, target = work / f"{STEM}{original.suffix}", out / f"{STEM}{wanted.suffix}"
        shutil.copyfile(original, source)
        _write(self.home / ".config/fontconfig/fonts.conf", request["fonts"])

        kit = self._kit(request["kit_settings"]) if request["warm"] else None
        saved = (kit.convert if kit else self._convert_cold)(source, target, request)
        written = [
            shutil.move(path, str(wanted.with_name(wanted.stem + path.name.removeprefix(STEM))))
            for path in sorted(out.iterdir())
            if saved and path.is_file()
        ]
        shutil.rmtree(work)
        return {"warm": kit is not None, "written": written}

    def _kit(self, settings: str) -> Kit | None:
        if self.library and not self.kit:
            try:
                self.kit = Kit(self.library, self._profile("warm", settings))
            except (OSError, AttributeError):
                self.library = None
        return self.kit

    def _convert_cold(self, source: Path, target: Path, request: dict[str, Any]) -> bool:
        profile = self._profile("cold", request["settings"])
        export = ":".join(filter(None, (target.suffix[1:], request["filter"], request["options"])))
        command = [str(self.soffice), f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--convert-to", export, "--outdir", str(target.parent), str(source)]
        # os.environ is as it was before the kit changed the real environment.
        self.child = subprocess.Popen(
            command, env=os.environ, stdin=subprocess.DEVNULL, start_new_session=True
        )
        status = self.child.wait()
        self.child = None
        return status == 0

    def _profile(self, name: str, settings: str) -> Path:
        _write(self.home / name / "user/registrymodifications.xcu", settings)
        return self.home / name

    def end(self) -> NoReturn:
        if child := self.child:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        shutil.rmtree(self.home, ignore_errors=True)
        os._exit(0)


def _write(path: Path, text: str) -> None:
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main(soffice: Path, home: Path) -> NoReturn:
    replies = os.fdopen(os.dup(1), "w")
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    home.mkdir(exist_ok=True)
    office = Office(soffice, home)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    # Input closes however the parent ends, and this thread sees it even in mid-conversion.
    def listen() -> None:
        try:
            for line in sys.stdin:
                requests.put(line)
        finally:
            office.end()

    threading.Thread(target=listen, daemon=True).start()
    try:
        print("{}", file=replies, flush=True)
        while True:
            print(json.dumps(office.serve(json.loads(requests.get()))), file=replies, flush=True)
    finally:
        office.end()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
