"""A synthetic installation's rows, each table in one INSERT ... SELECT over the numbers `n`.

Every id is FIRST plus a number, so that rows can point at each other by arithmetic.
"""

from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import Model
from django.utils import timezone

from accounts.models import Occupation, Person, Role
from benchmarks.speed.shapes import ANSWERS, CRITIQUE, REQUEST, SEATS_EACH, Shape
from blindgrade.documents import PIPELINE_VERSION, markdown_to_html
from grading.models import Assignment, Candidate, Comparison, Enrollment, Grader, Judgment, Seat
from tasks.models import Deliverable, Packet, PacketFile, RubricItem, Task, TaskVersion
from tasks.sources.models import Origin

FIRST = 100
RARE, FINISHED, COMMON = FIRST, FIRST + 1, FIRST + 2
"""Occupations. The first two have one task each, and the common ones share the rest."""
FILLED_SHARE = 0.9
WITHDRAWN_TASK = 2  # the first of the occupation COMMON + 2


def fill(model: type[Model], count: int, sql: dict[str, str], where: str = "", **same: Any) -> None:
    """`sql` gives fields as expressions in `n`. The others are `same`, or their defaults."""
    sql = {"id": f"{FIRST} + n"} | sql
    example = model(**same)
    fields = {field.name: field for field in model._meta.concrete_fields}
    rest = [field for name, field in fields.items() if name not in sql]
    columns = [str(field.column) for field in (*map(fields.__getitem__, sql), *rest)]
    cells = [*(one.replace("%", "%%") for one in sql.values()), *["%s"] * len(rest)]
    numbers = f"SELECT generate_series(0, {count - 1}::bigint)"
    if connection.vendor == "sqlite":
        numbers = f"SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT {count}"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} "
            f"({', '.join(map(connection.ops.quote_name, columns))}) "
            f"WITH RECURSIVE numbers(n) AS ({numbers}) SELECT {', '.join(cells)} FROM numbers "
            f"WHERE {where.replace('%', '%%') or 'TRUE'}",
            [one.get_db_prep_save(getattr(example, one.attname), connection) for one in rest],
        )


def add_tasks(shape: Shape, *, task_set: int, systems: list[int], preparation: int | None) -> None:
    """`systems` starts with the expert. Every deliverable's one file has the same preparation."""
    name = {"title": "'Occupation ' || n", "key": "'occupation ' || n"}
    fill(Occupation, shape.occupations + 2, name)
    own = {"external_id": "'task-' || n", "identity": _identity("n")}
    fill(Task, shape.tasks, own, task_set_id=task_set)
    prompt = f"'Request ' || n || '. ' || {_text(REQUEST)}"
    version = {"task": _id("n"), "prompt": prompt, "occupation": _occupation(shape, "n")}
    fill(TaskVersion, shape.tasks, version, number=1, sector="Synthetic")
    if items := shape.rubric_items:
        item = {"version": _id(f"n / {items}"), "position": f"n % {items}"}
        fill(RubricItem, shape.tasks * items, item, score=2, criterion=CRITIQUE[:120])

    each, count = len(systems), shape.tasks * len(systems)
    of_task = {"version": _id(f"n / {each}")}
    fill(Deliverable, count, of_task)
    maker = " ".join(f"WHEN {at} THEN {pk}" for at, pk in enumerate(systems))
    made = {"deliverable": _id("n"), "system": f"CASE n % {each} {maker} END"}
    fill(Origin, count, of_task | made, sample=1)
    packet = {"deliverable": _id("n")}
    if preparation is None:
        first, second = (_text(markdown_to_html(answer)) for answer in ANSWERS)
        packet["text_html"] = f"CASE n % {each} WHEN 0 THEN {first} ELSE {second} END"
    fill(Packet, count, packet, pipeline_version=PIPELINE_VERSION)
    if preparation is not None:
        only = {"position": 0, "source_position": 0, "preparation_id": preparation}
        fill(PacketFile, count, {"packet": _id("n")}, "", **only)


def add_graders(count: int) -> None:
    email = {"email": "'grader-' || n || '@example.org'"}
    fill(Person, count, email, role=Role.GRADER, password="!")
    fill(Grader, count, {"person": _id("n")})


def enroll(study: int, fields: dict[int, int | None]) -> None:
    """Graders by their ids, each with an occupation or with None for any."""
    enrollments = Enrollment.objects.bulk_create(
        Enrollment(study_id=study, grader_id=grader, any_occupation=field is None)
        for grader, field in fields.items()
    )
    through = Enrollment.occupations.through
    through.objects.bulk_create(
        through(enrollment=one, occupation_id=field)
        for one in enrollments
        if (field := fields[one.grader_id])
    )


