from datetime import timedelta
from typing import NamedTuple

import pytest
from django.db import connection
from django.utils import timezone

from accounts.models import EvidenceChanged
from tasks.models import RubricItem, Task, TaskSet, TaskVersion
from tasks.prepared import prepared, update_row

pytestmark = pytest.mark.django_db

AWKWARD = "100% 'sure' %s \\ ? $1"


@pytest.fixture
def item():
    task = Task.objects.create(task_set=TaskSet.objects.create(name=AWKWARD), external_id="a")
    version = TaskVersion.objects.create(task=task, number=1)
    return RubricItem.objects.create(version=version, position=0, score=1.5, details={"a": [1]})


def fields_of(row):
    return {field.name: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_rows_come_as_the_orm_gives_them_with_their_related_rows(item, django_assert_num_queries):
    def items(pk):
        return RubricItem.objects.select_related("version__occupation").filter(pk=pk)

    expected = items(item.pk).get()
    with django_assert_num_queries(1):
        (row,) = prepared(items)(item.pk)
        assert fields_of(row) == fields_of(expected)
        assert fields_of(row.version) == fields_of(expected.version)
        assert row.version.occupation is None


def test_a_query_is_built_once_for_each_shape_and_reads_afresh_each_time(item):
    class Wanted(NamedTuple):
        name: str
        synthetic: bool

    builds = []

    @prepared
    def sets(wanted, *, since):
        builds.append(wanted.synthetic)
        rows = TaskSet.objects.filter(**wanted._asdict(), created_at__gt=since)
        return rows.values_list("name", flat=True)

    now, day = timezone.now(), timedelta(days=1)
    assert sets(Wanted(AWKWARD, False), since=now - day) == [AWKWARD]
    assert sets(Wanted(AWKWARD, False), since=now + day) == []
    assert sets(Wanted(AWKWARD, True), since=now - day) == []
    update_row(TaskSet, item.version.task.task_set_id, name="new", synthetic=True)
    assert sets(Wanted("new", True), since=now - day) == ["new"]
    assert builds == [False, True]


def test_constants_stay_text(item):
    @prepared
    def sets(least):
        return TaskSet.objects.filter(name=AWKWARD, name__contains="0%", pk__gte=least)

    assert sets(0) == [item.version.task.task_set]


def test_a_time_that_would_stand_still_is_refused():
    with pytest.raises(TypeError, match="Make it an argument"):
        prepared(lambda: TaskSet.objects.filter(created_at__lt=timezone.now()))()


def test_evidence_is_not_updated_by_the_short_cut():
    with pytest.raises(EvidenceChanged):
        update_row(TaskVersion, 1, prompt="Other")


def test_postgresql_keeps_the_plan():
    if connection.vendor != "postgresql":
        pytest.skip("SQLite keeps every statement")
    named = prepared(lambda name: TaskSet.objects.filter(name=name).values_list("reads_aliases"))
    named("a"), named("b")
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT generic_plans, custom_plans FROM pg_prepared_statements "
            """WHERE statement LIKE 'SELECT "tasks_taskset"."reads_aliases"%'"""
        )
        assert cursor.fetchall() == [(2, 0)]
