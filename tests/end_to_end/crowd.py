"""Run inside an installation: opens a study, and prints a session for each of its graders."""

import json
import sys
from pathlib import Path

from config.operations.database import migrate_if_needed
from tests import cast

GRADERS, TASKS, SYSTEMS, SEATS_EACH = 50, 15, 2, 3


def main():
    folder = Path(sys.argv[1])
    migrate_if_needed()
    task_ids = [str(number) for number in range(TASKS)]
    work = {
        system: [{"task_id": one, "deliverable_text": f"{system} on {one}."} for one in task_ids]
        for system in ["base", *(f"model-{number}" for number in range(SYSTEMS))]
    }
    tasks = [cast.task(one, deliverable_files={}) for one in task_ids]
    study = cast.running_study(
        folder, tasks, work, baseline="base", graders_per_comparison=SEATS_EACH
    )
    clients = [cast.grader(study, f"grader{number}") for number in range(GRADERS)]
    print(json.dumps([{name: c.value for name, c in one.cookies.items()} for one in clients]))
