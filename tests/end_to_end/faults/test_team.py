"""The main path on a team's installation, and then each fault while graders and jobs are at work.

It is one test, since starting the installation costs more than any fault.
"""

import os
import signal
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tasks.jobs.attempts import ABANDONED_AFTER
from tasks.outages import Outage
from tests import cast, servers
from tests.end_to_end import steps
from tests.end_to_end.faults.graders import NO_ANSWER
from tests.end_to_end.faults.team import team_in
from tests.installation import children_of, kill

NO_DATABASE, NO_BUCKET = Outage.DATABASE.value, Outage.BUCKET.value


def grade_in_a_browser(team, page):
    """Until it meets LibreOffice's pages. Returns critiques by token, and that file's URL."""
    steps.accept(page, team.work.invite("nurse"))
    judged, has_seen_pages = {}, False
    while not has_seen_pages:
        steps.take_next_pair(page)
        if has_seen_pages := "task a" in page.locator(".request").inner_text():
            picture = page.locator(".sides .pane img").first
            picture.evaluate("image => image.decode()")
            document = picture.evaluate("image => image.src").partition("parts/")[0]
        part = page.request.get(f"{page.url}A/1/download/", headers={"Range": "bytes=0-1"})
        assert (part.status, part.text() in ("PK", "Wo")) == (206, True)
        judged[page.url.split("/")[-2]] = critique = f"Pair {len(judged)}."
        steps.submit(page, "tie", critique)
    (rates, *_) = cast.rows_of(team.work.site.run("export", "study", "win-rates").stdout)
    assert rates["grades"] == rates["ties"]
    return judged, document


def is_ready(url):
    with suppress(OSError), closing(HTTPConnection(urlsplit(url).netloc, timeout=5)) as web:
        web.request("GET", "/ready/")
        return web.getresponse().status == 200


def kill_a_web_process(team):
    with team.work.round(troubles=[NO_ANSWER]) as queue_files:
        queue_files()
        first, second = (children_of(web.process.pid)[0] for web in team.webs)
        kill(first)  # the server, which `serve` starts again
        kill(*children_of(second))  # what answers requests, which the server starts again
        team.work.grade_on()
        team.work.until(lambda: all(map(is_ready, team.work.urls)))


def empty_the_broker(team, *, stay_down):
    work = team.work
    with work.round() as queue_files:
        # With the workers held still, the messages are in Redis when it dies.
        for worker in team.workers:
            worker.process.send_signal(signal.SIGSTOP)
        try:
            queue_files()
            team.broker.stop(signal.SIGKILL)
        finally:
            for worker in team.workers:
                worker.process.send_signal(signal.SIGCONT)
        work.model.may_answer.set()
        work.grade_on()
        stay_down()
        team.broker.start()


def restart_the_database(team, page, *, stay_down):
    work, status = team.work, page.locator(".draft-status")
    steps.take_next_pair(page)
    page.get_by_label("A is better").check()
    with work.round(troubles=[NO_DATABASE]) as queue_files:
        queue_files()
        team.database.stop(signal.SIGQUIT)  # an immediate stop, after which it recovers
        work.model.may_answer.set()  # so that responses arrive with nowhere to go
        work.graders.ask_for_a_verdict()
        work.graders.await_trouble(NO_DATABASE, describe=work.logs)

        page.get_by_label("Your critique").fill("Typed with no database.")
        expect(status).to_have_text(
            f"Not saved: {NO_DATABASE} Kept on this computer. It will be sent later."
        )
        other = page.context.new_page()
        assert other.goto(page.url).status == 503
        expect(other.get_by_role("alert")).to_have_text(NO_DATABASE)
        refused = work.request("GET", "studies/")
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
        assert refused.json()["error"]["message"] == f"{NO_DATABASE} Try again."
        done = work.site.attempt("study", "list")
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        assert "Connection refused" in done.stderr
        stay_down()
        team.database.start()
        expect(status).to_have_text("Draft saved")
        other.close()

    token = page.url.split("/")[-2]
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_text("Your verdict is recorded")).to_be_visible()
    return {token: "Typed with no database."}


