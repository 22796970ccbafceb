from pathlib import Path

from config.operations.deleting.relations import SHARED, Rule, relations
from grading.models import Study
from tasks.models import TaskSet

LINES = Path(__file__).with_name("relations.txt").read_text().splitlines()


def within_reach():
    """Each key that points to a row which a deletion can take."""
    reached, found = {Study, TaskSet, *SHARED}, []
    while new := [one for one in relations() if one.target in reached and one not in found]:
        found += new
        reached |= {one.model for one in new if one.rule is Rule.GOES_WITH}
    return found


def lines_now():
    return sorted(
        f"{one.model._meta.label}.{one.field.name} {one.rule} {one.target._meta.label}"
        for one in within_reach()
    )


def test_every_key_that_a_deletion_meets_has_a_rule_that_someone_checked():
    assert set(lines_now()) == {line for line in LINES if line and line[0] != "#"}


def test_every_key_points_to_a_primary_key():
    assert [one.field for one in within_reach() if not one.field.target_field.primary_key] == []
