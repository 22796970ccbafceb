"""The throughput of `blindgrade preview`, against LibreOffice and pdftoppm run on file after file.

Run it as `python -m benchmarks.previews FOLDER...`. It prints the table in docs/converters.md.
Both sides get the same documents and decks, drawn at random, and are timed as whole commands.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

TYPES = (".docx", ".pptx")


def one_by_one(files: list[Path], out: Path, profile: Path) -> None:
    for number, file in enumerate(files, start=1):
        folder = out / str(number)
        soffice = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        _run([*soffice, "--convert-to", "pdf", "--outdir", str(folder), str(file)])
        for pdf in folder.glob("*.pdf"):
            _run(["pdftoppm", "-png", "-r", "150", str(pdf), str(folder / "page")])


def blindgrade(files: list[Path], out: Path, *options: str) -> None:
    command = str(Path(sys.executable).with_name("blindgrade"))
    _run([command, "preview", *map(str, files), "--out", str(out), *options])


def _run(command: list[str]) -> None:
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)


def measure(work: Callable[[Path], None], pictures: str) -> tuple[int, int, float]:
    """The files and the pages that were drawn, and the seconds that it took."""
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        work(Path(out))
        seconds = time.perf_counter() - start
        pages = list(Path(out).glob(f"*/{pictures}"))
        return len({page.parent for page in pages}), len(pages), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--files", type=int, default=40, help="how many to draw (default: 40)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = sorted(
        path for folder in options.folders for path in folder.rglob("*") if path.suffix in TYPES
    )
    if not found:
        sys.exit(f"There are no {' or '.join(TYPES)} files there.")
    files = random.Random(options.seed).sample(found, min(options.files, len(found)))

    with TemporaryDirectory() as scratch:
        os.environ["BLINDGRADE_HOME"] = str(Path(scratch, "home"))
        profile = Path(scratch, "profile")
        # Untimed: LibreOffice's first start makes its profile, and both sides fill the disk cache.
        one_by_one(files[:1], Path(scratch, "first"), profile)
        blindgrade(files[:1], Path(scratch, "second"))
        rows = {
            "`soffice`, then `pdftoppm`, file after file": measure(
                lambda out: one_by_one(files, out, profile), "*.png"
            ),
            "`blindgrade preview --jobs 1`": measure(
                lambda out: blindgrade(files, out, "--jobs", "1"), "*.webp"
            ),
            "`blindgrade preview`": measure(lambda out: blindgrade(files, out), "*.webp"),
        }

    print("| Method | Files | Pages | Seconds | Throughput |\n|---|---|---|---|---|")
    # Plain LibreOffice fails on a few files, which can only flatter its time.
    _, _, slow_seconds = next(iter(rows.values()))
    for method, (drawn, pages, seconds) in rows.items():
        ratio = slow_seconds / seconds
        print(f"| {method} | {drawn} | {pages} | {seconds:.1f} | {ratio:.1f}× |")


if __name__ == "__main__":
    main()
