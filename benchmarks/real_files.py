"""How many real files preview, and whether a result depends on the files that came before it.

Run it as `python -m benchmarks.real_files FOLDER...`. It prints the figures in docs/converters.md.
Every file is prepared twice, in two shuffled orders, and the bytes of the two results are compared.
"""

import argparse
import hashlib
import json
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from blindgrade.documents import DocumentError, preview_file, scrub_file


@dataclass(frozen=True)
class Result:
    seconds: float
    cause: str = ""
    download: str = ""
    preview: str = ""


def prepare(source: Path) -> Result:
    start = time.perf_counter()
    with TemporaryDirectory() as scratch:
        try:
            scrubbed = scrub_file(source, Path(scratch), stem="file")
            preview = preview_file(scrubbed, Path(scratch, "preview"))
        except DocumentError as error:
            return Result(time.perf_counter() - start, cause=str(error))
        shown = [json.dumps(preview.layout), *(_digest(part.path) for part in preview.parts)]
        return Result(time.perf_counter() - start, "", _digest(scrubbed.path), " ".join(shown))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def prepare_all(files: list[Path], *, seed: int, jobs: int) -> dict[Path, Result]:
    order = random.Random(seed).sample(files, len(files))
    with ThreadPoolExecutor(jobs) as threads:
        results = tqdm(threads.map(prepare, order), total=len(order), leave=False, disable=None)
        return dict(zip(order, results, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    parser.add_argument("--types", nargs="+", metavar=".EXT", help="only these")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    files = sorted(
        path
        for folder in options.folders
        for path in folder.rglob("*")
        if path.is_file() and (not options.types or path.suffix.lower() in options.types)
    )
    first = prepare_all(files, seed=1, jobs=options.jobs)
    failed = [path for path in files if first[path].cause]
    print(f"Previewed: {len(files) - len(failed):,} of {len(files):,}")
    for path in failed:
        print(f"  {path}: {first[path].cause}")
    slowest = max(files, key=lambda path: first[path].seconds)
    median = statistics.median(result.seconds for result in first.values())
    print(
        f"Seconds: median {median:.2f}, most {first[slowest].seconds:.0f} ({slowest})", flush=True
    )

    second = prepare_all(files, seed=2, jobs=options.jobs)
    for what in ("cause", "download", "preview"):
        changed = [p for p in files if getattr(first[p], what) != getattr(second[p], what)]
        print(f"A different {what} in another order: {len(changed)}")
        for path in changed:
            print(f"  {path}")


if __name__ == "__main__":
    main()
