"""Scrub every file in some folders, look for what is left, and compare the pages.

Run it as `python -m benchmarks.scrubbing FOLDER...`. It prints the tables in docs/scrubbing.md,
then each file that was refused, kept a channel or changed its look. It needs exiftool, unzip,
poppler, LibreOffice and bubblewrap.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import socket
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tqdm import tqdm

from benchmarks import leftovers, looks
from benchmarks.leftovers import Finding
from blindgrade.documents import DocumentError
from blindgrade.documents.scrubbing.whole_file import scrub_whole_file

FILES_PER_BATCH = 12


@dataclass
class Result:
    path: Path
    refusal: str = ""
    seconds: float = 0
    before: list[Finding] = field(default_factory=list)
    after: list[Finding] = field(default_factory=list)
    verdict: str = ""
    difference: str = ""


def examine(paths: list[Path], *, channels: bool, pages: bool) -> list[Result]:
    results = [Result(path) for path in paths]
    findings_of: dict[Path, list[Finding]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, result in enumerate(results):
            folder = Path(scratch, str(number))
            folder.mkdir()
            started = time.perf_counter()
            try:
                copy = scrub_whole_file(result.path, folder, extension=result.path.suffix)
            except DocumentError as error:
                result.refusal = str(error)
                continue
            result.seconds = time.perf_counter() - started
            if pages and looks.has_pages(copy.format):
                result.verdict, result.difference = looks.compare(result.path, copy, folder)
            sides = {"old": (result.path, result.before), "new": (copy.path, result.after)}
            for side, (path, findings) in sides.items() if channels else ():
                found, files = leftovers.look_inside(path, folder / side)
                findings += found
                findings_of |= dict.fromkeys(files, findings)
        for path, found in leftovers.read_tags(list(findings_of)).items() if findings_of else ():
            findings_of[path] += found
    return results


def report(results: list[Result]) -> None:
    scrubbed = [result for result in results if not result.refusal]
    seconds = [result.seconds for result in scrubbed] or [0]
    print(f"{len(scrubbed):,} of {len(results):,} files were scrubbed.", end=" ")
    print(f"Median {statistics.median(seconds) * 1000:.0f} ms, longest {max(seconds):.1f} s.")
    before = Counter(channel for result in scrubbed for channel in dict(result.before))
    after = Counter(channel for result in scrubbed for channel in dict(result.after))
    if before or after:
        print("\n| Channel | Originals | Copies |\n|---|---|---|")
        for channel in sorted(before | after):
            print(f"| {channel} | {before[channel]} | {after[channel]} |")
    if verdicts := Counter(result.verdict for result in scrubbed if result.verdict):
        print("\n| Pages before and after | Files | Share |\n|---|---|---|")
        for verdict, count in verdicts.most_common():
            print(f"| {verdict} | {count} | {count / verdicts.total():.1%} |")
    print()
    for result in results:
        if result.refusal:
            print(f"Refused: {result.path}: {result.refusal}")
        for channel, evidence in dict(result.after).items():
            print(f"Left: {result.path}: {channel}: {evidence}")
        if result.verdict not in {"", looks.IDENTICAL}:
            print(f"{result.verdict}: {result.path}: {result.difference}")


def leave_the_network() -> None:
    """Originals are opened as they are, and LibreOffice would fetch what they link to."""
    if os.environ.get("BENCHMARK_OFFLINE") or len(socket.if_nameindex()) == 1:
        return
    if not (bwrap := shutil.which("bwrap")):
        sys.exit("bubblewrap is not installed. Install it with: sudo apt-get install bubblewrap")
    offline = [bwrap, "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    os.execve(bwrap, [*offline, *sys.orig_argv], {**os.environ, "BENCHMARK_OFFLINE": "1"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER", help="or single files")
    parser.add_argument("--only", choices=["channels", "pages"], help="skip the other check")
    parser.add_argument("--sample", type=int, help="this many files, always the same ones")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    if missing := [path for path in options.paths if not path.exists()]:
        parser.error(f"{missing[0]} does not exist")
    leave_the_network()
    found = (path for given in options.paths for path in [given, *given.rglob("*")])
    paths = sorted({path.absolute() for path in found if path.is_file()})
    random.Random(0).shuffle(paths)
    paths = paths[: options.sample]
    batches = [paths[at : at + FILES_PER_BATCH] for at in range(0, len(paths), FILES_PER_BATCH)]
    work = partial(examine, channels=options.only != "pages", pages=options.only != "channels")
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        done = tqdm(pool.map(work, batches), total=len(batches), unit="batch", disable=None)
        results = [result for batch in done for result in batch]
    report(sorted(results, key=lambda result: result.path))


if __name__ == "__main__":
    main()
