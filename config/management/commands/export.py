import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.errors import Refusal
from config.management.base import DataCommand, say, study_named
from config.management.publishing import write_publication
from grading.models import Study
from grading.results.charts import PICTURE_TYPES
from grading.results.exports import TABLES, export_table
from grading.results.exports.catalogue import Shows
from grading.results.exports.formats import FORMATS
from grading.results.groups import BREAKDOWNS
from grading.results.loading import Results
from grading.results.publications import PUBLICATIONS


class Command(DataCommand):
    help = "Write a study's table as CSV or JSON, or its report, workbook, votes or a chart."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("table", metavar="TABLE", help=", ".join([*TABLES, *PUBLICATIONS]))
        parser.add_argument(
            "--by",
            default="",
            help=f"{', '.join(BREAKDOWNS)}; for win-rates, head-to-head and chart-heat-map",
        )
        parser.add_argument(
            "--out", metavar="FILE", type=Path, help="a file (default: standard output)"
        )
        parser.add_argument(
            "--format",
            choices=[*FORMATS, *PICTURE_TYPES],
            help="default: as FILE ends, and otherwise csv for a table and svg for a chart",
        )
        parser.add_argument(
            "--automated",
            action="store_true",
            help="the automated judges' results, not the people's",
        )

    def handle(self, *, table: str, by: str, out: Path | None, **options: Any) -> None:
        study = study_named(options["study"])
        automated = options["automated"]
        if table in PUBLICATIONS or table.startswith("chart"):
            results = Results(study, automated=automated)
            write_publication(results, name=table, format=options["format"] or "", by=by, out=out)
            return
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
