from argparse import ArgumentParser
from typing import Any

from accounts.refusals import require_valid
from config.management.base import DataCommand, say, study_named
from config.management.study_report import table
from grading.results.loading import Results
from grading.results.looks import record_look_at
from grading.results.planner.forms import GDPVAL, OWN, PlanForm
from grading.results.planner.outlook import Outlook, form_for, outlook_of, sizes_of


class Command(DataCommand):
    help = "Show the interval that a study can expect, and what more expert hours would buy."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        for name, field in PlanForm.base_fields.items():
            about = f"{field.label}. {field.help_text}".replace("%", "%%")
            metavar = f"{OWN}|{GDPVAL}" if name == "variance" else "N"
            parser.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=about)

    def handle(self, **options: Any) -> None:
        results = Results(study_named(options["study"]))
        asked = {name: options[name] for name in PlanForm.base_fields if options[name] is not None}
        form = form_for(next(iter(sizes_of(results).values())), asked)
        require_valid(form)
        outlook = outlook_of(results, form)
        if outlook.variance.is_look:
            record_look_at(results, actor=None)
            say(f"This look at the results is recorded. `--variance {GDPVAL}` takes none.")
        print(_described(outlook))


def _described(outlook: Outlook) -> str:
    plan = outlook.plan
    interval = f"Expect {outlook.interval} points around each system’s rate, at 95%."
    pool = f"a pool of {plan.pool:,}" if plan.pool else "a large pool"
    uses = [[use.title, round(use.hours), use.interval, use.gain] for use in outlook.uses]
    lines = [
        f"Tasks × samples × graders: {plan.tasks:,} × {plan.samples:g} × "
        f"{plan.graders_per_sample:g}, from {pool}.",
        " ".join(filter(None, [None if plan.half_width is None else interval, plan.reason])),
        f"Judgments: {outlook.judgments:,}. Expert hours: about {outlook.hours:,.0f}.",
        f"\nWhat {outlook.more_hours:,g} more hours of grading would buy, the best first:",
        outlook.why_no_use or table(["Use", "Hours", "Interval", "Change"], uses),
        f"\nVariance: {outlook.variance.basis}",
        f"A judgment takes {outlook.pace.minutes:,.1f} minutes. {outlook.pace.basis}",
    ]
    return "\n".join(lines)
