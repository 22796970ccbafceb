import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.trust import Design, fit_coverage
from blindgrade import stats
from blindgrade.errors import Refusal

pytestmark = pytest.mark.filterwarnings("error")


def fitted(signals, verdicts, tasks):
    """A verdict is 0 for a loss, 1 for a tie, 2 for a win and 3 for none."""
    losses, ties, wins = np.eye(4)[verdicts, :3].T
    return stats.calibrate(signals, losses=losses, ties=ties, wins=wins, tasks=tasks)


def study(tasks=30, each=3):
    """One judge is mostly right, and the other guesses. A task's rows are scattered."""
    random = np.random.default_rng(0)
    task = random.permutation(np.repeat(np.arange(tasks), each))
    verdicts, guesses = random.integers(0, 3, (2, len(task)))
    good = np.where(random.random(len(task)) < 0.8, verdicts, random.integers(0, 3, len(task)))
    return {"good": good - 1.0, "guessing": guesses - 1.0}, verdicts, task


def test_no_experts_verdict_on_a_task_reaches_that_tasks_predictions():
    signals, verdicts, tasks = study()
    before = fitted(signals, verdicts, tasks)
    for task in range(30):
        own = tasks == task
        after = fitted(signals, np.where(own, (verdicts + 1) % 3, verdicts), tasks)
        assert (after.chances[own] == before.chances[own]).all()
        assert (after.usual[own] == before.usual[own]).all()
        assert (after.chances[~own] != before.chances[~own]).any()


def test_signals_that_only_name_the_task_predict_nothing():
    """With folds of rows, the task's other rows would give every answer away."""
    tasks = np.repeat(np.arange(20), 4)
    found = fitted({str(one): tasks == one for one in range(20)}, tasks % 2 * 2, tasks)
    assert found.chances[:, 0] == pytest.approx(found.chances[:, 2])


@pytest.mark.exhaustive
def test_held_out_intervals_hold_with_a_weak_judge_only_if_widened():
    plain, shown = fit_coverage(Design("", tasks=40, judge_noise=25), studies=500)
    assert plain.min() < 0.9
    assert shown.min() >= 0.93


def test_the_weights_are_the_optimum_of_the_stated_model():
    signals, verdicts, tasks = study(tasks=100)
    columns = np.column_stack(list(signals.values()))
    scale = np.sqrt((columns**2).mean(axis=0))

    def loss(weights):
        lead, tie = columns / scale @ weights[:2], np.abs(columns) / scale @ weights[2:4]
        logs = log_softmax(np.column_stack([-lead, tie + weights[4], lead]), axis=1)
        return weights @ weights / 2 - logs[np.arange(len(tasks)), verdicts].sum()

    best = 2 * minimize(loss, np.zeros(5)).x[:2] / scale
    found = fitted(signals, verdicts, tasks)
    assert list(found.weights.values()) == pytest.approx(best, abs=1e-4)
    assert found.weights["good"] > 1.5 > 0.5 > abs(found.weights["guessing"])


def test_it_matters_not_which_side_is_named_first_and_ungraded_rows_are_predicted():
    signals, verdicts, tasks = study()
    is_graded = tasks < 25
    found = fitted(signals, np.where(is_graded, verdicts, 3), tasks)
    turned = {name: -column for name, column in signals.items()}
    mirrored = fitted(turned, np.where(is_graded, 2 - verdicts, 3), tasks)
    assert (found.tasks, found.items) == (25, 75)
    assert mirrored.chances[:, ::-1] == pytest.approx(found.chances)
    assert (found.chances.argmax(axis=1) == signals["good"] + 1)[~is_graded].all()


def test_experts_who_all_say_the_same_still_give_finite_chances():
    signals, verdicts, tasks = study()
    chances = fitted(signals | {"silent": 0.0 * tasks}, 0 * verdicts + 2, tasks).chances
    assert ((chances > 0) & (chances < 1)).all()


@pytest.mark.parametrize(("tasks", "each"), [(19, 5), (39, 1), (0, 1)])
def test_too_little_data_gets_a_sentence(tasks, each):
    found = fitted(*study(tasks, each))
    assert found.chances is None
    assert found.reason.endswith(f"So far there are {tasks * each} on {tasks}.")


@pytest.mark.parametrize(
    ("signals", "wins", "message"),
    [
        ({}, [1], "at least one column"),
        ({"judge": [1]}, [0.5], "add up to 1"),
        ({"judge": [np.nan]}, [1], "judge"),
        ({"judge": [1, 0]}, [1], "judge"),
    ],
)
def test_bad_columns_are_refused(signals, wins, message):
    with pytest.raises(Refusal, match=message):
        stats.calibrate(signals, losses=[0], ties=[0], wins=wins, tasks=[1])
