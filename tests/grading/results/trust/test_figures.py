from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from blindgrade import stats
from blindgrade.errors import Refusal
from grading.models import Grader, Judgment
from grading.results.exports import JUDGE_TABLES, export_table
from grading.studies.controls.excluding import exclude_grader
from tests import cast
from tests.grading.results.judging import comparisons_of, judge, study_of, typed, viewer
from tests.grading.results.publishing import published
from tests.grading.results.trust.panels import trust_page, vote, voted, words_in

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("error::RuntimeWarning")]
OF_VERDICTS = [name for name in JUDGE_TABLES if name != "model-labelled-failures"]


def test_a_panel_takes_the_side_that_more_judges_preferred_and_each_keeps_its_own(tmp_path):
    judges = {"one": "wwwtl-", "two": "wlffl-", "three": "l--tww"}
    study = voted(tmp_path, {"ann": "wwwwww"}, judges)

    rows = typed(study, "panel-verdicts", "outcome", "judges", "judge_outcomes")
    assert [row[0] for row in rows] == ["win", "tie", "win", "tie", "loss", "win"]
    assert rows[1][1:] == (2, "one: win; two: loss")
    assert typed(study, "judge-agreement", "judge", "pairs", "exact") == [
        ("panel", 6, 0.5),
        ("one", 5, pytest.approx(0.6)),
        ("three", 4, 0.5),
        ("two", 5, pytest.approx(0.2)),
    ]
    assert typed(study, "judge-agreement", "judge", "pairs", judge="TWO") == [("two", 5)]
    assert typed(study, "judge-agreement", "occupation", "exact", by="occupation", judge="one") == [
        (cast.LAWYERS, 0.5),
        (cast.NURSES, pytest.approx(2 / 3)),
    ]
    assert typed(study, "judges", "judge", "order_flips", "cost") == [
        ("one", None, None),
        ("three", None, None),
        ("two", 2, None),
    ]
    assert typed(study, "judge-leans", "system", "score_gap", judge="one") == [
        ("x", pytest.approx(-0.3)),
        ("base", pytest.approx(0.3)),
    ]
    assert typed(study, "win-rates", "grades", "win_rate") == [(6, 1)]

    admin = cast.administrator()
    listed = cast.page(trust_page(admin, study, "disagreements/")).select("#disagreements h3")
    assert [one.get_text() for one in listed] == [f"Task {n}: x against base" for n in (4, 1, 3)]
    said = words_in(admin.get(listed[0].a["href"]), "#verdict")
    assert all(one in said for one in ("ann : A (x) beat", "one : B (base) beat", "three : A (x)"))
    assert cast.LAWYERS in words_in(trust_page(admin, study, "groups/"), "#trust-groups")
    assert admin.get(f"/studies/{study.pk}/results/trust/?judge=ann").status_code == 404
    assert admin.get(f"/studies/{study.pk}/results/trust/groups/?by=x").status_code == 404


def test_half_credit_does_not_hide_a_judge_that_only_gives_ties(tmp_path):
    study = voted(tmp_path, {"ann": "wwll" * 10, "bob": "wlwl" * 10}, {"bot": "f" * 40})
    said = cast.words(trust_page(cast.administrator(), study, "disagreements/"))
    assert said.count("The experts were split, and the judge chose neither.") == 20
    columns = "matched_graded_gap", "matched_exact_gap", "note"
    assert typed(study, "judge-agreement", *columns) == [
        (0, -0.5, "By same verdicts, it agrees with the experts less than they do with each other.")
    ]


def test_the_fit_learns_which_judge_to_believe_and_predicts_what_no_expert_graded(tmp_path):
    truth, guesses = "wwltl" * 10, "wl" * 25
    study = voted(tmp_path, {"ann": truth[:45]}, {"good": truth, "one": guesses, "two": guesses})

    rows = {row["predictor"]: row for row in typed(study, "judge-fit")}
    assert list(rows) == ["fitted", "panel", "good", "one", "two", "commonest verdict"]
    assert (rows["fitted"]["items"], rows["fitted"]["held_out_exact"]) == (45, 1)
    assert rows["panel"]["held_out_exact"] < 0.5 < rows["panel"]["fitted_gain"]
    assert "is better than the panel." in rows["fitted"]["note"]
    assert (
        typed(study, "panel-verdicts", "expert_score", "fitted_outcome").count((None, "win")) == 2
    )


