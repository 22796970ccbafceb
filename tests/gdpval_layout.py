"""Write task sets and submissions in GDPval's layout, from plain dicts.

A dict is a row of the table, except that `reference_files` and `deliverable_files` map each file's
name to its bytes, its text, or a Path to copy:

    {"task_id": "memo", "prompt": "Write a memo.", "deliverable_files": {"Memo.md": "# Memo"}}

`table` is where the table goes, and its ending picks parquet, JSONL or CSV.
"""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import pyarrow
import pyarrow.parquet

PARQUET = "data/train-00000-of-00001.parquet"


def write_task_set(folder, tasks, *, table=PARQUET):
    """`prompt` has a default. Deliverables are the expert's. Returns the folder."""
    rows = []
    for task in tasks:
        row = {"prompt": f"Do the work of task {task['task_id']}.", "rubric_pretty": ""} | task
        subfolder = hashlib.md5(task["task_id"].encode()).hexdigest()
        for column in ("reference_files", "deliverable_files"):
            row[column] = _write_files(folder, f"{column}/{subfolder}", task.get(column, {}))
        rows.append(row)
    write_table(folder / table, rows)
    return folder


def write_submission(folder, deliverables, *, table=PARQUET):
    """A dict with only a `task_id` is a task that was not run. Returns the folder."""
    rows = []
    for deliverable in deliverables:
        subfolder = f"deliverable_files/{deliverable['task_id']}"
        paths = _write_files(folder, subfolder, deliverable.get("deliverable_files", {}))
        rows.append({"deliverable_text": ""} | deliverable | {"deliverable_files": paths})
    write_table(folder / table, rows)
    return folder


def zipped(folder) -> Path:
    """Zip a folder as a desktop does: beside it, with the folder itself inside."""
    return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))


def write_table(path, rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        table = pyarrow.table({column: [row.get(column) for row in rows] for column in columns})
        pyarrow.parquet.write_table(table, path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            for row in rows:
                lists = {name: json.dumps(v) for name, v in row.items() if isinstance(v, list)}
                writer.writerow(row | lists)
    return path


def _write_files(folder, subfolder, files):
    for name, content in files.items():
        path = folder / subfolder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [f"{subfolder}/{name}" for name in files]


def write_files(folder, files):
    """Any layout at all, from each file's path to its bytes or text. Returns the folder."""
    _write_files(folder, ".", files)
    return folder
