from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

THREADS = 8


def run_web_server(host: str, port: str) -> None:
    Granian(
        "config.wsgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        blocking_threads=THREADS,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve()
