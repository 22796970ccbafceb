from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.documents import ScrubbedFile, scrub_file
from blindgrade.documents.scrubbing.record import Entry
from config.management.base import say
from config.management.file_command import FileCommand, process_files


class Command(FileCommand):
    help = (
        "Copy files without the metadata that says who made them, "
        "as DIR/1.docx, DIR/2.pdf and so on, in the order given."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--explain", action="store_true", help="list what each file lost")

    def handle(
        self, *, files: list[Path], out: Path, jobs: int | None, explain: bool, **options: Any
    ) -> None:
        def scrub(number: int, source: Path) -> ScrubbedFile:
            return scrub_file(source, out, stem=str(number))

        def report(source: Path, copy: ScrubbedFile) -> None:
            print(f"{copy.path}\t{source}", flush=True)
            for entry in copy.record.removed if explain else ():
                print(f"  {_describe(entry)}", flush=True)
            for entry in copy.record.left:
                say(f"{copy.path} keeps: {_describe(entry)}")
            for member in copy.record.unscrubbed:
                say(f"{copy.path} holds {member}, which could not be scrubbed and is as it was.")

        process_files(files, out=out, jobs=jobs, verb="scrubbed", work=scrub, report=report)


def _describe(entry: Entry) -> str:
    words = ": ".join(filter(None, (entry.place, entry.what, entry.value)))
    # A file's own text must not reach the terminal as control codes.
    return "".join(letter if letter.isprintable() else " " for letter in words)
