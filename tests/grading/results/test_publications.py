"""The downloads that are not one table, from the pages and from the command."""

import os
import pty

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from grading.results.audit_log.entries import entries_of
from grading.results.audit_log.selection import select_events
from grading.results.charts.palettes import DARK
from grading.results.looks import interim_looks
from tests import cast
from tests.grading.results.judging import bring_automated, viewer
from tests.grading.results.publishing import published, study_of_votes

pytestmark = pytest.mark.django_db


@pytest.fixture
def study(tmp_path):
    return study_of_votes(tmp_path, {"x": "w"})


def test_each_kind_of_download_comes_from_the_page_and_is_recorded_as_a_look(study, tmp_path):
    bring_automated(study, tmp_path, "0,x,base,tie,bot")
    client = viewer()
    page = cast.page(client.get(f"/studies/{study.pk}/results/downloads/?automated=1"))
    links, names = page.select("#publications a, #charts a.button"), []
    assert len(links) == 6  # no heat map without groups, and no timeline without dates
    # The automated report and workbook show people's figures too, which is a look at those.
    for link, looks in zip([*links[:3], links[-1]], [2, 2, 1, 1], strict=True):
        before = interim_looks(study).count()
        response = client.get(link["href"])
        assert cast.body(response)
        names.append(response["Content-Disposition"].split('"')[1])
        assert interim_looks(study).count() == before + looks
    assert names == [
        "votes-report-automated.html",
        "votes-workbook-automated.xlsx",
        "votes-arena-automated.jsonl",
        "votes-chart-savings-automated.svg",
    ]
    last = next(entries_of(select_events(study_id=study.pk)))
    assert "exported “chart-savings” of “votes” while it was open" in last.sentence


def test_a_pages_picture_is_a_look_of_its_own_only_without_the_page(study):
    client = viewer()
    page = cast.page(client.get(f"/studies/{study.pk}/results/"))
    address = page.select_one(".picture source")["srcset"]
    assert DARK.paper in client.get(address).content.decode()
    assert interim_looks(study).count() == 1
    assert cast.administrator().get(address).status_code == 200
    assert interim_looks(study).count() == 2
    assert client.get(address.replace("win-rates", "pie")).status_code == 404


def test_the_command_writes_the_format_that_the_file_is_named_for(study, tmp_path, capsysbinary):
    call_command("export", "votes", "chart-savings", "--out", tmp_path / "chart.PNG")
    assert (tmp_path / "chart.PNG").read_bytes().startswith(b"\x89PNG")
    call_command("export", "votes", "arena")
    out, messages = capsysbinary.readouterr()
    assert out == published(study, "arena")
    assert b"not blinded here" in messages


def test_a_refusal_names_its_cause_and_leaves_the_file_as_it_was(study, tmp_path):
    for name, file, more, cause in [
        ("chart-ratings", "kept.pdf", [], "comes as svg or png, not as pdf"),
        ("chart-pie", "kept.svg", [], "There is no download “chart-pie”"),
        ("chart-ratings", "kept.svg", ["--by", "sector"], "cannot be grouped"),
        ("report", "kept.html", ["--by", "sector"], "cannot be grouped"),
        ("report", "kept.html", ["--automated"], "no automated judgments"),
    ]:
        (tmp_path / file).write_text("Earlier")
        with pytest.raises(Refusal, match=cause):
            call_command("export", "votes", name, "--out", tmp_path / file, *more)
        assert (tmp_path / file).read_text() == "Earlier"
    assert not interim_looks(study).exists()
    with pytest.raises(Refusal, match="cannot be written"):
        call_command("export", "votes", "arena", "--out", tmp_path / "no" / "votes.jsonl")


def test_binary_output_is_never_written_to_a_terminal(study, monkeypatch):
    screen, keyboard = pty.openpty()
    with os.fdopen(screen), os.fdopen(keyboard, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", terminal)
        for asked in (["workbook"], ["chart-ratings", "--format", "png"]):
            with pytest.raises(Refusal, match="A terminal cannot show"):
                call_command("export", "votes", *asked)
