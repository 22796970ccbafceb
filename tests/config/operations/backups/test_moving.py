"""format-1.tar is a backup of tests/releases/94f199f, in that release's tables. Never remake it."""

import json
import sys
from codecs import BOM_UTF8
from pathlib import Path

import psycopg
import pytest

from tests import servers
from tests.installation import Installation

FORMAT_1 = Path(__file__).with_name("format-1.tar")
ROOT = Path(__file__).parents[4]
RELEASED = ROOT / "tests/releases/94f199f/exports"
CONTENTS = """
import django
django.setup()
from django.test.utils import setup_test_environment
setup_test_environment()
from tests.config.operations.backups.contents import main
main()
"""


def installation_in(folder, **variables):
    folder.mkdir()
    return Installation(
        folder, PYTHONPATH=str(ROOT), DJANGO_SETTINGS_MODULE="config.settings", **variables
    )


def restore_and_compare(installation, path, tables):
    exports = {one: installation.folder / f"{one.parent.name}-{one.name}" for one in tables}
    installation.run_in_turn(
        ("restore", path),
        ("verify",),
        *(("export", then.parent.name, then.stem, "--out", now) for then, now in exports.items()),
    )
    assert exports
    for then, now in exports.items():
        assert now.read_bytes().removeprefix(BOM_UTF8) == then.read_bytes(), then


def contents_of(installation, word="show"):
    return json.loads(installation.run("-c", CONTENTS, word, program=sys.executable).stdout)


def test_an_earlier_releases_sqlite_backup_opens_on_postgresql_with_the_same_exports(tmp_path):
    with servers.postgresql() as database:
        installation = installation_in(tmp_path / "new", **database)
        restore_and_compare(installation, FORMAT_1, sorted(RELEASED.glob("locked/*.csv")))
    assert (installation.home / "secret-key").read_text() == "synthetic-key-of-a-test-fixture"


def test_a_backup_with_a_judge_an_upload_and_tokens_opens_with_the_same_exports(tmp_path):
    release = ROOT / "tests/releases/1c806ef"
    tables = sorted(release.glob("exports/*/*.csv"))
    restore_and_compare(installation_in(tmp_path / "new"), release / "backup.tar", tables)


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_postgresql", [False, True])
def test_an_earlier_backup_goes_into_newer_tables_that_are_empty(tmp_path, on_postgresql):
    with servers.postgresql() as database:
        installation = installation_in(tmp_path / "new", **(database if on_postgresql else {}))
        installation.run("study", "list")
        restore_and_compare(installation, FORMAT_1, sorted(RELEASED.glob("*/*.csv")))


@pytest.mark.exhaustive
@pytest.mark.skipif(not servers.SEAWEEDFS, reason="SeaweedFS (weed) is not installed")
def test_one_of_everything_moves_to_postgresql_and_s3_and_back(tmp_path):
    first, last = installation_in(tmp_path / "first"), installation_in(tmp_path / "last")
    before = contents_of(first, "fill")
    first.run("backup", tmp_path / "out.tar")
    with servers.postgresql() as database, servers.s3() as bucket:
        team = installation_in(tmp_path / "team", **database, **bucket)
        team.run_in_turn(("restore", tmp_path / "out.tar"), ("verify",))
        assert contents_of(team) == before
        team.run("backup", tmp_path / "back.tar")
        assert not (team.home / "files").exists()
    last.run_in_turn(("restore", tmp_path / "back.tar"), ("verify",))
    assert contents_of(last) == before
    last_ids = "SELECT * FROM sqlite_sequence WHERE seq AND name NOT LIKE '%auditevent' ORDER BY 1"
    assert last.query(last_ids) == first.query(last_ids)
    assert (last.home / "secret-key").read_text() == (first.home / "secret-key").read_text()


@pytest.mark.exhaustive
def test_text_that_postgresql_cannot_hold_is_mended_and_named_or_else_refused(tmp_path):
    first = installation_in(tmp_path / "first")
    first.run("restore", FORMAT_1)
    first.query("UPDATE tasks_job SET error = 'a' || char(0) || 'b' WHERE id = 1")
    details = json.dumps({"a\0": ["\ud800", "🩺", "\\u0000"]})
    first.query(f"UPDATE accounts_auditevent SET details = '{details}' WHERE id = 1")
    first.run("backup", tmp_path / "out.tar")
    first.query(f"UPDATE grading_judgment SET tie_kind = '{'x' * 41}' WHERE id = 7")
    first.run("backup", tmp_path / "long.tar")
    with servers.postgresql() as database:
        team = installation_in(tmp_path / "team", **database).like(first)
        refused = team.attempt("restore", tmp_path / "long.tar")
        assert (refused.returncode, "a row of grading_judgment" in refused.stderr) == (1, True)
        said = team.run("restore", tmp_path / "out.tar").stderr
        with psycopg.connect(database["DATABASE_URL"]) as connection:
            ask = "SELECT error, details FROM tasks_job, accounts_auditevent e WHERE e.id = 1"
            mended = connection.execute(f"{ask} AND tasks_job.id = 1").fetchall()
    assert mended == [("ab", {"a": ["\ufffd", "🩺", "\\u0000"]})]
    assert "details of accounts_auditevent 1" in said
    assert "error of tasks_job 1" in said
    assert "blindgrade.sqlite3 is no longer in use" in said


@pytest.mark.exhaustive
def test_a_database_that_sorts_as_a_language_does_changes_only_the_order_of_rows(tmp_path):
    def exports_of(installation):
        tables = ("win-rates", "judgments")
        out = installation.folder
        installation.run_in_turn(*(("export", "s", one, "--out", out / one) for one in tables))
        return [sorted((out / one).read_text().splitlines()) for one in tables]

    votes = "".join(
        f"q{number},{system},base,model_{'ab'[number % step == 0]},ann\n"
        for step, system in enumerate(("claude", "GPT", "_draft"), 2)
        for number in range(9)
    )
    (tmp_path / "votes.csv").write_text(f"task_id,model_a,model_b,winner,judge\n{votes}")
    first = installation_in(tmp_path / "first")
    first.run_in_turn(
        ("import", "judgments", tmp_path / "votes.csv", "--study", "s", "--baseline", "base"),
        ("backup", tmp_path / "out.tar"),
    )
    with servers.postgresql() as database:
        with psycopg.connect(url := database["DATABASE_URL"], autocommit=True) as connection:
            connection.execute(
                "CREATE DATABASE english TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
            )
        team = installation_in(tmp_path / "team", DATABASE_URL=f"{url.rpartition('/')[0]}/english")
        team.run("restore", tmp_path / "out.tar")
        assert exports_of(team) == exports_of(first)
