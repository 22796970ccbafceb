import psycopg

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
