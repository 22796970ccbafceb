import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from config.management import batch_watching
from grading.autograder.models import Round, Sorting
from grading.results.exports.catalogue import TABLES, Shows
from grading.studies.opening import lock_study
from tests import cast
from tests.judging import judge_at, prefers, text_study
from tests.model_server import answer, say

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def jobs_run_in_this_process(monkeypatch):
    def attend(kind, pk, *, until, on_interrupt):
        cast.run_jobs()
        assert until()

    monkeypatch.setattr(batch_watching, "attend", attend)


def test_a_panel_is_estimated_judges_and_is_not_paid_twice(tmp_path, server, capsys):
    text_study(tmp_path, "a", "b")
    judge_at(server, "one"), judge_at(server, "two")
    command = ["autograde", "study", "--system", "one", "--system", "two"]

    call_command(*command, "--estimate")
    assert "“two” has done 0 of 2 comparisons" in capsys.readouterr().out
    assert not Round.objects.exists()

    server.script = lambda request: (
        say("Hm.") if request.model == "two" else prefers("new")(request)
    )
    with pytest.raises(Refusal, match=r"Not done: 2 comparisons.*\n  2 failed. two gave no usable"):
        call_command(*command)

    server.script = prefers("new")
    call_command(*command)
    call_command(*command)

    said = capsys.readouterr().err
    assert "“two (prompt 1)” has judged 2 comparisons, of which 0 flipped" in said
    assert "nothing to pay for" in said
    assert [request.model for request in server.requests].count("one") == 4

    call_command("export", "study", "win-rates", "--automated")
    [row] = cast.rows_of(capsys.readouterr().out)
    assert (row["system"], row["grades"], float(row["win_rate"])) == ("new", "4", 1)


def test_a_missing_key_or_price_is_refused_before_anything_is_queued(tmp_path, server):
    text_study(tmp_path, "a")
    judge_at(server, api_key_env="JUDGE_KEY_THAT_IS_NOT_SET")

    for options, cause in [
        ([], "Name the model with --system"),
        (["--system", "judge"], "JUDGE_KEY_THAT_IS_NOT_SET is not set"),
        (["--system", "judge", "--cap", "5"], "a cap in dollars cannot hold"),
        (["--system", "judge", "--first", "0"], "number of comparisons"),
    ]:
        with pytest.raises(Refusal, match=cause):
            call_command("autograde", "study", *options)
    assert not Round.objects.exists()


def test_a_locked_study_takes_a_judge_and_the_experts_exports_keep_every_byte(tmp_path, server):
    study = text_study(tmp_path, "a", "b")
    cast.grade_all(cast.grader(study))
    study = lock_study(study=study)
    judge_at(server)

    def exported(name, *options):
        call_command("export", "study", name, "--out", tmp_path / name, *options)
        return (tmp_path / name).read_bytes()

    results = [name for name, table in TABLES.items() if table.shows != Shows.PEOPLE]
    before = {name: exported(name) for name in [*results, "arena"]}
    assert len(cast.rows_of(before["judgments"].decode())) == 2

    call_command("autograde", "study", "--system", "judge")
    server.script = [answer({"B": ["Accuracy"]})]
    call_command("autograde", "study", "--system", "judge", "--sort-critiques")

    assert {name: exported(name) for name in before} == before
    assert len(cast.rows_of(exported("judgments", "--automated").decode())) == 2
    assert Sorting.objects.exclude(reasons=[]).count() == 2
