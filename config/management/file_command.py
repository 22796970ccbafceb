from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from django.core.management.base import BaseCommand
from tqdm import tqdm

from blindgrade.documents import DocumentError
from blindgrade.documents.batch import Made, work_through
from blindgrade.errors import Refusal
from config.management.base import DataCommand, say


class FileCommand(BaseCommand):
    """Turns files into numbered results in a folder. It needs no study and no database."""

    requires_system_checks = []
    suppressed_base_arguments = DataCommand.suppressed_base_arguments

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True)
        parser.add_argument(
            "--jobs", metavar="N", type=int, help="files at a time (default: one for each core)"
        )


def process_files(
    files: list[Path],
    *,
    out: Path,
    jobs: int | None,
    verb: str,
    work: Callable[[int, Path], Made],
    report: Callable[[Path, Made], None],
) -> None:
    """Report on each file in the order given, and refuse at the end if any of them failed."""
    if jobs is not None and jobs < 1:
        raise Refusal("--jobs must be 1 or more.")
    _make_folder(out, files)
    outcomes = work_through(files, work, at_once=jobs)
    bar = tqdm(outcomes, total=len(files), unit="file", delay=1, leave=False, disable=None)
    failures = 0
    for outcome in sorted(bar, key=lambda outcome: outcome.number):
        if isinstance(outcome.made, DocumentError):
            failures += 1
            say(f"File {outcome.number}, {outcome.source}: {outcome.made}")
        else:
            report(outcome.source, outcome.made)
    if failures:
        raise Refusal(f"{failures:,} of {len(files):,} could not be {verb}.")


def _make_folder(out: Path, files: list[Path]) -> None:
    folder, numbers = out.resolve(), {str(number) for number in range(1, len(files) + 1)}
    for file in files:
        for path in (file.resolve(), file.parent.resolve() / file.name):
            inside = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
            if inside and Path(inside[0]).stem in numbers:
                raise Refusal(f"{file} could be overwritten. Choose another folder for --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"The folder {out} cannot be made: {error.strerror}.") from error
