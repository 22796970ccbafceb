"""Whatever shows who made a deliverable, or a verdict, is in the audit log; and who may see it."""

import re
from urllib.parse import urldefrag, urljoin

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.db.models import Q

from accounts.models import AuditEvent
from grading.results.exports import TABLES
from tests import cast
from tests.cast import task
from tests.grading.results.judging import viewer
from tests.grading.results.publishing import without_painting

pytestmark = pytest.mark.django_db

SYSTEM = "zeta"
WORK = ("Planted words", "Planted name", "Planted closing")
VERDICTS = ("Planted critique", "win_rate", "Wins or ties", "rubric_points")


@pytest.fixture
def study(tmp_path, monkeypatch):
    """It has a tell, a held file, a closing text that is not shown, a verdict and an exit."""
    without_painting(monkeypatch)
    files = {
        "a": {"Memo.md": "Planted words. As an AI, I cannot sign."},
        "b": {"Memo.md": "Planted words."},
        "held": {"Planted name.docx": b"PK\x03\x04 cut short"},
    }
    work = [
        {"task_id": name, "deliverable_files": own, "deliverable_text": "Planted closing. " * 99}
        for name, own in files.items()
    ]
    study = cast.running_study(tmp_path, [task(name) for name in files], {SYSTEM: work})
    grader = cast.grader(study)
    cast.grade(grader, cast.next_pair(grader), critique="Planted critique")
    exit_ = {"reason": "wont-open", "details": "It is blank."}
    grader.post(f"{cast.next_pair(grader)}hand-back/", exit_)
    return study


def looks_since_last_asked():
    looks = AuditEvent.objects.filter(
        Q(action__startswith="origins.") | Q(action__startswith="results.")
    )
    subjects = {action.split(".")[0] for action in looks.values_list("action", flat=True)}
    looks.delete()
    return subjects


def check(where, text):
    """Returns whether it gave anything away."""
    recorded = looks_since_last_asked()
    if str(where).startswith("/api/"):  # its reference names the columns, and holds no figure
        assert not any(word in text for word in (SYSTEM, "Planted")), where
        return False
    if any(word in text for word in VERDICTS):
        assert "results" in recorded, where
    elif SYSTEM in text and any(word in text for word in WORK):
        assert recorded, where
    else:
        return False
    return True


def crawl(client):
    """One of each kind of page that links lead to, from the home page on."""
    waiting, kinds = ["/"], set()
    while waiting:
        url = waiting.pop(0)
        kind = re.sub(r"as-grader/[^/]+|=[^&]*|\d+|\.(png|svg)", "", url)
        if kind in kinds:
            continue
        kinds.add(kind)
        response = client.get(url)
        text = cast.body(response).decode(errors="replace")
        yield url, response.status_code, text
        links = [response.url] if response.status_code == 302 else []
        if "html" in response["Content-Type"]:
            tags = BeautifulSoup(text, "lxml").select("a[href], [hx-get]")
            links += [tag.get("hx-get") or tag["href"] for tag in tags]
        found = (urldefrag(urljoin(url, link)).url for link in links)
        waiting += [link for link in found if link.startswith("/") and link != url]


def test_every_page_that_gives_something_away_records_a_look(study):
    pages = {url: check(url, text) for url, _, text in crawl(cast.administrator())}
    here = f"/studies/{study.pk}/"
    telling = {here, f"{here}blinding/", f"{here}results/", f"{here}results/judgments.csv"}
    assert telling <= {url for url, tells in pages.items() if tells}
    blind = {f"/sets/{study.task_set_id}/", f"{here}progress/", f"{here}graders/", "/audit/"}
    assert blind <= {url for url, tells in pages.items() if not tells}


def test_every_command_that_gives_something_away_records_a_look(study, capsys):
    actions = ("status", "check", "blinding", "removed", "progress", "lock")
    commands = [
        *(("study", action, "study") for action in actions),
        *(("export", "study", table) for table in TABLES),
    ]
    telling = set()
    for command in commands:
        call_command(*command)
        if check(command, "".join(capsys.readouterr())):
            telling.update(command)
    assert {"status", "blinding", "win-rates", "judgments"} <= telling
    assert not {"progress", "check", "hours", "audit"} & telling


def test_a_viewer_reaches_the_results_and_no_address_or_link_that_refuses_them(study):
    client, here = viewer(), f"/studies/{study.pk}/results/"
    pages = list(crawl(client))
    assert {status for _, status, _ in pages} == {200, 302}
    assert {here, f"{here}judgments.csv", f"{here}exits.csv"} <= {url for url, _, _ in pages}
    addresses = re.findall(r"\w+@example\.org", "".join(text for _, _, text in pages))
    assert set(addresses) == {"viewer@example.org"}
    for url in (f"{here}hours.csv", f"{here}audit.csv", "/audit/", "/audit/log.csv"):
        assert client.get(url).status_code == 403
