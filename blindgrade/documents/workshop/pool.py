"""Warm workshops: one for each thread that wants one at the same time, ended when idle."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from blindgrade.documents.workshop.launch import find_programs
from blindgrade.documents.workshop.process import Tray, Workshop

IDLE_SECONDS = 60.0
# Large files, and video above all, get more time than the rest.
BASE_SECONDS = 1200.0
SECONDS_PER_MEGABYTE = 3.0


class Pool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: set[Workshop] = set()
        self._idle: dict[Workshop, threading.Timer] = {}

    @contextmanager
    def borrow(self) -> Iterator[Workshop]:
        workshop = self._take()
        try:
            yield workshop
        finally:
            self._give_back(workshop)

    def _take(self) -> Workshop:
        programs = find_programs()
        while workshop := self._last_idle():
            # A converter may have been installed since it started.
            if workshop.process.is_running and workshop.programs == programs:
                return workshop
            self._end(workshop)
        workshop = Workshop(programs)
        self._all.add(workshop)
        return workshop

    def _last_idle(self) -> Workshop | None:
        with self._lock:
            if not self._idle:
                return None
            workshop, timer = self._idle.popitem()
        timer.cancel()
        return workshop

    def _give_back(self, workshop: Workshop) -> None:
        if workshop.is_worn:
            self._end(workshop)
            return
        timer = threading.Timer(IDLE_SECONDS, self._end_unless_used, [workshop])
        timer.daemon = True
        with self._lock:
            self._idle[workshop] = timer
            timer.start()

    def _end_unless_used(self, workshop: Workshop) -> None:
        with self._lock:
            if self._idle.get(workshop) is not threading.current_thread():
                return
            del self._idle[workshop]
        self._end(workshop)

    def _end(self, workshop: Workshop) -> None:
        workshop.stop()
        self._all.discard(workshop)

    def stop(self) -> None:
        """End every workshop. A step that is under way fails."""
        for workshop in list(self._all):
            workshop.process.hang_up()
        while idle := self._last_idle():
            self._end(idle)

    def forget(self) -> None:
        for workshop in self._all:
            workshop.let_go()
        self._lock, self._all, self._idle = threading.Lock(), set(), {}


pool = Pool()
atexit.register(pool.stop)
os.register_at_fork(after_in_child=pool.forget)


@contextmanager
def run_step(step: str, source: Path, *, name: str, **arguments: Any) -> Iterator[Tray]:
    """Take a step in a workshop, and yield what it made. Raises DocumentError with the cause."""
    seconds = BASE_SECONDS + SECONDS_PER_MEGABYTE * (source.stat().st_size >> 20)
    with (
        pool.borrow() as workshop,
        workshop.run(step, source, name=name, seconds=seconds, **arguments) as tray,
    ):
        yield tray
