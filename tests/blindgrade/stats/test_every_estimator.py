"""What holds for all of them, on small random studies in which the odd cases are common."""

import dataclasses
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from blindgrade import stats
from blindgrade.errors import Refusal

pytestmark = pytest.mark.filterwarnings("error")


def small_study(seed):
    random = np.random.default_rng(seed)
    rows = int(random.choice([0, 1, 2, 4, 9, 30, 80]))
    ids = {
        name: random.integers(0, random.integers(1, most + 1), rows)
        for name, most in {"task": 25, "sample": 3, "grader": 4, "system": 4}.items()
    }
    return {
        **ids,
        "other": (ids["system"] + random.integers(1, 5, rows)) % 5,
        "score": random.choice([0, 0.5, 1], rows, p=random.dirichlet([0.4] * 3)),
    }


def everything(*, score, task, sample, grader, system, other):
    who, in_group = {"tasks": task, "graders": grader}, np.asarray(system) == 0
    won = stats.win_rate(score, samples=sample, **who)
    return [
        won,
        stats.mean(score, samples=sample, **who),
        stats.share(score, weigh="rows", **who),
        stats.ratings(score, first=system, second=other, baseline=0, **who),
        stats.differences(score, systems=system, samples=sample, **who),
        stats.agreement(score, items=sample, **who),
        stats.agreement_between(score, items=sample, in_group=in_group, ties=False, **who),
        stats.side_bias(score, tasks=task),
        stats.grader_profiles(score, items=sample, first_scores=score, seconds=other, **who),
        stats.blinding_test(score, candidates=np.asarray(sample) + 2, **who),
        stats.variance_shares(score, samples=sample, **who),
        stats.corrected_rate(score, experts=np.where(in_group, score, np.nan), fewest_checked=3),
        stats.savings(won, expert=400, model=4, review=100),
    ]


def records(result):
    """Every dataclass in a result, as a dict of its plain fields."""
    if isinstance(result, list | tuple):
        return [record for part in result for record in records(part)]
    if not dataclasses.is_dataclass(result):
        return []
    fields = vars(result) | {"reason": getattr(result, "reason", None)}
    plain = {name: value for name, value in fields.items() if not records(value)}
    return [plain, *records(list(fields.values()))]


def alike(results):
    return [
        {
            name: pytest.approx(value, rel=1e-6, abs=1e-6) if isinstance(value, float) else value
            for name, value in record.items()
        }
        for record in records(results)
    ]


def test_no_figure_is_nan_no_interval_is_empty_and_row_order_is_lost():
    for seed in range(40):
        study = small_study(seed)
        results = everything(**study)
        for record in records(results):
            assert not any(isinstance(value, np.generic) for value in record.values()), record
            assert all(
                math.isfinite(v) for k, v in record.items() if isinstance(v, float) and k != "tries"
            ), (seed, record)
            if None not in (record.get("low"), record.get("high")):
                assert record["low"] < record["high"], (seed, record)
            elif "low" in record:
                assert record["reason"].endswith("."), (seed, record)
        order = np.random.default_rng(seed).permutation(len(study["score"]))
        shuffled = everything(**{name: column[order] for name, column in study.items()})
        assert records(shuffled) == alike(results), seed


@pytest.mark.parametrize(
    "convert",
    [
        lambda column: column.tolist(),
        lambda column: pd.Series(column, index=range(len(column), 0, -1)),
        lambda column: pd.Series(column, dtype="category"),
        lambda column: pd.Series(column).convert_dtypes(),
    ],
)
def test_lists_and_pandas_columns_give_what_arrays_give(convert):
    study = next(study for study in map(small_study, range(99)) if len(study["score"]) == 80)
    converted = {name: convert(column) for name, column in study.items()}
    assert records(everything(**converted)) == alike(everything(**study))


@pytest.mark.parametrize(
    "tasks",
    [
        [("a", 1), None, None, 7],
        pd.Series(["x", "y", "y", "z"]),
        np.array(["x", "y", "y", "z"]),
        np.array([-128, 127, 127, 0], np.int8),
        np.array([2**63 + 1, 2**63, 2**63, 2**63 + 2], np.uint64),
        np.array([10**15, -(10**15), -(10**15), 0]),
    ],
)
def test_any_hashable_labels_will_do(tasks):
    found = stats.win_rate([1, 0, 0, 1], tasks=tasks)
    assert (found.tasks, found.rate) == (3, pytest.approx(2 / 3))


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([1, math.nan], "A label is missing"),
        (pd.Series(["a", None], dtype="string"), "A label is missing"),
        ([[1], [2]], "A label must be hashable"),
        (np.zeros((2, 2), int), "Labels must be one column"),
    ],
)
def test_unusable_labels_are_refused(tasks, message):
    with pytest.raises(Refusal, match=message):
        stats.win_rate([1, 0], tasks=tasks)


def test_the_manuals_example_prints_what_the_manual_says(capsys):
    manual = (Path(__file__).parents[3] / "docs" / "statistics.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", manual, re.S).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
