import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand, say, study_named
from grading.models import Study
from grading.results.exports import TABLES, export_table
from grading.results.exports.catalogue import Shows
from grading.results.exports.formats import FORMATS
from grading.results.groups import BREAKDOWNS


class Command(DataCommand):
    help = "Write one of a study's tables as CSV or JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("table", metavar="TABLE", help=", ".join(TABLES))
        parser.add_argument(
            "--by", default="", help=f"{', '.join(BREAKDOWNS)}; for win-rates and head-to-head"
        )
        parser.add_argument(
            "--out", metavar="FILE", type=Path, help="a file (default: standard output)"
        )
        parser.add_argument(
            "--format",
            choices=FORMATS,
            help="default: json if FILE ends in .json, and otherwise csv",
        )
        parser.add_argument(
            "--automated",
            action="store_true",
            help="the automated judges' results, not the people's",
        )

    def handle(self, *, table: str, by: str, out: Path | None, **options: Any) -> None:
        study = study_named(options["study"])
        automated = options["automated"]
        format = options["format"] or ("json" if out and out.suffix.lower() == ".json" else "csv")
        lines = export_table(
            study=study, table=table, by=by, actor=None, automated=automated, format=format
        )
        if out is None:
            sys.stdout.buffer.writelines(line.encode() for line in lines)
            sys.stdout.buffer.flush()
        else:
            try:
                with out.open("w", encoding="utf-8", newline="") as file:
                    file.write(FORMATS[format].file_starts_with)
                    file.writelines(lines)
            except OSError as error:
                raise Refusal(f"{out} cannot be written: {error.strerror}.") from error
            say(f"Wrote {out}.")
        if study.state != Study.State.LOCKED and TABLES[table].shows != Shows.PEOPLE:
            say("These results are provisional until the study is locked.")
        if study.is_imported and TABLES[table].shows != Shows.PEOPLE:
            say("These votes were imported, and not blinded here.")
