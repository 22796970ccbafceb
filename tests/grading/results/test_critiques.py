"""Searching critiques and notes, and opening one judgment."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent, Occupation
from grading.models import Enrollment
from grading.results.critiques.forms import SearchForm
from grading.results.critiques.search import find
from grading.results.critiques.words import Marker
from grading.results.loading import Results
from grading.results.pages import frame
from tests import cast
from tests.browser import accessibility_faults
from tests.cast import task
from tests.grading.results.judging import (
    bring_automated,
    bring_votes,
    comparisons_of,
    judge,
    position_of,
    study_of,
    viewer,
)

pytestmark = pytest.mark.django_db


def address(study, judgment=None):
    return f"/studies/{study.pk}/results/critiques/{f'{judgment.pk}/' if judgment else ''}"


def note(text, position=None, **more):
    return {"position": position, "file": "", "place": "", "text": text, "address": {}} | more


def found(client, study, **query):
    links = cast.page(client.get(address(study), query)).select(".critiques h3 a")
    return [int(link["href"].split("/")[5]) for link in links]


@pytest.fixture
def searched(tmp_path):
    options = {"loss_reasons": ("Accuracy", "Formatting"), "ask_severity": True}
    study = study_of(tmp_path, [task("a"), task("b", cast.LAWYERS)], {"x": 1, "y": 1}, **options)
    (ax, ay), (bx, by) = comparisons_of(study, "a"), comparisons_of(study, "b")

    def lost(loser, winner, reason, severity):
        return {
            "ranks": {loser: 2, winner: 1},
            "reasons": {loser: [reason], winner: []},
            "severities": {loser: severity, winner: ""},
        }

    x_lost, y_won = lost("x", "expert", "Accuracy", "bad"), lost("expert", "y", "Accuracy", "bad")
    y_lost, tie = lost("y", "expert", "Formatting", "acceptable"), {"x": 1, "expert": 1}
    first = judge(ax, "ann", critique="An earlier thought.", **x_lost)
    return study, [
        judge(ax, "ann", critique="The TOTAL is <b>wrong</b> by 5%.", supersedes=first, **x_lost),
        judge(ay, "ann", critique="Wrong total in the RÉSUMÉ.", **y_won),
        judge(bx, "bob", tie, notes=[note('The "résumé" has no total.\nNone.')]),
        judge(by, "bob", notes=[note("Too small", place="page 3")], **y_lost),
    ]


def test_words_and_filters_find_the_judgments_that_stand_newest_first(searched):
    results, judgments = Results(searched[0]), searched[1]
    expected = [
        ({}, [3, 2, 1, 0]),
        ({"q": "total"}, [2, 1, 0]),
        ({"q": "wrong total"}, [1, 0]),
        ({"q": "“wrong total”"}, [1]),
        ({"q": "Résumé"}, [2, 1]),
        ({"q": "%"}, [0]),
        ({"q": '"page 3" clearer'}, [3]),
        ({"q": "earlier"}, []),
        ({"q": "address"}, []),
        ({"q": "(é["}, []),
        ({"system": "y"}, [3, 1]),
        ({"outcome": "loss"}, [3, 0]),
        ({"outcome": "tie"}, [2]),
        ({"system": "expert", "outcome": "win"}, [3, 0]),
        ({"reason": "Accuracy"}, [1, 0]),
        ({"system": "y", "reason": "Accuracy"}, []),
        ({"system": "expert", "severity": "bad"}, [1]),
        ({"occupation": Occupation.objects.get(title=cast.LAWYERS).pk, "q": "total"}, [2]),
        ({"grader": judgments[0].grader.pseudonym}, [1, 0]),
        ({"task": "b", "system": "x"}, [2]),
    ]
    for query, places in expected:
        form = SearchForm(results, query)
        assert form.is_valid(), form.errors
        assert find(results, form.search) == [judgments[at].pk for at in places], query


def test_matches_are_marked_in_text_that_stays_text_and_the_look_is_recorded(searched):
    study, client = searched[0], viewer()
    shown = cast.page(client.get(address(study), {"q": "total"}))
    assert [mark.text for mark in shown.select(".critiques mark")] == ["total", "total", "TOTAL"]
    assert "<b>wrong</b>" in shown.text
    assert "ann@" not in shown.text
    looks = AuditEvent.objects.filter(actor=client.person).values_list("action", flat=True)
    assert sorted(looks) == ["origins.viewed", "results.viewed"]


def test_a_long_text_is_cut_around_each_word():
    text = f"{'a ' * 500}first & {'b ' * 500}second {'c ' * 500}"
    shown = Marker(["second", "first", "amp"]).excerpt(text)
    assert shown.startswith("…")
    assert shown.endswith("…")
    assert len(shown) < 900
    assert "<mark>first</mark> &amp; b" in shown
    assert "<mark>second</mark>" in shown


def test_a_filter_that_cannot_apply_is_named_and_not_ignored(searched):
    study, client = searched[0], viewer()
    for query in ({"system": "z"}, {"grader": "z"}, {"q": "\0"}, {"q": "1 2 3 4 5 6 7 8 9"}):
        shown = cast.page(client.get(address(study), query))
        assert shown.select(".field-error"), query
        assert not shown.select(".critiques")


def test_pages_keep_the_search_and_take_the_same_queries_whatever_their_size(searched, monkeypatch):
    (study, judgments), client = searched, viewer()
    Enrollment.objects.update(exclusion_reason="She is my sister")
    counts = set()
    for size in (2, 1):
        monkeypatch.setattr(frame, "ROWS_A_PAGE", size)
        AuditEvent.objects.all().delete()
        with CaptureQueriesContext(connection) as made:
            shown = cast.page(client.get(address(study), {"q": "total"}))
        counts.add(len(made))
    assert len(counts) == 1
    assert shown.select_one(".result-pages a")["href"] == "?q=total&page=2"
    assert "excluded with its grader" in shown.text
    assert "sister" not in shown.text
    assert found(client, study, q="total", page=3) == [judgments[0].pk]


def test_automated_judgments_are_apart_and_imported_ones_have_no_deliverables(searched, tmp_path):
    (study, judgments), client = searched, cast.administrator()
    bring_automated(study, tmp_path, "a,x,expert,model_a,bot")
    (automated,) = found(client, study, automated=1)
    assert automated not in found(client, study)
    assert "automated" in cast.words(client.get(f"{address(study)}{automated}/"))

    votes = bring_votes("votes", tmp_path, "1,p,q,model_b,ann", baseline_name="q")
    (vote,) = found(client, votes, grader="ann", system="p", outcome="loss")
    shown = cast.words(client.get(f"{address(votes)}{vote}/"))
    assert "B (q) beat A (p)" in shown
    assert "was imported, so it has no deliverables" in shown
    assert client.get(address(votes, judgments[0])).status_code == 404


@pytest.fixture
def corrected(tmp_path):
    rubric = json.dumps([{"score": 2, "criterion": "Has a total"}])
    study = study_of(tmp_path, [task("a", rubric_json=rubric)], {"x": 1}, rubric="scored")
    cast.run_jobs()
    (meeting,) = comparisons_of(study, "a")
    first = judge(meeting, "ann", {"x": 1, "expert": 2}, shown=("x", "expert"), critique="Hasty.")
    pin = {"file": "A-1.md", "address": {"file": "1", "paragraph": "1"}}
    answers = {
        "notes": [note("No total here", position_of(meeting, "x"), **pin)],
        "rubric_marks": {"x": ["not-met"], "expert": ["met"]},
    }
    return study, first, judge(meeting, "ann", {"x": 2, "expert": 1}, supersedes=first, **answers)


def test_an_administrator_sees_the_work_as_shown_and_a_viewer_all_but_the_work(corrected):
    (study, first, last), administrator = corrected, cast.administrator()
    assert cast.side_of("x", administrator, address(study, last)) == "A"
    for client in (administrator, viewer()):
        shown = cast.words(client.get(address(study, last)))
        for words in ("B (expert) beat A (x)", "A is x, sample 1. Rubric: 0 of 2.", "2 versions"):
            assert words in shown
        assert "No total here" in shown
        assert "Has a total" in shown
        assert "ann@" not in shown
        assert ("Work by x" in shown) == (client is administrator)
        assert "give your verdict" not in shown
        looks = AuditEvent.objects.filter(actor=client.person)
        assert looks.get(action="origins.viewed").details["judgment"] == last.pk
        assert looks.get(action="results.viewed").details["study_state"] == "open"
        earlier = cast.words(client.get(address(study, first)))
        assert "Hasty." in earlier
        assert "was corrected, and does not count" in earlier


@pytest.mark.django_db(transaction=True)
def test_a_note_leads_to_its_place_and_the_pages_pass_axe(browse, corrected):
    study = corrected[0]
    page = browse(cast.administrator(), f"{address(study)}?q=total")
    assert accessibility_faults(page) == []
    page.click(".critiques h3 a")
    page.click("#notes-tab")
    page.click(".note-place")
    page.wait_for_selector(".pane[data-label=A] .note-marker.is-current")
    assert accessibility_faults(page) == []
    for tab in ("savings/?wage=60", "planner/"):
        page.goto(f"/studies/{study.pk}/results/{tab}")
        assert accessibility_faults(page) == []