def test_a_judge_that_knows_nothing_does_not_beat_the_commonest_verdict(tmp_path):
    # The other folds' commonest verdict is the held-out fold's rarest, or an even split.
    experts = "wl" * 10 + "lw" * 5 + "wl" * 5 + "w" * 5 + "l" * 5 + "l" * 5 + "w" * 5
    study = voted(tmp_path, {"ann": experts}, {"bot": "wwll" * 15})

    fitted, _, trivial = typed(study, "judge-fit")
    assert trivial["held_out_exact"] == 0.5
    assert trivial["fitted_gain"] < 0 < trivial["fitted_gain_high"]
    plain = stats.share(np.arange(60) < round(60 * fitted["held_out_exact"]), tasks=range(60))
    width = fitted["held_out_exact_high"] - fitted["held_out_exact_low"]
    assert width / (plain.high - plain.low) == pytest.approx(2**0.5, abs=0.1)


def test_a_ranking_counts_as_its_pairs_and_an_excluded_grader_counts_for_nothing(tmp_path):
    study = study_of(tmp_path, [cast.task("a")], {"x": 1, "y": 1}, design="ranking")
    meeting, bot = comparisons_of(study, "a")[0], {"x": 3, "expert": 2, "y": 2}
    judge(meeting, "kept", {"x": 1, "expert": 2, "y": 2})
    out = judge(meeting, "out", bot)
    exclude_grader(enrollment=study.enrollments.get(grader=out.grader), reason="Too quick")
    Judgment.objects.create(
        comparison=meeting[0],
        grader=Grader.objects.create(study=study, name="bot", is_automated=True),
        display_order=[2, 1, 0],
        ranks=[bot[system] for system, _ in meeting[1]],
    )

    assert typed(study, "panel-verdicts", "system", "opponent", "outcome", "expert_score") == [
        ("x", "y", "loss", 1),
        ("x", "expert", "loss", 1),
        ("y", "expert", "tie", 0.5),
    ]
    assert typed(study, "judge-agreement", "pairs", "exact") == [(3, 0.333333)]
    said = words_in(trust_page(cast.administrator(), study, "disagreements/"), "#disagreements")
    assert said.startswith("1 disagreement:")
    assert out.grader.pseudonym not in said


def test_too_little_data_gets_sentences_and_no_empty_interval(tmp_path):
    admin, study = cast.administrator(), vote(tmp_path, {"ann": "-w"})
    assert "No automated judgments yet" in cast.words(trust_page(admin, study))
    with pytest.raises(Refusal, match="has no automated judgments"):
        export_table(study=study, table="judge-fit", actor=None)

    for judged, sentence in [
        ("w", "No expert has graded the same work as a judge yet"),
        ("-w", "No two experts have graded the same work"),
    ]:
        vote(tmp_path, {"bot": judged}, automated=True)
        said = cast.words(trust_page(admin, study))
        assert sentence in said
        assert "A fit needs at least 40 comparisons on 20 tasks" in said
        for path in ("groups/", "disagreements/"):
            trust_page(admin, study, path)
        for row in (row for name in OF_VERDICTS for row in typed(study, name)):
            for low in (name for name in row if name.endswith("_low") and row[name] is not None):
                assert row[low] < row[low.replace("_low", "_high")]


def test_every_sight_of_the_experts_verdicts_is_audited_and_viewers_get_no_names(tmp_path):
    study, reader = voted(tmp_path, {"annika": "www"}, {"bot": "ll"}), viewer()
    link = cast.page(trust_page(reader, study, "disagreements/")).select_one("h3 a")["href"]
    base = f"/studies/{study.pk}/results/"
    for address, actions in {
        f"{base}trust/?automated=1": {"results.viewed"},
        f"{base}trust/groups/": {"results.viewed"},
        f"{base}trust/disagreements/": {"results.viewed", "origins.viewed"},
        link: {"results.viewed", "origins.viewed"},
        f"{base}panel-verdicts.csv?automated=1": {"results.exported"},
        "workbook": {"results.exported"},
    }.items():
        before = AuditEvent.objects.latest("pk").pk
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("accounts.audit.SAME_LOOK", timedelta(0))
            if address == "workbook":
                published(study, address, automated=True, actor=reader.person)
            else:
                assert b"annika" not in cast.body(reader.get(address))
        events = AuditEvent.objects.filter(pk__gt=before, actor=reader.person)
        assert {one.action for one in events} == actions
        assert 3 in [one.details.get("judgments") for one in events], address

    other = vote(tmp_path, {"bob": "w"}, study="other")
    assert reader.get(link.replace(base, f"/studies/{other.pk}/results/")).status_code == 404


def test_the_pages_make_as_many_queries_for_many_verdicts_as_for_few(tmp_path):
    admin, counts = cast.administrator(), []
    for tasks in (2, 50):
        study = voted(tmp_path, {"ann": "w" * tasks}, {"bot": "l" * tasks})
        with CaptureQueriesContext(connection) as queries:
            for path in ("", "groups/", "disagreements/"):
                trust_page(admin, study, path)
        counts.append(sum("auditevent" not in one["sql"] for one in queries))
    assert counts[1] <= counts[0]