def add_seats(shape: Shape, study: int, *, is_past: bool) -> None:
    """Served as a real study's are: in rounds, each with one seat of every task.

    The past study's ids follow the other's.
    """
    systems, comparisons = shape.systems, shape.tasks * shape.systems
    before = comparisons * is_past
    comparison = {"id": _id(f"{before} + n"), "version": _id(f"n / {systems}")}
    fill(Comparison, comparisons, comparison, study_id=study)
    work = _id(f"n / 2 / {systems} * {systems + 1} + n % 2 * (n / 2 % {systems} + 1)")
    candidate = {"id": _id(f"{2 * before} + n"), "comparison": _id(f"{before} + n / 2")}
    candidate |= {"position": "(n + n / 2) % 2", "deliverable": work, "packet": work}
    fill(Candidate, 2 * comparisons, candidate)

    task, slot = f"(n / {SEATS_EACH * systems})", f"(n % {SEATS_EACH * systems})"
    turn = f"(n % {SEATS_EACH} * {systems} + {slot} / {SEATS_EACH})"
    place = f"({turn} * {shape.tasks} + {task} * 7919 % {shape.tasks})"
    last_filled = round(shape.seats * FILLED_SHARE)
    is_filled = f"({place} < {last_filled} OR {task} = {FINISHED - FIRST})"
    is_given = f"({is_filled} OR {place} < {last_filled + shape.in_hand})"
    state = f"CASE WHEN {is_filled} THEN 'filled' WHEN {is_given} THEN 'taken' ELSE 'free' END"
    own_id = _id(f"{SEATS_EACH * before} + n")
    of_comparison = {"id": own_id, "comparison": _id(f"{before} + n / {SEATS_EACH}")}
    order = {"display_order": _json("CASE n % 2 WHEN 0 THEN '[0, 1]' ELSE '[1, 0]' END")}
    seat = {
        "occupation": _occupation(shape, task),
        "number": f"n % {SEATS_EACH} + 1",
        "priority": f"{place} * 1.0 / {shape.tasks}",
        "state": state if is_past else "'free'",
        "is_withdrawn": f"{task} = {WITHDRAWN_TASK} AND NOT {is_given}" if is_past else "FALSE",
    }
    fill(Seat, shape.seats, of_comparison | order | seat, study_id=study)
    if not is_past:
        return

    # The three graders after the ordinary ones get the long histories.
    grader = (
        f"CASE WHEN {slot} = 0 AND {_occupation(shape, task)} = {COMMON} THEN {shape.graders} "
        f"WHEN {slot} = {SEATS_EACH} AND {task} % 20 = 2 THEN {shape.graders + 1} "
        f"WHEN {slot} = 0 AND {_occupation(shape, task)} = {COMMON + 2} "
        f"AND {task} != {WITHDRAWN_TASK} THEN {shape.graders + 2} "
        f"ELSE n % {shape.graders} END"
    )
    given = of_comparison | {"grader": _id(grader)}
    assignment = {
        "seat": own_id,
        "token": "'built-' || n",
        "task_identity": _identity(task),
        "state": f"CASE WHEN {is_filled} THEN 'submitted' ELSE 'active' END",
    }
    held = {"exposure": 1, "lease_expires_at": timezone.now() + timedelta(days=365)}
    fill(Assignment, shape.seats, given | assignment, is_given, active_seconds=3600, **held)
    ranks = _json(
        "CASE n * 7919 % 11 % 3 WHEN 0 THEN '[1, 2]' WHEN 1 THEN '[2, 1]' ELSE '[1, 1]' END"
    )
    judgment = {"assignment": own_id, "ranks": ranks}
    fill(Judgment, shape.seats, given | order | judgment, is_filled, critique=CRITIQUE)


def _id(number: str) -> str:
    return f"({FIRST} + {number})"


def _occupation(shape: Shape, task: str) -> str:
    return _id(f"CASE WHEN {task} < 2 THEN {task} ELSE 2 + {task} % {shape.occupations} END")


def _identity(task: str) -> str:
    """As long as a hash, and as scattered."""
    return f"substr({task} * 7919 % 100003 || '-' || {task} || '{'x' * 64}', 1, 64)"


def _text(words: str) -> str:
    return "'{}'".format(words.replace("'", "''"))


def _json(text: str) -> str:
    return f"({text})::jsonb" if connection.vendor == "postgresql" else text