def stall_a_write(team, queue_files):
    """Returns when the bucket has been sent a part of a file that a job has prepared."""
    cable = team.cable_to_bucket
    cable.stalls_writes, cable.stalled_writes = True, 0
    queue_files()
    team.work.until(lambda: cable.stalled_writes)


def lose_the_bucket(team, page, *, document, stay_down, restarts):
    work, reader, held = team.work, page.context.new_page(), []
    # A document is open, and its first page is asked for just as the bucket goes.
    reader.route("**/parts/*/", lambda route: route.continue_() if held else held.append(route))
    reader.goto(document, wait_until="domcontentloaded")
    work.until(lambda: reader.wait_for_timeout(1) or held)
    with work.round(troubles=[NO_BUCKET]) as queue_files:
        stall_a_write(team, queue_files)
        team.cable_to_bucket.is_cut, team.cable_to_bucket.stalls_writes = True, False
        if restarts:
            team.bucket.stop()
        work.model.may_answer.set()  # so that runs have files with nowhere to go
        work.graders.await_trouble(NO_BUCKET, describe=work.logs)
        work.grade_on()
        for lane in ("files", "models"):
            work.await_jobs_held_by(NO_BUCKET, lane=lane)
        assert work.request("GET", f"sets/{work.task_set}/export.zip").status_code == 503
        held[0].continue_()
        expect(reader.get_by_role("alert")).to_contain_text("not a fault in the work")
        stay_down()
        if restarts:
            team.bucket.start()
        team.cable_to_bucket.is_cut = False
        expect(reader.get_by_role("alert")).to_have_count(0)
        reader.locator("main img").first.evaluate("image => image.decode()")
        reader.close()


def kill_a_worker(team):
    """One for good. The other loses the processes that run its jobs, and starts new ones."""
    work = team.work
    gone, survivor = (worker.process.pid for worker in team.workers)
    with work.round() as queue_files:
        stall_a_write(team, queue_files)
        runners = children_of(survivor)
        os.kill(survivor, signal.SIGSTOP)  # or it would replace them before the dead are counted
        try:
            kill(gone, *runners)
            lanes = work.note_killed_jobs()
        finally:
            team.cable_to_bucket.stalls_writes = False
            os.kill(survivor, signal.SIGCONT)
    assert lanes == {"files", "models"}
    work.read_the_last_document()


def walk_through_faults(folder, page, *, times=1, seconds_down=0, **options):
    def stay_down():
        time.sleep(seconds_down)

    with team_in(folder, **options) as team:
        team.work.open_a_study()
        judged, document = grade_in_a_browser(team, page)
        team.work.with_office = bool(seconds_down)
        with team.work.hire_graders():
            for _ in range(times):
                kill_a_web_process(team)
                empty_the_broker(team, stay_down=stay_down)
                judged |= restart_the_database(team, page, stay_down=stay_down)
                restarts = bool(seconds_down and servers.SEAWEEDFS)
                lose_the_bucket(
                    team, page, document=document, stay_down=stay_down, restarts=restarts
                )
            team.work.with_office = True
            kill_a_worker(team)
        team.work.check_the_books(also_judged=judged)
        assert all("Traceback" not in web.output() for web in team.webs), team.work.logs()
    local_parts = {"blindgrade.sqlite3", "broker.sqlite3", "files"}
    assert local_parts.isdisjoint(path.name for site in team.sites for path in site.home.iterdir())


def test_a_team_runs_a_study_and_loses_nothing_to_any_fault(tmp_path, new_page):
    walk_through_faults(tmp_path, new_page())


@pytest.mark.exhaustive
def test_outages_that_outlast_a_heartbeat_pass_with_no_help(tmp_path, new_page):
    seconds = ABANDONED_AFTER.seconds + 10
    walk_through_faults(tmp_path, new_page(), times=2, seconds_down=seconds, hurries=False)
