import numpy as np
import pytest
from scipy import stats

from benchmarks.coverage import Design, covered, simulate_difference, true_difference
from blindgrade.stats import differences


def compare(**systems):
    rows = [
        (score, name, task)
        for name, scores in systems.items()
        for task, score in enumerate(scores)
        if score is not None
    ]
    scores, names, tasks = zip(*rows, strict=True)
    return differences(scores, systems=names, tasks=tasks)


def test_it_is_a_paired_t_on_the_shared_tasks():
    (found,) = compare(a=[1, 0.5, 1, 0, 1, 1, None], b=[0.5, 0.5, 0, 0, 1, None, 0])
    test = stats.ttest_rel([1, 0.5, 1, 0, 1], [0.5, 0.5, 0, 0, 1])
    assert (found.tasks, found.difference, found.p, found.low, found.high) == pytest.approx(
        (5, 0.3, test.pvalue, *test.confidence_interval())
    )
    back = found.reversed()
    assert (back.system, back.other, back.difference, back.low) == ("b", "a", -0.3, -found.high)


def test_holm_counts_only_the_pairs_that_could_be_tested():
    found = compare(a=[1] * 9 + [0], b=[0] * 10, c=[0, 1] * 5, d=[None] * 10 + [1])
    ab, ac, ad, bc, *_ = found
    assert [ab.p_holm, bc.p_holm, ac.p_holm] == pytest.approx([3 * ab.p, 2 * bc.p, ac.p])
    assert (ab.significant, ac.significant, ad.significant) == (True, False, False)
    assert (ad.difference, ad.reason) == (
        None,
        "The two have not been graded on the same task yet.",
    )


def test_one_shared_task_gives_a_difference_and_no_test():
    (found,) = compare(a=[1, 1], b=[0.5])
    assert (found.difference, found.low, found.p) == (0.5, None, None)
    assert found.reason == "A test needs at least two shared tasks."


def test_a_clean_sweep_is_a_sign_test():
    (found,) = compare(a=[1] * 8, b=[0] * 8)
    assert found.p == pytest.approx(stats.binomtest(8, 8).pvalue)
    assert (found.low, found.high) == pytest.approx((2 * 0.025 ** (1 / 8) - 1, 1))


def test_systems_that_score_alike_everywhere_keep_a_width():
    (found,) = compare(a=[1, 0, 1], b=[1, 0, 1])
    assert (found.p, -found.low) == (1, pytest.approx(1 - 0.025 ** (1 / 3)))


def test_one_graders_favourite_is_not_a_finding_about_graders_at_large():
    tasks, systems = np.repeat(range(90), 2), "ab" * 90
    scores = np.where(tasks % 3 == 0, [1, 0] * 90, 0.5)
    assert differences(scores, systems=systems, tasks=tasks)[0].significant
    assert not differences(scores, systems=systems, tasks=tasks, graders=tasks % 3)[0].significant


def test_simulated_studies_cover_the_true_difference():
    random = np.random.default_rng(1)
    results = [simulate_difference(Design(20, 10, unbalanced=True), random) for _ in range(500)]
    assert 0.92 <= covered(results, true_difference()) <= 0.99
