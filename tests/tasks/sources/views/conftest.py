import pytest

from tests import cast


@pytest.fixture
def admin(db):
    return cast.administrator()


@pytest.fixture
def task_set(db, tmp_path):
    """The model has work for the memo alone."""
    memo = cast.task(
        "memo",
        prompt="Write a <b>memo</b> on leave.",
        reference_files={"Policy.html": "<script>alert(1)</script>"},
        rubric_pretty="[+2] Is short.\n[-1] Is rude.",
        difficulty=3,
        deliverable_file_urls=["https://example.org/work.md"],
    )
    tasks = [memo, cast.task("brief", cast.LAWYERS, prompt="Draft a brief (for Émile).")]
    return cast.import_set(tmp_path, tasks, {"model": cast.work_by("model", "memo")})


@pytest.fixture
def memo(task_set):
    """The address of its page."""
    return f"/sets/{task_set.pk}/tasks/{task_set.tasks.get(external_id='memo').pk}/"
