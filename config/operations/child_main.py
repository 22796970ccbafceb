"""The entry point of the processes that `config.operations.children` starts."""

import os
import signal
import sys
import threading

import django
from django.utils.module_loading import import_string

from config import interpreter

ROLES = {
    "web": "config.operations.web.run_web_server",
    "worker": "config.operations.worker.run_worker",
    "stand-in": "config.operations.waiting.stand_in_for_a_worker",
    "model-worker": "config.operations.worker.run_model_worker",
    "model-stand-in": "config.operations.model_waiting.stand_in_for_a_model_worker",
}


def _stop_with_parent(lifeline: int) -> None:
    while os.read(lifeline, 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, args=[os.dup(0)], daemon=True).start()
    interpreter.tune()
    django.setup()
    import_string(ROLES[sys.argv[1]])(*sys.argv[2:])
