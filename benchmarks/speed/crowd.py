"""Many graders at once, in an open loop.

Each request is due at a set moment, whatever became of those before it, and its time counts from
then. So a stall of the server, or of this program, shows in every request that it holds up.
"""

import asyncio
import html
import json
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from benchmarks.speed import servers
from benchmarks.speed.browser import Browser
from benchmarks.speed.client import HOME, WrongAnswer
from benchmarks.speed.shapes import CRITIQUE
from benchmarks.speed.sites import Bench, Site

UNDER_MS = 200
DRAFT_SECONDS, PAGE_SECONDS, ACTIVITY_SECONDS, VERDICT_SECONDS = 5, 10, 20, 120
PATIENCE_SECONDS = 15  # as the page's own script has
_PICTURE = re.compile(rb'<img src="([^"]+/parts/\d+/)"')


@dataclass
class Tally:
    milliseconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    drafts: dict[str, str] = field(default_factory=dict)
    """The last that was acknowledged, by the pair's address."""

    def note(self, kind: str, due: float) -> float:
        now = time.monotonic()
        self.milliseconds[kind].append((now - due) * 1000)
        return now


class Grader:
    def __init__(self, browser: Browser) -> None:
        self.browser, self.pair, self.critique, self.revision = browser, "", "", 0
        self.pictures: list[str] = []
        self._typing = asyncio.Lock()  # a page sends one save at a time

    async def take_a_pair(self, tally: Tally, due: float) -> None:
        pair, _ = await self.browser.send(f"{HOME}next/", {}, expect=302)
        due = tally.note("Next pair", due)
        _, page = await self.browser.send(pair)
        tally.note("Its page", due)
        pictures = [html.unescape(one.decode()) for one in _PICTURE.findall(page)]
        if not pictures:
            raise WrongAnswer(f"{pair} shows no page of a document.")
        self.pair, self.pictures, self.critique, self.revision = pair, pictures, "", 0

    async def save(self, tally: Tally, due: float) -> None:
        async with self._typing:
            typed = f"{self.critique or CRITIQUE} Some more words."
            form = self._form(critique=typed, partial="")
            _, body = await self.browser.send(f"{self.pair}draft/", form, by_script=True)
            if json.loads(body)["revision"] != self.revision + 1:
                raise WrongAnswer("A draft came back with the wrong revision.")
            self.critique, self.revision = typed, self.revision + 1
            tally.drafts[self.pair] = typed
        tally.note("Save a draft", due)

    async def turn(self, tally: Tally, due: float) -> None:
        self.pictures.append(self.pictures.pop(0))
        await self.browser.send(self.pictures[0])
        tally.note("Turn a page", due)

    async def report(self, tally: Tally, due: float) -> None:
        async with self._typing:
            form = {"revision": str(self.revision)}
            await self.browser.send(f"{self.pair}activity/", form, by_script=True)
        tally.note("Report activity", due)

    async def submit(self, tally: Tally, due: float) -> None:
        async with self._typing:
            form = self._form(verdict="A", critique=self.critique or CRITIQUE)
            if (await self.browser.send(self.pair, form, expect=302))[0] != HOME:
                raise WrongAnswer("A verdict was not recorded.")
            due = tally.note("Submit", due)
            await self.browser.send(HOME)
            await self.take_a_pair(tally, tally.note("Home page", due))

    def _form(self, **fields: str) -> dict[str, str]:
        seen = json.dumps({"critique": self.critique})
        return {"revision": str(self.revision), "seen": seen, **fields}


Action = Callable[[Grader, Tally, float], Awaitable[None]]
_USUAL: dict[Action, int] = {Grader.save: DRAFT_SECONDS, Grader.turn: PAGE_SECONDS}
_REST: dict[Action, int] = {Grader.report: ACTIVITY_SECONDS, Grader.submit: VERDICT_SECONDS}
MIXES = {"Drafts and pages": _USUAL, "With activity and verdicts": _USUAL | _REST}


def run(bench: Bench, *, graders: int, seconds: int, options: list[str]) -> bool:
    site = Site(bench, "crowd")
    with site.serving(*options) as server:
        crowd = [Grader(Browser(server.port, one)) for one in site.graders.values()][:graders]
        return asyncio.run(_measure(site, server.pid, crowd, seconds))


async def _measure(site: Site, server: int, crowd: list[Grader], seconds: int) -> bool:
    async def arrive(some: list[Grader]) -> None:
        for grader in some:
            await grader.take_a_pair(Tally(), time.monotonic())

    await asyncio.gather(*(arrive(crowd[start::4]) for start in range(4)))
    passed = []
    for name, mix in MIXES.items():
        busy = servers.cpu_seconds(server), time.process_time()
        tally = await _drive(crowd, mix, seconds)
        used = servers.cpu_seconds(server) - busy[0], time.process_time() - busy[1]
        stored = dict(site.query("SELECT token, draft_critique FROM grading_assignment"))
        # A save that timed out may have been stored since. It only adds words to the last.
        lost = sum(
            not stored[pair.split("/")[2]].startswith(text) for pair, text in tally.drafts.items()
        )
        passed.append(_report(f"{name}, {len(crowd)} graders", tally, seconds, lost))
        print(
            f"Cores used: `serve` {used[0] / seconds:.2f}, this program {used[1] / seconds:.2f}.\n"
        )
    for grader in crowd:
        grader.browser.close()
    return passed[0]  # the harder mix has no target


async def _drive(crowd: list[Grader], mix: dict[Action, int], seconds: int) -> Tally:
    draw, tally = random.Random(0), Tally()
    plan = []
    for grader in crowd:
        for action, period in mix.items():
            first = draw.uniform(0, period)
            moments = (first + after for after in range(0, seconds, period))
            plan += [(moment, grader, action) for moment in moments if moment < seconds]

    async def attempt(grader: Grader, action: Action, due: float) -> None:
        try:
            await asyncio.wait_for(action(grader, tally, due), PATIENCE_SECONDS)
        except (WrongAnswer, OSError, EOFError) as error:
            tally.errors[f"{type(error).__name__} {error}"] += 1

    start = time.monotonic()
    async with asyncio.TaskGroup() as under_way:
        for moment, grader, action in sorted(plan, key=lambda one: one[0]):
            await asyncio.sleep(start + moment - time.monotonic())
            under_way.create_task(attempt(grader, action, start + moment))
    return tally


def _report(name: str, tally: Tally, seconds: int, lost: int) -> bool:
    every = [one for times in tally.milliseconds.values() for one in times]
    print(f"{name}: {len(every) / seconds:.0f} requests a second for {seconds} s, ", end="")
    print(f"{tally.errors.total()} errors, {lost} drafts lost.\n")
    print("| Request | Count | Median, ms | p95 | p99 | Slowest |\n|---|---|---|---|---|---|")
    for kind, times in {**tally.milliseconds, "All": every}.items():
        cells = " | ".join(f"{_percentile(times, at):.0f}" for at in (50, 95, 99, 100))
        print(f"| {kind} | {len(times):,} | {cells} |")
    print(*(f"{count} x {error}" for error, count in tally.errors.most_common(3)), sep="\n")
    return not tally.errors and not lost and _percentile(every, 95) < UNDER_MS


def _percentile(times: list[float], at: int) -> float:
    if at == 100 or len(times) < 2:
        return max(times, default=float("inf"))
    return statistics.quantiles(times, n=100, method="inclusive")[at - 1]
