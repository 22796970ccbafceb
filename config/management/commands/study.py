import sys
from argparse import ArgumentParser
from typing import Any

from blindgrade.errors import Refusal
from config.management import blinding_report, study_report
from config.management.base import DataCommand, say, study_named
from config.management.study_actions import Run, controls, practice
from config.operations.waiting import wait_for_jobs
from grading.models import Study
from grading.studies import deciding, drafting, opening
from grading.studies.blinding.choices import Choice, choose
from grading.studies.blinding.report import ALL_VIEW, UNDECIDED_VIEW, VIEWS, report_of
from grading.studies.contents import contents_of
from grading.studies.overview import overview_of, preparing_of
from tasks.jobs.queueing import awaited_by, release_waiting_jobs
from tasks.sources.catalogue import task_set_named
from tasks.sources.models import EXPERT
from tasks.sources.tells.patterns import Kind

_ACTIONS = {
    "create": "make a draft, and show its plan",
    "status": "show the plan, the progress and the held files",
    "prepare": "scrub, render and scan the files, and retry the held ones",
    "open": "let graders begin, and prepare what is not yet prepared",
    "decide": "say what becomes of a held file",
    "blinding": "show the deliverables whose own words may give their maker away",
    "removed": "list, as CSV, what scrubbing took out of each file and what had to stay",
    "accept": "let graders see flagged deliverables as they are",
    "exclude": "leave deliverables out of the study",
    "undo": "take back the acceptance or exclusion of deliverables",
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

        def add_action(name: str, purpose: str, run: Run) -> ArgumentParser:
            action = actions.add_parser(name, help=purpose)
            action.add_argument("study", metavar="STUDY")
            action.set_defaults(run=run)
            return action

        for family in (controls, practice):
            family.add_actions(add_action)

        add = parsers["create"].add_argument
        add("--set", required=True)
        add("--system", metavar="NAME", action="append", help="default: every system in the set")
        add("--baseline", metavar="NAME", default=EXPERT, help="default: %(default)s")
        add("--graders", metavar="N", type=int, default=3, help="per comparison (default: 3)")
        add("--instructions", metavar="TEXT", default="", help="for graders, in Markdown")
        add("--strict", action="store_true", help="never show a grader the same task twice")
        add("--no-downloads", action="store_true", help="graders get previews only")
        add("--hold-flagged", action="store_true", help="hold flagged work until it is accepted")
        add("--show-closing-text", action="store_true", help="show a deliverable's text with files")

        add = parsers["decide"].add_argument
        add("file", metavar="FILE", type=int, help="its number in `study status`")
        add("choice", choices=[choice.value for choice in deciding.Choice])

        add = parsers["blinding"].add_argument
        add("--show", choices=list(VIEWS), help="default: undecided, or all with --csv")
        add("--csv", action="store_true", help="print a row for each tell")
        for name in ("blinding", "removed", "accept"):
            parsers[name].add_argument("--system", metavar="NAME", default="", help="only its work")
        for name in ("blinding", "accept"):
            parsers[name].add_argument("--kind", choices=Kind.values, help="only work with it")
        parsers["accept"].add_argument("--all", action="store_true", help="all that is undecided")
        for choice in Choice:
            count = "*" if choice == Choice.ACCEPT else "+"
            parsers[choice].add_argument(
                "numbers", metavar="NUMBER", type=int, nargs=count, help="from `study blinding`"
            )

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            for study in Study.objects.order_by("created_at"):
                print(f"{study.name}\t{study.state}")
            return
        if action == "create":
            return _create(options)
        study = study_named(options["study"])
        if run := options.get("run"):
            run(study, options)
        match action:
            case "status":
                overview = overview_of(study)
                print(study_report.describe(study, overview))
                if warning := blinding_report.warning(overview.blinding):
                    print(f"\n{warning}")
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
            case "blinding" | "removed":
                _print_report(study, action, options)
            case "accept" | "exclude" | "undo":
                _choose(study, Choice(action), options)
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
            hold_flagged=options["hold_flagged"],
        ),
    )
    say(study_report.describe(study, overview_of(study), brief=True))
    say(f"\nOpen it with: {study_report.command('open', study)}")


def _print_report(study: Study, action: str, options: dict[str, Any]) -> None:
    if study.state == Study.State.DRAFT:
        report = report_of(contents_of(study))
        if report.pending or report.outdated_job_ids:
            opening.prepare_study(study=study)
    _wait(study)
    report = report_of(contents_of(study))
    as_csv = action == "removed" or options["csv"]
    view = options.get("show") or (ALL_VIEW if as_csv else UNDECIDED_VIEW)
    rows = report.select(view=view, system=options["system"], kind=options.get("kind") or "")
    if as_csv:
        write = blinding_report.removed_csv if action == "removed" else blinding_report.tells_csv
        sys.stdout.writelines(write(report, rows))
    else:
        sys.stdout.writelines(f"{line}\n" for line in blinding_report.describe(report, rows))


def _choose(study: Study, choice: Choice, options: dict[str, Any]) -> None:
    numbers = set(options["numbers"])
    if choice == Choice.ACCEPT:
        narrowed = {"system": options["system"], "kind": options["kind"] or ""}
        if options["all"] == bool(numbers) or (numbers and any(narrowed.values())):
            raise Refusal("Give deliverables’ numbers, or else --all with any --system or --kind.")
        if options["all"]:
            rows = report_of(contents_of(study)).select(view=UNDECIDED_VIEW, **narrowed)
            numbers = {row.id for row in rows}
    if numbers:
        choose(study=study, deliverable_ids=numbers, choice=choice)
    left = report_of(contents_of(study)).undecided
    say(f"{choice.past} {study_report.counted(len(numbers), 'deliverable')}. Undecided: {left}.")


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
    _wait(study)
    contents = contents_of(study)
    say(study_report.describe_files(study, preparing_of(contents)))
    if warning := blinding_report.warning(report_of(contents)):
        say(f"\n{warning}\n")


def _wait(study: Study) -> None:
    contents = contents_of(study)
    scans = report_of(contents).job_ids
    preparations = {*preparing_of(contents).job_ids, *awaited_by(scans)}
    wait_for_jobs(preparations, description="Preparing files")
    release_waiting_jobs()
    wait_for_jobs(report_of(contents).job_ids, description="Scanning for tells")
