import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.text import capfirst

from accounts.refusals import require_valid
from blindgrade.errors import Refusal
from config.management.base import DataCommand, say, study_named
from config.management.study_report import table
from grading.models import Study
from grading.results.exports.formats import FORMATS
from grading.results.formatting import percent
from grading.results.loading import Results
from grading.results.looks import record_look_at
from grading.results.savings import values, wording
from grading.results.savings.entering import enter_values
from grading.results.savings.figures import SystemSavings, savings_from
from grading.results.savings.forms import ValuesForm
from grading.results.savings.inputs import Inputs
from grading.results.savings.table import sheet_of

_OF_A_SYSTEM = {"model_minutes": values.model_minutes, "model_cost": values.model_cost}


class Command(DataCommand):
    help = (
        "Show the time and money that each system would save. With values, store them, or only "
        "try them. The value `none` removes a stored one."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        for one in values.SHARED:
            flag = f"--{one.key.replace('_', '-')}"
            parser.add_argument(flag, metavar="N", help=f"{one.title}, in {one.unit}")
        for flag, what in ("--model-minutes", "minutes"), ("--model-cost", "dollars"):
            parser.add_argument(
                flag, metavar="SYSTEM=N", action="append", default=[], help=f"{what} for a run"
            )
        parser.add_argument(
            "--fallback-wage",
            choices=[*values.FALLBACK_WAGES, "none"],
            help="with no wage measured or entered, use the occupations' published median",
        )
        parser.add_argument("--tries", metavar="N", help="the most tries (default: no limit)")
        parser.add_argument(
            "--accept",
            choices=[*values.ACCEPTS, "none"],
            help=f"which rate is w (default: {values.WIN_OR_TIE})",
        )
        parser.add_argument(
            "--paper",
            action="store_true",
            help="the GDPval paper's times and costs for the expert and the review",
        )
        parser.add_argument("--what-if", action="store_true", help="try the values; store nothing")
        parser.add_argument("--automated", action="store_true", help="by automated judges' rates")
        parser.add_argument("--format", choices=FORMATS, help="write the table `savings`")

    def handle(self, *, what_if: bool, format: str | None, **options: Any) -> None:
        study = study_named(options["study"])
        results = Results(study, automated=options["automated"])
        if results.automated and not results.is_judged:
            raise Refusal(f"The study “{study}” has no automated judgments.")
        typed = _typed(study, options)
        form = ValuesForm(study, {key: one for key, one in typed.items() if one != "none"})
        require_valid(form)
        if what_if and (not typed or typed.keys() != form.given.keys()):
            raise Refusal(
                "A what-if needs values to try, such as --wage 80, and cannot remove one."
            )
        if typed and not what_if:
            enter_values(study=study, given=form.given, cleared=typed, actor=None)
            say("The values are saved.")
        inputs = Inputs(results, form.given if what_if else None)
        # Whoever only enters values has not asked for a look at the results.
        shows_figures = results.is_judged and bool(what_if or format or not typed)
        found = savings_from(inputs) if shows_figures else []
        if shows_figures:
            record_look_at(results, actor=None)
        if format:
            lines = FORMATS[format].lines(sheet_of(results, found))
            sys.stdout.buffer.writelines(line.encode() for line in lines)
        else:
            print(_described(inputs, found))
        if not results.is_judged:
            say("Savings rest on a win rate, and there is no verdict.")
        elif what_if:
            say("This is a what-if. Nothing was stored, and it is not the study’s result.")
        elif found and results.is_provisional:
            say("These results are provisional until the study is locked.")


def _typed(study: Study, options: dict[str, Any]) -> dict[str, Any]:
    keys = [*(one.key for one in values.SHARED), "fallback_wage", "tries", "accept"]
    typed = dict(values.PAPER) if options["paper"] else {}
    typed |= {key: options[key] for key in keys if options[key] is not None}
    systems = {one.name.casefold(): one for one in ValuesForm(study).systems}
    for option, quantity_of in _OF_A_SYSTEM.items():
        for pair in options[option]:
            name, _, amount = pair.rpartition("=")
            if not (system := systems.get(name.strip().casefold())):
                names = ", ".join(one.name for one in systems.values())
                raise Refusal(f"“{pair}” is not SYSTEM=N with one of these systems: {names}.")
            typed[quantity_of(system).key] = amount
    return typed


def _described(inputs: Inputs, found: list[SystemSavings]) -> str:
    given = (
        f"{capfirst(one.quantity.title)}: {wording.amount(one)} ({one.source}). {one.basis}"
        for one in inputs.all
    )
    sections = ["\n".join(given)]
    if found:
        heads = ["System", f"w: {values.ACCEPTS[inputs.accept]}", "Measure", "Naive", "Try once"]
        rows = []
        for one in found:
            cells = [f"{at} ({span})" if span else at for at, span in wording.cells(one)]
            rate = percent(one.accepted.rate)
            rows += [[one.system, rate, "time", *cells[:3]], [one.system, rate, "cost", *cells[3:]]]
        figures = table([*heads, wording.try_n(inputs.tries)], rows)
        sections = [figures, "\n".join(wording.notes(found)), *sections]
    return "\n\n".join(filter(None, sections))
