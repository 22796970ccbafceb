import sys
from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from config.management import study_report
from config.management.base import DataCommand, say, study_named
from config.operations.waiting import wait_for_jobs
from grading.models import Study
from grading.studies import deciding, drafting, opening
from grading.studies.contents import contents_of
from grading.studies.overview import overview_of, preparing_of
from tasks.sources.catalogue import task_set_named
from tasks.sources.models import EXPERT

_ACTIONS = {
    "create": "make a draft, and show its plan",
    "status": "show the plan, the progress and the held files",
    "prepare": "scrub and render the files, and retry the held ones",
    "open": "let graders begin, and prepare what is not yet prepared",
    "decide": "say what becomes of a held file",
    "lock": "take no more verdicts, and make the results final",
    "discard": "delete a draft",
}


class Command(DataCommand):
    help = "Create, open, inspect and lock studies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="list the studies")
        parsers = {name: actions.add_parser(name, help=text) for name, text in _ACTIONS.items()}
        for action in parsers.values():
            action.add_argument("study", metavar="STUDY")

        add = parsers["create"].add_argument
        add("--set", required=True)
        add("--system", metavar="NAME", action="append", help="default: every system in the set")
        add("--baseline", metavar="NAME", default=EXPERT, help="default: %(default)s")
        add("--graders", metavar="N", type=int, default=3, help="per comparison (default: 3)")
        add("--instructions", metavar="TEXT", default="", help="for graders, in Markdown")
        add("--strict", action="store_true", help="never show a grader the same task twice")
        add("--no-downloads", action="store_true", help="graders get previews only")
        add("--show-closing-text", action="store_true", help="show a deliverable's text with files")

        add = parsers["decide"].add_argument
        add("file", metavar="FILE", type=int, help="its number in `study status`")
        add("choice", choices=[choice.value for choice in deciding.Choice])

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            for study in Study.objects.order_by("created_at"):
                print(f"{study.name}\t{study.state}")
            return
        if action == "create":
            return _create(options)
        study = study_named(options["study"])
        match action:
            case "status":
                print(study_report.describe(study, overview_of(study)))
            case "prepare":
                opening.prepare_study(study=study)
                _finish_preparing(study)
            case "open":
                study = opening.open_study(study=study)
                opening.prepare_study(study=study)
                _finish_preparing(study)
                say(f"The study “{study}” is open. Invite graders with `blindgrade invite`.")
            case "decide":
                choice = deciding.Choice(options["choice"])
                deciding.decide(study=study, file_id=options["file"], choice=choice)
                _finish_preparing(study)
            case "lock":
                _lock(study)
            case "discard":
                drafting.discard_study(study=study)
                say(f"The draft “{study}” is discarded.")


def _create(options: dict[str, Any]) -> None:
    study = drafting.create_study(
        name=options["study"],
        task_set=task_set_named(options["set"]),
        system_names=options["system"] or (),
        baseline_name=options["baseline"],
        options=drafting.Options(
            graders_per_comparison=options["graders"],
            instructions=options["instructions"],
            allow_downloads=not options["no_downloads"],
            show_closing_text=options["show_closing_text"],
            strict=options["strict"],
        ),
    )
    say(study_report.describe(study, overview_of(study), brief=True))
    say(f"\nOpen it with: {study_report.command('open', study)}")


def _lock(study: Study) -> None:
    overview = overview_of(study)
    if overview.in_hand and study.state == Study.State.OPEN:
        say(f"Pairs in graders’ hands, which will not count: {overview.in_hand}.")
        if sys.stdin.isatty():
            say("Lock the study all the same? [y/N]")
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise Refusal("The study stays open.")
    opening.lock_study(study=study)
    say(f"The study “{study}” is locked.")


def _finish_preparing(study: Study) -> None:
    wait_for_jobs(preparing_of(contents_of(study)).job_ids, description="Preparing files")
    say(study_report.describe_files(study, preparing_of(contents_of(study))))
