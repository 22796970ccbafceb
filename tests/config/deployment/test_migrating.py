import psycopg
from django.db.migrations import RunPython, RunSQL, SeparateDatabaseAndState
from django.db.migrations.loader import MigrationLoader

from config.operations.database import MIGRATION_LOCK
from tests import servers
from tests.installation import Installation, eventually

LOCKS = "SELECT granted FROM pg_locks WHERE locktype = 'advisory'"
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


def test_a_command_waits_while_another_machine_migrates(tmp_path):
    """test_compose.py starts four at once."""
    with (
        servers.postgresql() as database,
        psycopg.connect(database["DATABASE_URL"], autocommit=True) as other,
    ):
        other.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        with Installation(tmp_path, **database).start("study", "list") as command:
            eventually(
                lambda: (False,) in other.execute(LOCKS) or command.process.poll() is not None,
                describe=command.output,
            )
            assert (command.process.poll(), other.execute(TABLES).fetchall()) == (None, [])


def test_a_new_database_skips_only_steps_that_change_existing_rows():
    """A step that adds rows or runs its own SQL needs its like in `create_tables_if_new`."""
    with_code = {
        str(migration)
        for migration in MigrationLoader(None).disk_migrations.values()
        for step in migration.operations
        if isinstance(step, RunPython | RunSQL | SeparateDatabaseAndState)
    }
    assert with_code == {
        "auth.0011_update_proxy_permissions",
        "contenttypes.0002_remove_content_type_name",
        "grading.0003_keep_rubric_hidden",
        "grading.0006_queues",
    }
