"""DATABASE_URL, REDIS_URL and BLINDGRADE_S3_BUCKET each switch a part to the real service."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import cast, servers
from tests.end_to_end import steps
from tests.installation import Installation

TESTS = Path(__file__).parents[1]


@pytest.mark.skipif(not servers.SEAWEEDFS, reason="SeaweedFS (weed) is not installed")
def test_a_study_runs_on_postgresql_redis_and_s3(tmp_path, new_page):
    with servers.postgresql() as database, servers.redis() as broker, servers.s3() as bucket:
        installation = Installation(tmp_path, **database, **broker, **bucket)
        steps.create_text_study(installation, "a")
        with installation.serving() as server:
            server.wait_for("The worker is ready")
            installation.run("study", "open", "study")
            page = new_page()
            steps.accept(page, steps.invite(installation))
            steps.take_next_pair(page)
            model = page.locator(".sides .pane", has_text="Work by model")
            expect(model).to_have_count(1)
            side = model.get_attribute("aria-label")
            part = page.request.get(
                f"{page.url}{side}/1/download/", headers={"Range": "bytes=8-12"}
            )
            steps.submit(page, side, "Clearer.")
        (row,) = cast.rows_of(installation.run("export", "study", "win-rates").stdout)

    assert (part.status, part.text()) == (206, "model")
    assert (row["wins"], row["grades"]) == ("1", "1")
    local_parts = {"blindgrade.sqlite3", "broker.sqlite3", "files"}
    assert local_parts.isdisjoint(path.name for path in installation.home.iterdir())


def test_seats_jobs_and_results_hold_on_postgresql():
    """The tests that depend on row locks or on the database's own SQL run a second time."""
    chosen = [
        "accounts/test_invitations.py",
        "grading/results/test_figures.py",
        "grading/results/test_locked_tables.py",
        "grading/studies/controls/test_races.py",
        "grading/studies/controls/test_seat_controls.py",
        "grading/studies/test_adding.py",
        "grading/studies/test_holds.py",
        "grading/studies/test_lock_order.py",
        "grading/studies/votes/test_importing.py",
        "grading/workspace/test_leases.py",
        "grading/workspace/test_submitting.py",
        "tasks/jobs",
    ]
    with servers.postgresql() as database:
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *chosen],
            cwd=TESTS,
            env=os.environ | {"TEST_DATABASE_URL": database["DATABASE_URL"]},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout
