"""Real votes (Zheng et al. 2023), from the import to the exports, against other libraries."""

import json

import pytest
from django.core.management import call_command
from scipy.stats import t

from grading.studies.votes import import_judgments
from tests.real_data import DATA

pytestmark = [pytest.mark.real_data, pytest.mark.django_db]


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def test_the_exports_match_the_reference_values(capsys):
    folder = DATA / "mt-bench"
    expected = {
        name: part["value"]
        for name, part in json.loads((folder / "expected.json").read_text()).items()
    }
    for name, automated in (("human.jsonl", False), ("gpt4_pair.jsonl", True)):
        import_judgments(
            path=folder / name, study_name="mt", baseline_name="gpt-3.5-turbo", automated=automated
        )

    def exported(*arguments):
        call_command("export", "mt", *arguments, "--format", "json")
        return json.loads(capsys.readouterr().out)

    rates = {row["system"]: row for row in exported("win-rates")}
    assert rates.keys() == expected["win_rates"].keys()
    for system, known in expected["win_rates"].items():
        row = rates[system]
        assert all(row[count] == known[count] for count in ("tasks", "grades", "wins", "ties"))
        assert row["blinded_here"] is False
        for rate in ("win", "win_or_tie"):
            bounds = [row[f"tasks_only_{rate}_rate_{end}"] for end in ("low", "high")]
            assert row[f"{rate}_rate"] == near(known[rate]["task_mean"])
            assert bounds == near(known[rate]["korn_graubard"])
            assert row[f"{rate}_rate_low"] <= bounds[0] < bounds[1] <= row[f"{rate}_rate_high"]

    ratings, known = exported("ratings"), expected["bradley_terry"]
    assert {row["system"]: row["rating"] for row in ratings} == near(known["rating"])
    for row in ratings:
        if not row["is_baseline"]:
            error = known["se_cluster_cr0"][row["system"]] * (80 / 79) ** 0.5
            assert row["tasks_only_standard_error"] == pytest.approx(error, abs=1e-4)
            assert row["rating_high"] - row["rating"] >= t.ppf(0.975, 79) * error - 1e-4

    differences = {f"{row['system']} minus {row['other']}": row for row in exported("differences")}
    assert differences.keys() == expected["paired"].keys()
    for pair, known in expected["paired"].items():
        row = differences[pair]
        assert (row["tasks"], row["difference"]) == (known["tasks"], near(known["diff"]))
        assert [row[f"tasks_only_difference_{end}"] for end in ("low", "high")] == near(known["ci"])
        for p in ("p", "p_holm"):
            assert row[f"tasks_only_{p}"] == pytest.approx(known[p], rel=1e-5, abs=0)

    (people,) = exported("agreement")
    assert people["alpha"] == near(expected["alpha"]["ordinal"])
    # The reference also pairs a grader's repeated vote, which moves the fourth digit.
    pooled = expected["human_pair_agreement"]
    assert [people["exact"], people["graded"]] == pytest.approx(
        [pooled["exact"], pooled["graded"]], abs=1e-3
    )
    (judge,) = exported("agreement", "--automated")
    assert judge["graded"] == pytest.approx(expected["gpt4_vs_all_humans"]["graded"], abs=1e-3)
    assert sum(row["judgments"] for row in exported("graders")) == 3355
