"""Write the sample tasks in GDPval's layouts, ready to be imported like any others."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from config.operations.demo.samples.task import Notes, SampleTask, Work
from config.operations.demo.samples.work import (
    contract_memo,
    discharge_handout,
    incident_review,
    prepaid_schedule,
    sales_review,
    supplier_choice,
)

BASELINE, LARGE, SMALL = "expert", "sample-model-large", "sample-model-small"
TASK_MODULES = (
    sales_review,
    discharge_handout,
    contract_memo,
    prepaid_schedule,
    supplier_choice,
    incident_review,
)


@dataclass(frozen=True)
class Samples:
    task_set: Path
    submissions: dict[str, Path]  # by system
    critiques: dict[tuple[str, str], Notes]  # by task id and system, "expert" included


def write_samples(folder: Path) -> Samples:
    """Write a task set and two submissions under `folder`: the same bytes every time."""
    tasks: list[SampleTask] = [module.build() for module in TASK_MODULES]
    task_set = folder / "tasks"
    _write_table(task_set, [_task_row(task_set, task) for task in tasks])
    submissions = {system: folder / system for system in (LARGE, SMALL)}
    for system, root in submissions.items():
        _write_table(root, [_submission_row(root, task, _work(task)[system]) for task in tasks])
    critiques = {
        (task.task_id, system): work.notes for task in tasks for system, work in _work(task).items()
    }
    return Samples(task_set, submissions, critiques)


def _work(task: SampleTask) -> dict[str, Work]:
    return {BASELINE: task.baseline, LARGE: task.large, SMALL: task.small}


def _task_row(root: Path, task: SampleTask) -> dict[str, object]:
    rubric: list[dict[str, object]] = [
        {
            "score": score,
            "criterion": criterion,
            "required": None,
            "rubric_item_id": f"{task.task_id}-{number}",
            "author_type": "model",
            "tags": [],
        }
        for number, (criterion, score) in enumerate(task.rubric.items(), start=1)
    ]
    return {**_shared_columns(root, task, task.baseline), "rubric_json": json.dumps(rubric)}


def _submission_row(root: Path, task: SampleTask, work: Work) -> dict[str, object]:
    return {**_shared_columns(root, task, work), "deliverable_text": work.text}


def _shared_columns(root: Path, task: SampleTask, work: Work) -> dict[str, object]:
    return {
        "task_id": task.task_id,
        "sector": task.sector,
        "occupation": task.occupation,
        # The source wraps its lines; a request breaks only between paragraphs and list items.
        "prompt": re.sub(r"(?<=\S)\n(?![\n-]) *", " ", task.prompt.strip()),
        "reference_files": _write_files(root, f"reference_files/{task.task_id}", task.references),
        "deliverable_files": _write_files(root, f"deliverable_files/{task.task_id}", work.files),
    }


def _write_table(root: Path, rows: list[dict[str, object]]) -> None:
    lines = "".join(f"{json.dumps(row)}\n" for row in rows)
    _write_files(root, "data", {"train.jsonl": lines.encode()})


def _write_files(root: Path, folder: str, files: Mapping[str, bytes]) -> list[str]:
    for name, content in files.items():
        (root / folder).mkdir(parents=True, exist_ok=True)
        (root / folder / name).write_bytes(content)
    return [f"{folder}/{name}" for name in files]
