"""The time and the queries that a grader's step takes, in a study of GDPval's size.

Run it as `python -m benchmarks.assignment`, with DATABASE_URL naming an empty database to measure
PostgreSQL. It prints the table in docs/performance.md.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=220)
    parser.add_argument("--steps", type=int, default=100, help="measured at each stage")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["BLINDGRADE_HOME"] = f"{folder}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        django.setup()
        # It imports models, which Django allows only now.
        import_module("benchmarks.assignment_study").run(Path(folder), options.tasks, options.steps)


if __name__ == "__main__":
    main()
