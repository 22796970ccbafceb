"""Studies of plain texts, which need no converter, and scripted judges for them."""

import re

import pytest

from grading.autograder.models import Assessment
from grading.models import Candidate
from grading.studies.autograding.controls import start_autograding
from tasks.sources.models import Origin
from tests import cast
from tests.generation import model_system
from tests.model_server import ModelServer, answer, error

TOO_LONG = error(400, "This model's maximum context length is 4096 tokens.")


def texts_by(system, *task_ids, text="Work by {system} on {task}."):
    return [
        {"task_id": one, "deliverable_text": text.format(system=system, task=one)}
        for one in task_ids
    ]


def text_study(folder, *task_ids, work=None, columns=None, **options):
    """The system "new" against the baseline "old"."""
    tasks = [cast.task(one, deliverable_files={}, **(columns or {})) for one in task_ids]
    submissions = {name: texts_by(name, *task_ids) for name in ("old", "new")} | (work or {})
    return cast.running_study(folder, tasks, submissions, baseline="old", **options)


def shown_to(request):
    """Each deliverable's text, by its label."""
    fence = r"<<<BEGIN DELIVERABLE (\w) (\w+)>>>(.*?)<<<END DELIVERABLE \1 \2>>>"
    return {label: text for label, _, text in re.findall(fence, request.prompts[0], re.DOTALL)}


def says(verdict, **options):
    return answer({"critique": "It is clearer.", "verdict": verdict}, **options)


def prefers(system):
    def script(request):
        return says("A" if f"by {system} " in shown_to(request)["A"] else "B")

    return script


@pytest.fixture
def server():
    """A test may replace its `script`."""
    with ModelServer(prefers("new")) as started:
        yield started


def judge_at(server, name="judge", **model):
    return model_system(server, name, model={"model": name} | model)


def judged(study, *systems, **options):
    start_autograding(study=study, systems=systems, **options)
    cast.run_jobs()
    return list(Assessment.objects.filter(judge__study=study).order_by("pk"))


def by_system(comparison_id, by_position):
    candidates = Candidate.objects.filter(comparison=comparison_id)
    return {
        Origin.objects.get(deliverable=one.deliverable_id).system.name: by_position[one.position]
        for one in candidates
    }
