import codecs
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from config.management.base import DataCommand, say, study_named
from config.management.study_actions.waiting import is_confirmed
from grading.results.adoption.downloads import FILE_FORMATS, log_file, study_file
from grading.results.adoption.tables import LOG_TABLES
from grading.results.caveats import caveats_of
from grading.results.loading import Results
from grading.results.publications import Published
from tasks.adoption.figures import Adoption
from tasks.adoption.logs import delete_log, log_named
from tasks.adoption.models import ChatLog
from tasks.adoption.wording import MODEL_LABELLED, warnings_of

_LISTED = ("name", "chats", "chats_done", "work_chats", "work_filter", "embedding_model")


class Command(DataCommand):
    help = "List, export and delete the chat logs that `import chats` has mapped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="every log, as CSV")
        export = actions.add_parser("export", help="a log's figures")
        compare = actions.add_parser("compare", help="its figures beside a study's win rates")
        delete = actions.add_parser("delete", help="remove a log's mapping")
        for action in (export, compare, delete):
            action.add_argument("name", metavar="NAME")
        export.add_argument("table", metavar="TABLE", help=", ".join(LOG_TABLES))
        compare.add_argument("--study", required=True)
        compare.add_argument("--system", default="", help="for a chart (default: the best)")
        compare.add_argument("--automated", action="store_true", help="automated judges' rates")
        compare.add_argument("--judge", default="", metavar="NAME", help="only this judge's")
        for action in (export, compare):
            action.add_argument("--out", metavar="FILE", type=Path, help="default: standard output")
            action.add_argument(
                "--format", choices=FILE_FORMATS, help="default: as FILE ends, and otherwise csv"
            )
        delete.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            sys.stdout.writelines(write_csv(_LISTED, ChatLog.objects.values_list(*_LISTED)))
            return
        log = log_named(options["name"])
        if action == "delete":
            if not (options["yes"] or is_confirmed(f"Delete “{log}”?")):
                raise Refusal("Nothing was deleted.")
            delete_log(log=log, actor=None)
            say(f"Deleted “{log}”.")
            return
        out, caveats = options["out"], []
        format = options["format"] or (out and out.suffix[1:].lower()) or "csv"
        if format == "png" and not out and sys.stdout.isatty():
            raise Refusal("A terminal cannot show PNG. Add --out FILE.png.")
        if action == "export":
            made = log_file(log, table=options["table"], format=format, actor=None)
        else:
            study = study_named(options["study"])
            results = Results(study, automated=options["automated"], judge=options["judge"])
            made = study_file(results, log, format=format, system=options["system"], actor=None)
            caveats = caveats_of(results)
        _write(made, out)
        for line in [*caveats, MODEL_LABELLED, *warnings_of(Adoption(log))]:
            say(line)


def _write(made: Published, out: Path | None) -> None:
    content = made.file.read()
    if out is None:
        sys.stdout.buffer.write(content.removeprefix(codecs.BOM_UTF8))
        sys.stdout.buffer.flush()
        return
    try:
        out.write_bytes(content)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}.") from error
    say(f"Wrote {out}.")
