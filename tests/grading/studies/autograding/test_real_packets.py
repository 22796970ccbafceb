"""GDPval's own files before a scripted judge, through the real commands and worker."""

import os
import re
import signal
import threading
from collections import Counter

import pytest

from tests import cast
from tests.end_to_end.test_generation import children_of
from tests.installation import PATIENCE_SECONDS, Installation, eventually
from tests.judging import shown_to
from tests.model_server import ModelServer, answer
from tests.real_data import DATA

pytestmark = [pytest.mark.exhaustive, pytest.mark.real_data]

AUTOGRADE = ("autograde", "study", "--system", "first")
ANSWERED_BEFORE_THE_KILL = 21
AT_ONCE = 4


def test_a_judge_of_the_first_shown_ties_every_real_pair_and_a_kill_pays_nothing_twice(tmp_path):
    site, was_killed = Installation(tmp_path).migrated(), threading.Event()
    tickets = iter(range(1_000))

    def script(request):
        if next(tickets) >= ANSWERED_BEFORE_THE_KILL:
            was_killed.wait(PATIENCE_SECONDS)
        rubric = re.search("(?s)<<<BEGIN RUBRIC.*<<<END RUBRIC", request.prompts[0])[0]
        items = re.findall(r"(?m)^(\d+)\. \[[+-]", rubric)
        marks = [{"item": int(item), "A": "met", "B": "met"} for item in items]
        return answer({"critique": "It came first.", "rubric": marks, "verdict": "A"})

    with ModelServer(script) as model:
        where = ("--model", "openai-chat:first", "--base-url", model.base_url())
        run = ("--set", "set", "--system", "qwen3-max")
        site.run_in_turn(
            ("import", "tasks", DATA / "gdpval/with-experts", "--set", "set"),
            ("import", "deliverables", DATA / "gdpval/runs/qwen3-max", *run),
            ("study", "create", "study", *run, "--rubric", "scored"),
            ("system", "add", "first", *where, "--provider-limit", AT_ONCE),
        )
        site.run("study", "open", "study")
        with site.start("worker", "--lane", "models") as worker:
            worker.wait_for("The worker is ready")
            with site.start(*AUTOGRADE) as command:
                held = ANSWERED_BEFORE_THE_KILL + AT_ONCE
                eventually(lambda: len(model.requests) == held, describe=command.output)
                command.process.kill()
            for pid in [*children_of(worker.process.pid), worker.process.pid]:
                os.kill(pid, signal.SIGKILL)
        was_killed.set()
        # As if the half minute that a job may stay silent had passed.
        site.query("UPDATE tasks_job SET heartbeat_at = '2000-01-01 00:00:00'")
        with site.start("worker", "--lane", "models") as worker:
            worker.wait_for("The worker is ready")
            said = site.run(*AUTOGRADE).stderr
            assert "nothing to pay for" in site.run(*AUTOGRADE).stderr

    assert "37 comparisons, of which 37 flipped with the order and 3 had to be cut" in said
    assert "Ungradable: 1. Failed: 0." in said
    # Only the requests that were on their way are sent again.
    sent = Counter(request.text for request in model.requests)
    assert Counter(sent.values()) == {1: 2 * 37 - AT_ONCE, 2: AT_ONCE}
    calls = site.query("SELECT state, count(*) FROM inference_call GROUP BY state ORDER BY state")
    assert calls == [("answered", 2 * 37), ("open", AT_ONCE)]
    assert all(shown_to(request).keys() == {"A", "B"} for request in model.requests)
    assert not any(re.search("(?i)qwen|Example Person", one.prompts[0]) for one in model.requests)
    [rates] = cast.rows_of(site.run("export", "study", "win-rates", "--automated").stdout)
    assert (rates["wins"], rates["ties"], rates["losses"]) == ("0", "37", "0")
