"""The planner: where its size, variance and pace come from, and when it is a look."""

import pytest
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from blindgrade.stats import plan
from grading.results.loading import Results
from grading.results.planner.outlook import form_for, outlook_of, sizes_of
from grading.results.planner.sizes import Size, judgments_a_round, planned_size
from grading.studies.opening import open_study
from tests import cast
from tests.cast import task, work_by
from tests.grading.results.judging import bring_votes, comparisons_of, judge, study_of, viewer

pytestmark = pytest.mark.django_db


def address(study, query=""):
    return f"/studies/{study.pk}/results/planner/{query}"


def looks():
    return AuditEvent.objects.filter(action__startswith="results.")


def outlook(study, **asked):
    results = Results(study)
    form = form_for(next(iter(sizes_of(results).values())), asked)
    assert form.is_valid(), form.errors
    return outlook_of(results, form)


def draft(folder, **options):
    work = {system: work_by(system, *"abc") for system in "xy"}
    return cast.draft_study(folder, [task(name) for name in "abc"], work, **options)


def test_a_draft_is_planned_from_its_check_on_gdpvals_figures_with_no_look(tmp_path):
    study, client = draft(tmp_path), cast.administrator()
    check = cast.page(client.get(f"/studies/{study.pk}/check/"))
    shown = cast.words(client.get(check.select_one("a[href*=planner]")["href"]))

    assert f"±{100 * plan(tasks=3, graders_per_sample=3).half_width:.1f} points" in shown
    assert "9 grades for each system: 18 judgments in all, and about 18 expert hours" in shown
    assert "Assumed for a study like GDPval" in shown
    assert "assumed A judgment takes 60 minutes" in shown
    assert "About 18 expert hours" in check.text
    assert not looks()


@pytest.mark.parametrize("design", ["baseline", "all-pairs", "ranking"])
def test_a_plan_has_the_judgments_that_the_study_gets(tmp_path, design):
    study = draft(tmp_path, design=design)
    planned, judgments = planned_size(Results(study)), outlook(study).judgments
    study = open_study(study=study)
    assert planned == planned_size(Results(study)) == Size(3, 1, 3, None)
    assert judgments == study.seats.count() == 9 * judgments_a_round(Results(study))


def test_more_hours_go_to_the_best_use_first_and_within_the_limits(tmp_path):
    study = draft(tmp_path)
    size = {"tasks": 40, "graders_per_sample": 1, "minutes": 30, "hours": 40}
    uses = outlook(study, **size).uses
    assert [(use.purchase.way, use.hours) for use in uses] == [
        ("tasks", 40),
        ("samples", 40),
        ("graders", 40),
    ]
    assert uses[0].purchase.after.half_width == pytest.approx(plan(tasks=80).half_width)
    assert outlook(study, **size, most_tasks=40).uses[0].purchase.way == "samples"
    assert "takes 2.0 hours" in outlook(study, hours=1).why_no_use
    assert "no room" in outlook(study, most_tasks=3, most_samples=1, pool=3).why_no_use


def test_a_studys_own_variance_and_pace_are_used_and_the_look_is_recorded(tmp_path):
    study = study_of(tmp_path, [task(f"t{n}") for n in range(10)], {"x": 1})
    for n in range(10):
        (meeting,) = comparisons_of(study, f"t{n}")
        for name in ("ann", "bob", "cy"):
            judge(meeting, name, {"x": 1 + n % 2, "expert": 2 - n % 2}, seconds=600)
    client = viewer()

    assert "verdicts were not read" in cast.words(client.get(address(study, "?variance=gdpval")))
    assert not looks()
    shown = cast.words(client.get(address(study)))
    assert "From 30 grades of 1 system in this study" in shown
    assert "0.0% the grader’s leniency and 0.0% the single grade" in shown
    assert "measured A judgment takes 10 minutes" in shown
    assert (looks().get().actor, looks().get().details["study_state"]) == (client.person, "open")
    call_command("plan", "study")
    assert looks().filter(actor=None).count() == 1


def test_imported_votes_are_planned_from_what_is_graded(tmp_path):
    votes = ("1,x,y,model_a,ann", "1,x,y,tie,bob", "2,x,y,model_b,ann")
    study = bring_votes("votes", tmp_path, *votes, baseline_name="y")
    assert next(iter(sizes_of(Results(study)).items())) == ("As graded", Size(2, 1, 1.5, 2))
    assert outlook(study, graders_per_sample=5).plan.pool is None


def test_a_bad_size_is_named_on_the_page_and_by_the_command(tmp_path, capsys):
    study, client = draft(tmp_path), viewer()
    for query in ("tasks=0", "tasks=", "samples=nan", "rate=101", "pool=2", "hours=1e300"):
        shown = cast.page(client.get(address(study, f"?{query}")))
        assert shown.select_one(f"#id_{query.split('=')[0]}_error"), query
    for query in ("tasks=1", "rate=0", "hours=1000000&minutes=0.1&new_graders=5&pool=3"):
        assert "nan" not in cast.words(client.get(address(study, f"?{query}"))).split()
    with pytest.raises(Refusal, match="A pool of 2 cannot give a sample 3 graders"):
        call_command("plan", "study", "--pool", "2")
    call_command("plan", "study", "--tasks", "220", "--samples", "3")
    width = plan(tasks=220, samples=3, graders_per_sample=3).half_width
    assert f"Expect ±{100 * width:.1f} points" in capsys.readouterr().out
