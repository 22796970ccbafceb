"""Newer patterns scan again, and an acceptance covers only what its page showed."""

import pytest

from config.management.blinding_report import warning
from grading.studies.blinding.report import report_of
from grading.studies.contents import contents_of
from grading.studies.opening import lock_study, open_study, prepare_study
from tasks.models import Job, Rendition
from tasks.sources.tells.patterns import PATTERNS, PATTERNS_VERSION, Kind, pattern
from tests import cast
from tests.cast import grader, page, words
from tests.grading.studies.test_blinding_report import (
    PLAIN,
    TELL,
    choose,
    draft_of,
    graded_tasks,
    report,
    scanned,
    statuses,
)

pytestmark = pytest.mark.django_db

MISSED = {"Memo.md": "Work by model on it. Beep boop."}
BOTH = {"Memo.md": "As an AI, I agree. Beep boop."}


@pytest.fixture
def upgrade(monkeypatch):
    def install_better_patterns():
        better = (*PATTERNS, pattern(Kind.ASSISTANT, "beep", "beep boop"))
        monkeypatch.setattr("tasks.sources.tells.scanning.PATTERNS", better)
        for module in ("tasks.sources.tells.scanning", "grading.studies.blinding.standing"):
            monkeypatch.setattr(f"{module}.PATTERNS_VERSION", PATTERNS_VERSION + 1)

    return install_better_patterns


@pytest.mark.parametrize("step", [prepare_study, open_study])
def test_better_patterns_scan_again_and_prepare_nothing_again(tmp_path, monkeypatch, upgrade, step):
    study = scanned(draft_of(tmp_path, missed=MISSED, same=TELL, more=BOTH))
    choose(study, "accept", "same", "more")
    renditions = set(Rendition.objects.all())
    upgrade()
    assert "6 deliverables were scanned by an earlier version" in words(report(study))
    assert "an earlier version scanned: 6" in warning(report_of(contents_of(study)))
    monkeypatch.delattr("tasks.sources.tells.reading.write_passages")

    step(study=study)

    assert set(Job.objects.exclude(state="done").values_list("kind", flat=True)) == {"scan-packet"}
    cast.run_jobs()
    study.refresh_from_db()
    assert statuses(study) == {"missed": "flagged", "same": "accepted", "more": "flagged"}
    assert set(Rendition.objects.all()) == renditions
    assert "earlier version" not in words(report(study))


def test_a_holding_study_holds_what_is_scanned_again_and_a_locked_one_asks_for_nothing(
    tmp_path, upgrade
):
    draft = draft_of(tmp_path, options={"hold_flagged": True}, missed=MISSED, plain=PLAIN)
    study = scanned(open_study(study=draft))
    locked = lock_study(study=cast.running_study(tmp_path, [cast.task("old")], name="locked"))
    upgrade()
    prepare_study(study=study)
    client = grader(study)
    assert graded_tasks(client) == []
    cast.run_jobs()
    assert graded_tasks(client) == ["plain"]
    assert "earlier version" not in words(report(locked))


@pytest.mark.parametrize(
    "inputs", [".scanned form input", "[form=ticked]", "form:has([name=all]) input"]
)
def test_an_acceptance_from_a_page_that_showed_other_findings_is_refused(tmp_path, upgrade, inputs):
    study = scanned(draft_of(tmp_path, same=TELL, more=BOTH))

    def form():
        fields = {"choice": ["accept"]}
        for one in page(report(study)).select(inputs):
            fields.setdefault(one["name"], []).append(one["value"])
        return fields

    def send(fields):
        url = f"/studies/{study.pk}/blinding/decide/"
        return words(cast.administrator().post(url, fields, follow=True))

    stale = form()
    upgrade()
    scanned(study)
    assert "has changed since you saw it" in send(stale)
    assert statuses(study) == {"same": "flagged", "more": "flagged"}
    assert "Accepted 2 deliverables" in send(form())
