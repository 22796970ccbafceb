import socket
import sys

from tests.installation import Installation

SEND = """
from config.celery import app
app.send_task("blindgrade.run_job", args=[1])"""


def test_a_sender_gives_up_on_a_broker_that_never_answers(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as frozen:
        url = f"redis://127.0.0.1:{frozen.getsockname()[1]}/0"
        site = Installation(tmp_path, REDIS_URL=url, DJANGO_SETTINGS_MODULE="config.settings")
        done = site.attempt("-c", SEND, program=sys.executable)
    assert "OperationalError: Timeout reading" in done.stderr
