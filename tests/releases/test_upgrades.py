"""A data folder that a release wrote opens whole.

Each folder here is named for a released commit, and holds what it stored and exported for a small
synthetic set: a locked study, an open one with a grader part-way through a pair, and a draft.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import cast
from tests.browser import chromium
from tests.end_to_end.steps import accept
from tests.installation import Installation

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))


def rows_in(installation, columns):
    return {
        table: installation.query(f"SELECT {', '.join(names)} FROM {table} ORDER BY 1")
        for table, names in columns.items()
    }


def columns_in(installation):
    tables = installation.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {
        table: [f'"{row[1]}"' for row in installation.query(f"PRAGMA table_info({table})")]
        for (table,) in tables
        if not table.startswith(("django_", "auth_", "sqlite_"))
    }


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_data_folder_opens_whole(release, tmp_path):
    installation = Installation(tmp_path)
    shutil.copytree(release / "files", installation.home / "files")
    with closing(sqlite3.connect(installation.home / "blindgrade.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text(encoding="utf-8"))
    columns = columns_in(installation)
    stored = rows_in(installation, columns)

    assert installation.run("study", "list").stdout == "locked\tlocked\nopen\topen\ndraft\tdraft\n"

    assert rows_in(installation, columns) == stored
    assert installation.query("SELECT name, rubric FROM grading_study ORDER BY id") == [
        ("locked", "hidden"),
        ("open", "hidden"),
        ("draft", "shown"),
    ]
    for table in ("win-rates", "judgments"):
        then = cast.rows_of((release / f"{table}.csv").read_text(encoding="utf-8"))
        now = cast.rows_of(installation.run("export", "locked", table).stdout)
        assert [list(row.items())[: len(then[0])] for row in now] == [
            list(row.items()) for row in then
        ]

    link = installation.run("invite", "nurse@example.org", "--study", "open", "--any-occupation")
    with installation.serving() as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(60_000)
        accept(page, f"{server.url}/invite/{link.stdout.split('/invite/')[1].strip()}")
        page.get_by_role("button", name="Continue grading").click()
        expect(page.get_by_text("Work by expert on")).to_be_visible()
        expect(page.get_by_text("From another tab.")).to_be_visible()
        expect(page.get_by_label("Your critique")).to_have_value("Half a synthetic critique")
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_text("Your verdict is recorded")).to_be_visible()
    judgments = cast.rows_of(installation.run("export", "open", "judgments").stdout)
    assert [row["verdict"] for row in judgments] == ["A", "B"]
