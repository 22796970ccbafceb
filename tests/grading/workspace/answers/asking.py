"""Studies that ask more than a verdict."""

import json

from tests import cast

QUESTIONS = {
    "ask_confidence": True,
    "loss_reasons": ("Accuracy", "Formatting"),
    "ask_severity": True,
    "ask_specification": True,
}
FAULT = {"score": -10, "criterion": "Invents a figure"}


def opened(folder, items=(), *, sides=2, **options):
    """A grader, and the address of their first grading page."""
    submissions = {f"model{n}": cast.work_by(f"model{n}", "memo") for n in range(1, sides)}
    tasks = [cast.task("memo", rubric_json=json.dumps(list(items)))]
    design = "ranking" if sides > 2 else "baseline"
    client = cast.grader(cast.running_study(folder, tasks, submissions, design=design, **options))
    return client, cast.next_pair(client)


def as_shown(url, field):
    """What the judgment holds for A, then for B, and so on."""
    judgment = cast.assignment_at(url).judgment
    return [getattr(judgment, field)[position] for position in judgment.display_order]
