"""`python -m tests.on_postgresql [PYTEST ARGS]` runs pytest on a throw-away PostgreSQL server."""

import os
import subprocess
import sys

from tests.servers import postgresql_process

# Autovacuum would find tables full of rolled-back rows, and have them planned as empty.
OPTIONS = ("-F", "--autovacuum=off", "--full_page_writes=off", "--synchronous_commit=off")

if __name__ == "__main__":
    with postgresql_process(*OPTIONS) as server:
        environment = os.environ | {"TEST_DATABASE_URL": server.variables["DATABASE_URL"]}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
