"""The time that importing votes takes, and importing them again.

Run it as `python -m benchmarks.vote_import`, with DATABASE_URL naming an empty database to measure
PostgreSQL. It prints the table in docs/votes.md.
"""

import argparse
import json
import os
import random
import time
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django


def write_votes(path: Path, *, votes: int, tasks: int, systems: int, graders: int) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        for number in range(votes):
            first, second = draw.sample(range(systems), 2)
            vote = {
                "question_id": number % tasks,
                "model_a": f"system-{first}",
                "model_b": f"system-{second}",
                "winner": draw.choice(["model_a", "model_b", "tie", "tie (bothbad)"]),
                "judge": f"voter-{draw.randrange(graders)}",
            }
            print(json.dumps(vote), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=100_000)
    votes = parser.parse_args().votes
    with TemporaryDirectory() as folder:
        os.environ["BLINDGRADE_HOME"] = f"{folder}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        # These import models, which Django allows only now.
        import_module("config.operations.database").migrate_if_needed()
        import_judgments = import_module("grading.studies.votes").import_judgments
        print("| Votes | Tasks | Systems | Graders | Import | Again |\n|---|---|---|---|---|---|")
        for tasks, systems, graders in ((220, 10, 100), (votes, 50, votes // 5)):
            path = Path(folder) / f"{tasks}-tasks.jsonl"
            write_votes(path, votes=votes, tasks=tasks, systems=systems, graders=graders)
            cells = [f"{count:,}" for count in (votes, tasks, systems, graders)]
            for expected in (votes, 0):
                start, own = time.perf_counter(), time.process_time()
                report = import_judgments(path=path, study_name=path.stem, baseline_name="system-0")
                assert report.added == expected
                wall, busy = time.perf_counter() - start, time.process_time() - own
                cells.append(f"{wall:.1f} s ({busy:.1f} s CPU)")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
