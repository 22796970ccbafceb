import json

import pyarrow.parquet
import pytest

from tasks.sources.authoring import limits
from tasks.sources.authoring.pasting import items_in
from tests.real_data import DATA


@pytest.mark.real_data
def test_each_of_gdpvals_rubrics_can_be_pasted_whole_and_fits_the_limits():
    rows = pyarrow.parquet.read_table(DATA / "gdpval/all-220-tasks.parquet").to_pylist()

    for row in rows:
        wanted = [
            (one["score"], one["criterion"].strip()) for one in json.loads(row["rubric_json"])
        ]
        assert [(one.points, one.criterion) for one in items_in(row["rubric_pretty"])] == wanted
        assert all(0 < abs(score) <= limits.POINTS for score, _ in wanted)
        assert max(len(words) for _, words in wanted) <= limits.CRITERION_CHARACTERS
        assert len(row["prompt"]) <= limits.CHARACTERS["prompt"]
    assert len(rows) == 220
