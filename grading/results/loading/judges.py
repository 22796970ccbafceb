"""A study's automated judges, and which of them count."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q

from blindgrade.errors import Refusal
from grading.autograder.models import Judge
from grading.models import Grader, Judgment, Study


@dataclass(frozen=True)
class AutomatedJudge:
    grader_id: int
    name: str
    is_outdated: bool
    """The same model has judged with a later prompt. Counting both would count the model twice."""


def judges_in(study: Study) -> list[AutomatedJudge]:
    """Those that have given a verdict, by name."""
    has_judged = Exists(Judgment.objects.filter(grader=OuterRef("pk"), comparison__study=study))
    graders = Grader.objects.filter(Q(study=study) | Q(study=None), is_automated=True)
    found = {one.pk: one.pseudonym for one in graders.filter(has_judged)}
    if not found:
        return []
    run_here = Judge.objects.filter(study=study).order_by("prompt_version")
    versions = [row for row in run_here.values_list("configuration", "grader") if row[1] in found]
    outdated = {grader for _, grader in versions} - set(dict(versions).values())
    judges = (AutomatedJudge(pk, name, pk in outdated) for pk, name in found.items())
    return sorted(judges, key=lambda one: (one.name.casefold(), one.name))


def judge_named(name: str, judges: list[AutomatedJudge], study: Study) -> AutomatedJudge:
    if found := [one for one in judges if one.name.casefold() == name.strip().casefold()]:
        return found[0]
    others = f" Choose from: {', '.join(one.name for one in judges)}." if judges else ""
    raise Refusal(f"The study “{study}” has no verdicts by a judge “{name}”.{others}")
