"""GPT-4's real verdicts beside people's (Zheng et al. 2023), against independent references."""

import json

import pytest
from django.core.management import call_command

from grading.models import Study
from tests import cast
from tests.grading.results.judging import typed
from tests.grading.results.trust.panels import trust_page, words_in
from tests.real_data import DATA

pytestmark = [pytest.mark.real_data, pytest.mark.django_db]
FOLDER = DATA / "mt-bench"


def expected(name):
    return json.loads((FOLDER / "expected.json").read_text())[name]["value"]


def imported(folder, keep):
    """The people's votes that are kept, and all of GPT-4's."""
    lines = (FOLDER / "human.jsonl").read_text().splitlines()
    people = folder / "human.jsonl"
    people.write_text("\n".join(line for line in lines if keep(json.loads(line))))
    study = ("--study", "mt", "--baseline", "gpt-3.5-turbo")
    call_command("import", "judgments", people, *study)
    call_command("import", "judgments", FOLDER / "gpt4_pair.jsonl", *study, "--automated")
    return Study.objects.get()


def test_agreement_and_flips_match_and_imported_tasks_are_no_random_sample(tmp_path):
    study, known = imported(tmp_path, lambda vote: True), expected("gpt4_vs_all_humans")
    (row,) = typed(study, "judge-agreement")
    assert [row[name] for name in ("pairs", "exact", "graded", "kappa")] == pytest.approx(
        [known[name] for name in ("n", "exact", "graded", "kappa")], abs=1e-6
    )
    assert [row[f"expert_{name}"] for name in ("pairs", "exact", "graded")] == pytest.approx(
        [expected("human_pair_agreement")[name] for name in ("pairs", "exact", "graded")], abs=1e-6
    )
    flips = expected("gpt4_order_flips")
    assert typed(study, "judges", "order_flips", "judged", "own_family") == [
        (flips["k"], flips["n"], "gpt-4; gpt-3.5-turbo")
    ]

    page = trust_page(cast.administrator(), study)
    assert all(one in words_in(page, "#pooled") for one in ("3,355", "78.5%", "66.2%", "0.48"))
    assert "15.8%" in words_in(page, "#conduct")
    assert "not known that their tasks were drawn at random" in words_in(page, "#corrected")


@pytest.mark.parametrize("turn", [1, pytest.param(2, marks=pytest.mark.exhaustive)])
def test_the_papers_table_of_agreement_comes_out(tmp_path, turn):
    study = imported(tmp_path, lambda one: one["turn"] == turn and "expert" in one["judge"])
    (row,) = typed(study, "judge-agreement")
    for who, prefix in (("gpt4_human", ""), ("human_human", "expert_")):
        for ties, suffix in (("with_ties", ""), ("no_ties", "_without_ties")):
            known = expected("table5")[f"turn{turn}.{who}.{ties}"]
            assert row[f"{prefix}pairs{suffix}"] == known["n"]
            assert row[f"{prefix}exact{suffix}"] == pytest.approx(known["rate"], abs=1e-6)


def test_the_references_third_of_the_tasks_is_too_small_to_correct_by(tmp_path):
    study = imported(tmp_path, lambda vote: vote["question_id"] % 3 == 0)
    rows = {row["system"]: row for row in typed(study, "corrected-win-rates")}
    said = words_in(trust_page(cast.administrator(), study), "#corrected")
    for system, known in expected("ppi").items():
        row = rows[system]
        assert (row["expert_tasks"], row["tasks"]) == (known["n"], known["n"] + known["N"])
        assert (row["corrected_win_rate"], row["method"]) == (None, "")
        assert f"graded {known['n']} of its tasks, and a correction needs a random sample" in said
