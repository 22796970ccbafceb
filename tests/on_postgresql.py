"""`python -m tests.on_postgresql [PYTEST ARGS]` runs pytest on a throw-away PostgreSQL server."""

import os
import subprocess
import sys

from tests.servers import postgresql

if __name__ == "__main__":
    with postgresql() as server:
        environment = os.environ | {"TEST_DATABASE_URL": server["DATABASE_URL"]}
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], env=environment))
