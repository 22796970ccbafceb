"""Studies with known results, and what is published of them."""

import json
from base64 import b64decode

from bs4 import BeautifulSoup

from grading.models import Guess, Study
from grading.results.loading import Results
from grading.results.publications import publish
from grading.results.savings import values
from grading.results.savings.entering import enter_values
from grading.studies.votes import import_judgments
from tasks.sources.models import System
from tests.cast import task
from tests.grading.results.judging import comparisons_of, judge, study_of


def published(study, name, *, automated=False, actor=None, **options):
    results = Results(Study.objects.get(pk=study.pk), automated=automated)
    with publish(results, name=name, actor=actor, **options).file as file:
        return file.read()


def report_on(study, **options):
    return BeautifulSoup(published(study, "report", **options), "lxml")


def without_painting(monkeypatch):
    """A picture is then only its words, which saves most of the time that it takes."""

    def saved(canvas, format, *, title, description):
        texts = (one.get_text() for one in canvas.figure.artists if hasattr(one, "get_text"))
        return " ".join([title, description, *texts]).encode()

    monkeypatch.setattr("grading.results.charts.canvas.Canvas.saved", saved)


def pictures_in(report):
    return [b64decode(img["src"].partition("base64,")[2]).decode() for img in report.select("img")]


def study_of_votes(folder, outcomes, *, name="votes", occupation=lambda number: ""):
    """Each system has a letter for each task against `base`: it won, tied or lost, or "-"."""
    winners = {"w": "model_a", "t": "tie", "l": "model_b"}
    votes = [
        {"task_id": number, "model_a": system, "model_b": "base", "winner": winners[letter]}
        | {"grader": f"Voter {number % 10}", "occupation": occupation(number)}
        for system, letters in outcomes.items()
        for number, letter in enumerate(letters)
        if letter != "-"
    ]
    path = folder / f"{name}.jsonl"
    path.write_text("\n".join(map(json.dumps, votes)))
    return import_judgments(path=path, study_name=name, baseline_name="base").study


def blinded_study(folder, **options):
    """Of five tasks, x wins three and y ties one, by two graders who agree."""
    rubric = json.dumps([{"score": 2, "criterion": "Has a total"}])
    tasks = [task(name, rubric_json=rubric, expert_hours=5) for name in "abcde"]
    asked = {"rubric": "scored", "ask_guess": True, "loss_reasons": ["Accuracy"]}
    study = study_of(folder, tasks, {"x": 1, "y": 1}, design="ranking", **asked | options)
    for task_id, *ranks in [
        ("a", 1, 2, 2),
        *((one, 1, 2, 3) for one in "bc"),
        *((one, 2, 1, 3) for one in "de"),
    ]:
        by_system = dict(zip(("x", "expert", "y"), ranks, strict=True))
        answers = {
            "rubric_marks": {one: ["not-met" if n > 2 else "met"] for one, n in by_system.items()},
            "reasons": {one: ["Accuracy"] if n > 1 else [] for one, n in by_system.items()},
        }
        for name in ("annika", "bashir"):
            given = judge(
                comparisons_of(study, task_id)[0], name, by_system, seconds=5400, **answers
            )
            Guess.objects.create(assignment=given.assignment, answer="one", position=0)
    return study


def enter_minutes(study, **by_system):
    keys = {values.model_minutes(System.objects.get(name=n)).key: m for n, m in by_system.items()}
    enter_values(study=study, given=keys, actor=None)
