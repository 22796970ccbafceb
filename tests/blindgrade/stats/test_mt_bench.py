"""Real votes (Zheng et al. 2023), against the paper's table and other libraries' results."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

from blindgrade import stats
from tests.real_data import DATA

pytestmark = pytest.mark.real_data
BASELINE = "gpt-3.5-turbo"


def near(expected, tolerance=1e-9):
    return pytest.approx(expected, abs=tolerance)


def read_votes(name):
    votes = pd.read_json(DATA / "mt-bench" / name, lines=True)
    votes["score_a"] = votes.winner.map({"model_a": 1, "model_b": 0}).fillna(0.5)
    in_order = votes.model_a < votes.model_b
    votes["score"] = votes.score_a.where(in_order, 1 - votes.score_a)
    votes["pair"] = [
        (turn, *sorted(models))
        for turn, *models in zip(votes.turn, votes.model_a, votes.model_b, strict=True)
    ]
    return votes


def against_baseline(votes):
    votes = votes[(votes.model_a == BASELINE) | (votes.model_b == BASELINE)]
    first = votes.model_b == BASELINE
    return votes.assign(
        system=votes.model_a.where(first, votes.model_b),
        score=votes.score_a.where(first, 1 - votes.score_a),
    )


def among(votes, **options):
    return stats.agreement(
        votes.score, tasks=votes.question_id, items=votes.pair, graders=votes.judge, **options
    )


def between(people, model, **options):
    votes = pd.concat([people, model])
    return stats.agreement_between(
        votes.score,
        tasks=votes.question_id,
        items=votes.pair,
        graders=votes.judge,
        in_group=votes.judge == "gpt4_pair",
        **options,
    )


@pytest.fixture(scope="module")
def expected():
    return json.loads((DATA / "mt-bench" / "expected.json").read_text())


@pytest.fixture(scope="module")
def human():
    return read_votes("human.jsonl")


@pytest.fixture(scope="module")
def gpt4():
    return read_votes("gpt4_pair.jsonl")


@pytest.mark.parametrize("turn", [1, 2])
@pytest.mark.parametrize("ties", [True, False])
def test_the_papers_agreement_table_comes_out(expected, human, gpt4, turn, ties):
    experts = human[human.judge.str.startswith("expert") & (human.turn == turn)]
    results = {
        "human_human": among(experts, ties=ties, count_repeats=True),
        "gpt4_human": between(experts, gpt4, ties=ties, count_repeats=True),
    }
    for who, result in results.items():
        key = f"turn{turn}.{who}.{'with_ties' if ties else 'no_ties'}"
        assert result.exact.value == near(expected["table5"]["value"][key]["rate"])
        published = expected["table5"]["published"][key]
        assert [round(100 * result.exact.value), result.pairs] == published


def test_gpt4_against_every_person(expected, human, gpt4):
    result = between(human, gpt4, count_repeats=True)
    assert {
        "n": result.pairs,
        "exact": result.exact.value,
        "graded": result.graded.value,
        "kappa": result.kappa.value,
    } == near(expected["gpt4_vs_all_humans"]["value"])


def test_the_share_of_gpt4s_verdicts_that_flipped_with_the_order(expected, gpt4):
    flips = stats.share(gpt4.winner == "tie (inconsistent)", tasks=gpt4.question_id, weigh="rows")
    counted = {"k": flips.value * flips.count, "n": flips.count}
    assert counted == near(expected["gpt4_order_flips"]["value"])


@pytest.mark.parametrize("metric", ["nominal", "ordinal", "interval"])
def test_alpha_counts_a_repeated_vote_once(expected, human, metric):
    assert among(human, metric=metric).alpha.value == near(expected["alpha"]["value"][metric])


def test_pooled_agreement_with_the_repeated_vote_counted(expected, human):
    result = among(human, count_repeats=True)
    found = {"pairs": result.pairs, "exact": result.exact.value, "graded": result.graded.value}
    assert found == near(expected["human_pair_agreement"]["value"])
    assert among(human).pairs < result.pairs


@pytest.mark.parametrize(("place", "metric"), list(enumerate(["nominal", "ordinal", "interval"])))
def test_krippendorffs_own_example(expected, place, metric):
    example = expected["krippendorff2011"]
    table = np.array(example["table"]["data"], dtype=float)
    observers, units = np.nonzero(~np.isnan(table))
    result = stats.agreement(
        table[observers, units] / 5, tasks=units, graders=observers, metric=metric
    )
    assert result.alpha.value == near(example["value"][place])
    assert round(result.alpha.value, 3) == example["published"][place]


def test_side_bias(expected, human):
    result, reference = (
        stats.side_bias(human.score_a, tasks=human.question_id),
        expected["slot_a_share"]["value"],
    )
    assert [result.value, result.low, result.high] == near([reference["share"], *reference["ci"]])


def rate(votes, **options):
    options = {"tasks": votes.question_id, **options}
    found = stats.ratings(
        votes.score_a, first=votes.model_a, second=votes.model_b, baseline=BASELINE, **options
    )
    return {one.system: one for one in found}


def test_ratings_and_their_errors(expected, human):
    reference = expected["bradley_terry"]["value"]
    by_task, by_vote = rate(human), rate(human, tasks=range(len(human)))
    assert {name: one.rating for name, one in by_task.items()} == near(reference["rating"], 1e-6)
    for name in set(by_task) - {BASELINE}:
        one, error = by_task[name], reference["se_cluster_cr0"][name] * (80 / 79) ** 0.5
        assert (one.tasks, one.standard_error) == (reference["tasks"], near(error, 1e-6))
        assert one.high - one.rating == pytest.approx(t.ppf(0.975, 79) * error, rel=0.01)
        votes = min(by_vote[name].votes, by_vote[BASELINE].votes)
        uncorrected = by_vote[name].standard_error * (1 - 1 / votes) ** 0.5
        assert uncorrected == near(reference["se_iid"][name], 1e-6)


def test_differences(expected, human):
    grades = against_baseline(human)
    found = stats.differences(
        grades.score, systems=grades.system, tasks=grades.question_id, samples=grades.turn
    )
    reference = expected["paired"]["value"]
    assert [f"{one.system} minus {one.other}" for one in found] == list(reference)
    for one, pair in zip(found, reference.values(), strict=True):
        assert [one.tasks, one.difference, one.low, one.high] == near(
            [pair["tasks"], pair["diff"], *pair["ci"]]
        )
        assert [one.p, one.p_holm] == pytest.approx([pair["p"], pair["p_holm"]], rel=1e-9, abs=0)


@pytest.mark.parametrize(("measure", "tie"), [("win", 0), ("half", 0.5), ("win_or_tie", 1)])
def test_task_means_and_pooled_shares(expected, human, measure, tie):
    for system, grades in against_baseline(human).groupby("system"):
        reference = expected["win_rates"]["value"][system][measure]
        scores = grades.score.replace(0.5, tie)
        result = stats.mean(scores, tasks=grades.question_id, samples=grades.turn)
        assert [result.value, result.low, result.high] == near(
            [reference["task_mean"], *reference["t_ci"]]
        )
        pooled = stats.share(scores, tasks=grades.question_id, weigh="rows")
        assert pooled.value == near(reference["pooled"])


@pytest.mark.parametrize(("name", "weight"), [("tuned", None), ("lam_1", 1), ("lam_half", 0.5)])
def test_gpt4s_rate_corrected_by_a_third_of_the_tasks(expected, human, gpt4, name, weight):
    people, model = (
        against_baseline(votes)
        .groupby(["system", "question_id", "turn"])
        .score.mean()
        .groupby(["system", "question_id"])
        .mean()
        for votes in (human[human.question_id % 3 == 0], gpt4)
    )
    for system, reference in expected["ppi"]["value"].items():
        result = stats.corrected_rate(
            model[system],
            experts=people[system].reindex(model[system].index),
            weight=weight,
            fewest_checked=20,
        )
        assert (result.checked_tasks, result.other_tasks) == (reference["n"], reference["N"])
        assert [result.rate, result.low, result.high] == near(
            [reference[name]["estimate"], *reference[name]["ci"]]
        )


def test_few_of_the_papers_graders_are_flagged(human):
    profiles = stats.grader_profiles(
        human.score,
        tasks=human.question_id,
        items=human.pair,
        graders=human.judge,
        first_scores=human.score_a,
    )
    assert (len(profiles), sum(one.grades for one in profiles)) == (65, 3355)
    assert sum(bool(one.flags) for one in profiles) <= 3
