"""What a reader is told before quoting a judge's win rate."""

import pytest
from django.core.management import call_command

from grading.results.caveats import caveats_of
from grading.results.exports import tables_on_offer
from grading.results.formatting import percent, points
from grading.results.loading import Results
from tests import cast
from tests.judging import judge_at, judged, says, server, text_study

__all__ = ["server"]


@pytest.mark.django_db
def test_a_rate_made_of_order_flips_says_so_wherever_it_is_shown(tmp_path, server, capsys):
    study, admin = text_study(tmp_path, "a", loss_reasons=["Tone"]), cast.administrator()
    server.script = [says("A")]
    judged(study, judge_at(server, "one"), judge_at(server, "two"))
    results, address = Results(study, automated=True), f"/studies/{study.pk}/results/"

    words = cast.words(admin.get(f"{address}?automated=1"))
    assert "2 verdicts flipped with the order" in words
    assert "average the judges’ separate verdicts" in words
    assert "true rate" not in words
    assert "Ties include 2 verdicts that flipped with the order." in caveats_of(results)
    call_command("export", "study", "win-rates", "--judge", "one")
    assert "Ties include 1 verdict that flipped" in capsys.readouterr().err

    assert "Failures" not in words
    assert "give no reasons" in cast.words(admin.get(f"{address}failures/?automated=1"))
    assert "failures" not in [table.name for table in tables_on_offer(results, None)]


def test_the_last_bit_of_a_sum_does_not_change_a_figure():
    assert percent(0.2125 - 1e-16) == percent(0.2125 + 1e-16)
    assert points(0.1625 - 1e-16) == points(0.1625 + 1e-16)
