"""What the pages and downloads give each reader."""

from datetime import timedelta

import pytest
from django.core.management import call_command

from grading.models import Grader, Guess, Judgment
from grading.results.exports import export_table
from grading.results.loading import Results
from grading.results.planner.outlook import form_for, outlook_of, sizes_of
from tests import cast
from tests.grading.results.judging import (
    bring_automated,
    bring_votes,
    comparisons_of,
    judge,
    position_of,
    study_of,
    typed,
    viewer,
)
from tests.grading.results.publishing import published, study_of_votes

pytestmark = pytest.mark.django_db


def body(response):
    assert response.status_code == 200
    return b"".join(response).decode()


def test_only_administrators_learn_who_cast_imported_votes(tmp_path, monkeypatch):
    study = bring_votes("votes", tmp_path, "1,x,y,A,annika", "2,x,y,B,annika", baseline_name="y")
    bring_automated(study, tmp_path, "1,x,y,A,the-judge")
    pseudonym, at = f"grader-{Grader.objects.get(name='annika').pk}", f"/studies/{study.pk}/results"
    reader, administrator = viewer(), cast.administrator()
    pages = ["graders/", "critiques/", f"critiques/{Judgment.objects.earliest('pk').pk}/"]
    for page in [*pages, "graders.csv", "judgments.json", "rankings.csv", "arena.jsonl"]:
        shown = body(reader.get(f"{at}/{page}"))
        assert ("annika" in shown, pseudonym in shown) == (False, True), page
        assert "annika" in body(administrator.get(f"{at}/{page}")), page
    assert "annika" not in "".join(export_table(study=study, table="graders", actor=reader.person))
    assert b"annika" not in published(study, "arena", actor=reader.person)
    assert "the-judge" in body(reader.get(f"{at}/judgments.csv?automated=1"))
    assert pseudonym in body(administrator.get(f"/studies/{study.pk}/graders/"))

    # A filter that took the name would confirm it, as a list or as a box to type in.
    for longest in (200, 0):
        monkeypatch.setattr("grading.results.critiques.forms.LONGEST_LIST", longest)
        assert "no grader “annika”" in body(reader.get(f"{at}/critiques/?grader=annika"))
        assert "2 judgments" in body(reader.get(f"{at}/critiques/?grader={pseudonym}"))


def test_pages_put_the_best_first_and_offer_only_what_has_data(tmp_path):
    study, client = study_of_votes(tmp_path, {"a": "l" * 1001, "b": "ww"}), viewer()
    at = f"/studies/{study.pk}/results"
    rows = cast.page(client.get(f"{at}/")).select("tbody tr")
    assert [[cell.text for cell in row.select("td")[:2]] for row in rows] == [
        ["b", "2"],
        ["a", "1,001"],
    ]
    assert typed(study, "win-rates", "system") == [("a",), ("b",)]

    links = [link["href"] for link in cast.page(client.get(f"{at}/downloads/")).select("main a")]
    assert {link.partition("?by=")[2] for link in links} == {"", "task"}
    assert not [link for link in links if "heat-map" in link or "release-dates." in link]


def test_late_guesses_are_told_apart(tmp_path):
    study = study_of(tmp_path, [cast.task(name) for name in "abc"], {"x": 1}, ask_guess=True)
    for task_id, named, minutes in [("a", "x", 0), ("b", "expert", 9), ("c", "expert", 120)]:
        (meeting,) = comparisons_of(study, task_id)
        given = judge(meeting, "annika", {"x": 1, "expert": 2})
        Guess.objects.create(
            assignment=given.assignment,
            answer="one",
            position=position_of(meeting, named),
            created_at=given.created_at + timedelta(minutes=minutes),
        )
    assert typed(study, "blinding", "right_rate")[0] == (0.666667,)
    columns = "guessed_late", "guessed_promptly", "prompt_right_rate"
    assert typed(study, "late-guesses", *columns)[0] == (1, 2, 0.5)
    at, client = f"/studies/{study.pk}/results", viewer()
    assert "1 of those came late" in cast.words(client.get(f"{at}/blinding/"))
    assert "2.0 h after the verdict" in cast.words(client.get(f"{at}/critiques/{given.pk}/"))


def test_a_plan_as_graded_has_the_votes_that_there_are(tmp_path, capsys):
    votes = ("1,x,base,A,ann", "2,x,base,A,ann", "1,y,base,B,bob", "1,x,y,tie,ann", "3,x,y,A,bob")
    results = Results(bring_votes("votes", tmp_path, *votes, baseline_name="base"))

    def judgments(**asked):
        form = form_for(sizes_of(results)["As graded"], asked)
        assert form.is_valid()
        return outlook_of(results, form).judgments

    assert (judgments(), judgments(tasks=15)) == (5, 50)
    call_command("study", "lock", "votes")
    assert "fixes the times and costs behind the savings" in capsys.readouterr().err


def test_a_table_of_judgments_takes_the_same_queries_at_any_size(
    tmp_path, django_assert_num_queries
):
    for name, votes in (("few", 1), ("many", 1100)):
        study = study_of_votes(tmp_path, {"x": "w" * votes}, name=name)
        lines = export_table(study=study, table="judgments", actor=None)
        with django_assert_num_queries(4):
            assert len(list(lines)) == 1 + votes
