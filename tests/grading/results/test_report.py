import re
from datetime import date

import pytest

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.scaffold import Scaffold
from grading.results.report.systems import system_in_words
from grading.studies.controls.excluding import exclude_grader
from grading.studies.opening import lock_study
from grading.studies.roster.leaving import erase
from tasks.sources.generating.systems import Recipe, add_system, set_release_date
from tasks.sources.models import System
from tests import cast
from tests.grading.results.judging import bring_automated, enrolled, viewer
from tests.grading.results.publishing import (
    blinded_study,
    enter_minutes,
    pictures_in,
    published,
    report_on,
    study_of_votes,
    without_painting,
)

pytestmark = pytest.mark.django_db


def words(element):
    return " ".join(element.text.split())


def test_findings_claim_only_what_the_intervals_support(tmp_path, monkeypatch):
    without_painting(monkeypatch)
    outcomes = {
        "strong": "wwwwwwwwwl" * 3 + "w" * 30,
        "<i>level</i>": "t" * 40,
        "lucky": "wwwl",
        "weak": "l" * 40,
        "once": "w",
    }
    report = report_on(study_of_votes(tmp_path, outcomes))
    found = [words(item).partition(" It won")[0] for item in report.select("#findings li")]
    assert found[:5] == [
        "once was graded against base on one task only, which supports no finding.",
        "<i>level</i> was judged at least as good as base more often than not.",
        "strong was judged better than base more often than not.",
        "lucky won or tied against base at a rate that this evidence cannot tell from 50%.",
        "weak was judged worse than base more often than not.",
    ]
    assert "strong did better against base than <i>level</i> and weak did." in found
    assert not any(one.startswith("lucky did better") for one in found)
    assert "were not blinded here" in words(report.select_one("#methods"))
    assert not re.search("Voter|scrubbed|drawn at random\\. Graders", words(report.main))


def test_a_finding_that_an_exclusion_made_says_so(tmp_path, monkeypatch):
    without_painting(monkeypatch)
    study = study_of_votes(tmp_path, {"x": "lllwwwwwww" * 3})
    for enrollment in study.enrollments.filter(grader__name__in=["Voter 0", "Voter 1", "Voter 2"]):
        enrollment.exclusion_reason = "Disagreed"
        enrollment.save()
    report = report_on(study)
    finding = words(report.select_one("#findings li"))
    assert finding.startswith("x was judged better")
    assert (
        "The finding changes if the excluded verdicts count: wins or ties are then 70.0%" in finding
    )
    assert "excluded 3 graders and 0 comparisons, which took 9 judgments" in words(report.main)


def test_a_locked_studys_report_stands_alone_names_nobody_and_never_changes(tmp_path):
    study = blinded_study(
        tmp_path, instructions="Ask Carla, carla@example.org.", allow_downloads=False, strict=True
    )
    out, x = enrolled(study, "bashir"), System.objects.get(name="x")
    exclude_grader(enrollment=study.enrollments.get(grader=out), reason="Bashir rushed")
    enter_minutes(study, x=20)
    set_release_date(system=x, released_on=date(2025, 3, 1))
    viewer().get(f"/studies/{study.pk}/results/")
    study = lock_study(study=study)
    report, workbook = report_on(study), published(study, "workbook")

    methods = words(report.select_one("#methods"))
    for said in (
        "Graders ranked several systems’ work",
        "The plan was 3 graders for each of 5 comparisons.",
        "1 grader gave 5 judgments in all.",
        "No grader was given a task twice.",
        "Graders could not download",
        "graders marked each item",
        "why work lost (Accuracy)",
        "shows 1 look at its results before then",
    ):
        assert said in methods
    pictures = pictures_in(report)
    assert len(pictures) == 5
    assert all(img["alt"] for img in report.select("img"))
    assert not re.search("(?i)annika|bashir|carla|example.org", "".join([str(report), *pictures]))
    assert not re.search(r"\bNone\b|\bnan\b|Provisional", words(report.main))
    assert not report.select("script, iframe, object, a")
    assert all(
        one.get("src", one.get("href")).startswith("data:")
        for one in report.select("[src], [href]")
    )
    assert not re.search(r"url\(|@import", report.style.text)

    erase(person=out.person, actor=None)
    set_release_date(system=x, released_on=date(2020, 1, 1))
    cast.administrator().get(f"/studies/{study.pk}/results/")
    assert report_on(study) == report
    assert published(study, "workbook") == workbook


def test_an_automated_report_names_its_judges_and_leaves_the_peoples_as_it_was(
    tmp_path, monkeypatch
):
    without_painting(monkeypatch)
    study = lock_study(study=study_of_votes(tmp_path, {"x": "w"}))
    before = published(study, "report")
    bring_automated(study, tmp_path, "0,x,base,tie,bot")
    assert published(study, "report") == before
    report = words(report_on(study, automated=True).main)
    assert "Judged by models, not people." in report
    assert "bot and a person who saw the same work gave the same verdict 0.0%" in report


def test_a_models_settings_are_given_without_its_address_or_prompt():
    model = ModelConfiguration("openai-chat", "qwen", "http://carla.example/v1", temperature=0)
    judge, _ = add_system(name="judge", recipe=Recipe(ModelConfiguration("openai", "gpt-5")))
    recipe = Recipe(model, Scaffold("You are Carla.", max_turns=7), best_of=4, judge=judge)
    assert re.sub("[0-9a-f]{12}", "0", system_in_words(add_system(name="m", recipe=recipe)[0])) == (
        "Configured here as openai-chat:qwen at a server other than the vendor’s, with "
        "temperature 0, and otherwise the provider’s defaults. It worked with tools in a sandbox, "
        "for at most 7 turns and 60 min. It had a system prompt of 3 words (SHA-256 0…). "
        "Each deliverable is the best of 4, as picked by openai:gpt-5."
    )
