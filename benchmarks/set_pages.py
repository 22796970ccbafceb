"""The time and the queries that a set's page takes, with 20,000 tasks.

Run it as `python -m benchmarks.set_pages`, with DATABASE_URL naming an empty database to measure
PostgreSQL. It prints the table in docs/tasks.md.
"""

import argparse
import json
import os
import random
import statistics
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext


def administrator(home: Path) -> Client:
    """Signed in to a new installation."""
    os.environ["BLINDGRADE_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    django.setup()
    # These import models, which Django allows only now.
    import_module("config.operations.database").migrate_if_needed()
    people = import_module("accounts.models")
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(
        people.Person.objects.create(email="admin@example.org", role=people.Role.ADMINISTRATOR)
    )
    return client


def write_tasks(path: Path, count: int) -> None:
    draw, words = random.Random(0), [f"word{number}" for number in range(5000)]
    with path.open("w") as file:
        for number in range(count):
            task = {
                "task_id": f"task-{number}",
                "prompt": " ".join(draw.choices(words, k=230)),
                "sector": f"Sector {number % 9}",
                "occupation": f"Occupation {number % 44}",
                "deliverable_text": f"Work on {number}.",
            }
            print(json.dumps(task), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=20_000)
    count = parser.parse_args().tasks
    with TemporaryDirectory() as folder:
        client = administrator(Path(folder, "home"))
        importing = import_module("tasks.sources.importing")
        write_tasks(path := Path(folder, "tasks.jsonl"), count)
        task_set = importing.import_tasks(path=path, set_name="Large").task_set
        importing.import_deliverables(path=path, task_set=task_set, system_name="model")
        pages = {
            "The first page": "",
            "The last page": f"?page={count}",
            "Two words": "?q=word1234+word4321",
            "A sector, and no rubric": "?sector=Sector+3&lacks=rubric",
            "One task": f"tasks/{task_set.tasks.latest('pk').pk}/",
        }
        print("| Page | Queries | Median of 5 |\n|---|---|---|")
        for name, rest in pages.items():
            times = []
            for _ in range(5):
                start, own = time.perf_counter(), time.process_time()
                with CaptureQueriesContext(connection) as queries:
                    assert client.get(f"/sets/{task_set.pk}/{rest}").status_code == 200
                times.append((time.perf_counter() - start, time.process_time() - own))
            wall, busy = (1000 * statistics.median(one) for one in zip(*times, strict=True))
            print(f"| {name} | {len(queries)} | {wall:.0f} ms ({busy:.0f} ms CPU) |", flush=True)


if __name__ == "__main__":
    main()
