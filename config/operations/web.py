from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

THREADS = 8


def run_web_server(host: str, port: str, processes: str) -> None:
    Granian(
        "config.wsgi:application",
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=int(processes),
        blocking_threads=THREADS,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"propagate": True}}},  # to our own handler
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    ).serve()
