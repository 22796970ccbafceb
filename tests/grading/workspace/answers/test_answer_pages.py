"""The grading page as a plain form."""

import pytest

from grading.models import Judgment
from tests import cast
from tests.grading.workspace.answers.asking import FAULT, QUESTIONS, as_shown, opened

pytestmark = pytest.mark.django_db

ITEM = {
    "score": 2.5,
    "criterion": "Lists <b>doses</b>:\n- morning\n- night",
    "rubric_item_id": "SECRET-ID",
    "author_type": "SECRET-AUTHOR",
}


def chosen(page):
    return {
        **{one["name"]: one["value"] for one in page.select("[form=verdict][checked]")},
        **{one.parent["name"]: one["value"] for one in page.select(".ranking [selected]")},
    }


def test_a_hidden_rubric_leaves_no_trace(tmp_path):
    client, url = opened(tmp_path, [ITEM, FAULT], rubric="hidden")
    for response in (client.get(url), client.post(url, {"critique": "No verdict."})):
        html = response.content.decode()
        assert [word for word in ("doses", "Invents", "SECRET") if word in html] == []
        assert cast.page(response).select(".rubric, [data-badge-for=rubric]") == []


def test_a_rubric_is_shown_for_reference_by_default(tmp_path):
    client, url = opened(tmp_path, [ITEM, FAULT])
    response = client.get(url)
    rubric = cast.page(response).select_one(".rubric")
    assert [one.get_text() for one in rubric.select(".criterion, .fault-note")] == [
        "1. Lists <b>doses</b>:\n- morning\n- night +2.5",
        "2. Invents a figure",
        "Fault: −10. It costs points if it is there.",
    ]
    assert "were renamed" in rubric.get_text()
    assert rubric.select("[name]") == []
    assert b"SECRET" not in response.content
    cast.grade(client, url)
    assert Judgment.objects.get().rubric_marks == []


def test_a_task_with_no_rubric_has_none_to_score(tmp_path):
    client, url = opened(tmp_path, rubric="scored")
    assert cast.page(client.get(url)).select(".rubric, .questions, [data-badge-for=rubric]") == []
    cast.grade(client, url)
    assert Judgment.objects.get().rubric_marks == []


def test_a_refused_form_keeps_its_answers_and_a_submitted_one_shows_them(tmp_path):
    client, url = opened(tmp_path, [ITEM, FAULT], sides=3, rubric="scored", **QUESTIONS)
    first = {
        "rank-A": "3",
        "rank-B": "1",
        "rank-C": "1",
        "reason-A-2": "on",
        "confidence": "high",
        "rubric-0-A": "met",
        "rubric-0-B": "not-met",
        "rubric-0-C": "cannot-judge",
    }
    stale = {"reason-B-0": "on", "severity-B": "bad"}
    refused = client.post(url, first | stale | {"critique": "A invents."})
    assert (
        "Under Rubric, finish scoring item 2. Under Questions, say how serious A’s shortcomings "
        "are. Say whether the request said enough to do the work."
    ) in cast.words(refused)
    assert chosen(cast.page(refused)) == first | stale
    assert not Judgment.objects.exists()

    rest = {"severity-A": "catastrophic", "specification": "over-specified"}
    rest |= {"rubric-1-A": "met", "rubric-1-B": "not-met", "rubric-1-C": "not-met"}
    client.post(url, first | stale | rest | {"critique": "A invents."})
    assert as_shown(url, "ranks") == [3, 1, 1]
    assert as_shown(url, "reasons") == [["Something else"], [], []]
    assert as_shown(url, "severities") == ["catastrophic", "", ""]

    response = client.get(url)
    closed = cast.page(response)
    assert "B and C equal, then A" in cast.words(response)
    assert chosen(closed) == {k: v for k, v in (first | rest).items() if "rank" not in k}
    controls = closed.select(".rubric [name], .questions [name]")
    assert all(control.find_parent("fieldset", disabled=True) for control in controls)
    totals = [one.get_text() for one in closed.select(".total")]
    assert totals == ["−7.5 of 2.5", "0 of 2.5", "0 of 0"]
