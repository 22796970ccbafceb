import pyarrow.parquet
import pytest

from tasks.sources.authoring import limits
from tasks.sources.authoring.pasting import items_in
from tests.real_data import DATA


@pytest.mark.real_data
def test_each_of_gdpvals_rubrics_can_be_pasted_whole_and_fits_the_limits():
    tasks = pyarrow.parquet.read_table(DATA / "gdpval/all-220-tasks.parquet").to_pylist()

    items = [item for task in tasks for item in items_in(task["rubric_pretty"])]

    assert (len(tasks), len(items), sum(item.points < 0 for item in items)) == (220, 10_453, 94)
    assert all(0 < abs(item.points) <= limits.POINTS for item in items)
    assert max(len(item.criterion) for item in items) <= limits.CRITERION_CHARACTERS
    assert max(len(task["prompt"]) for task in tasks) <= limits.CHARACTERS["prompt"]
