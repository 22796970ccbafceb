import re
from pathlib import Path

import pytest

from blindgrade import patterns
from blindgrade.patterns import run_of


@pytest.mark.parametrize(("pattern", "matched"), [("ab?c", "ac"), ("(?!x).", "aca")])
def test_a_run_ends_where_its_last_whole_match_does(pattern, matched):
    assert re.match(run_of(pattern), "acax")[0] == matched


def test_a_run_gives_nothing_back_and_can_be_required():
    assert re.match(run_of("ab") + "ab", "abab") is None
    assert re.match(run_of("ab", at_least_one=True), "ac") is None


def test_no_source_repeats_a_group_possessively_by_hand():
    sources = Path(patterns.__file__).parent.rglob("*.py")
    by_hand = re.compile(r"(?<!\\)[)}][*+?]\+")
    assert [path.name for path in sources if by_hand.search(path.read_text("utf-8"))] == []
