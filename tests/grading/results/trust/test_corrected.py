import numpy as np
import pytest

from blindgrade import stats
from grading.models import Grader, Judgment
from grading.results.loading import Results
from grading.results.report.methods import methods_of
from grading.results.trust.corrected import corrected_rates
from grading.results.trust.verdicts import Trust
from grading.studies.controls.sampling import set_sample
from grading.studies.exclusions import set_excluded
from grading.studies.lineup import lineup_of, makers_in
from tests import cast
from tests.grading.results.judging import typed
from tests.grading.results.trust.panels import trust_page, words_in
from tests.judging import text_study

pytestmark = pytest.mark.django_db
TASKS = 60


def test_a_rate_is_corrected_only_by_a_drawn_sample_that_experts_and_judges_have_done(tmp_path):
    study = text_study(tmp_path, *map(str, range(TASKS)))
    makers, baseline = makers_in(study), lineup_of(study).baseline.pk
    comparisons = list(study.comparisons.select_related("version").order_by("version__task"))
    random = np.random.default_rng(0)
    truth = random.random(TASKS) < 0.4
    guessed = truth | (random.random(TASKS) < 0.3)

    def give(name, wins, tasks):
        grader, _ = Grader.objects.get_or_create(study=study, name=name, is_automated=name != "ann")
        Judgment.objects.bulk_create(
            Judgment(
                comparison=comparisons[at],
                grader=grader,
                display_order=[0, 1],
                ranks=[1 + int((one.system_id == baseline) == wins[at]) for one in makers[pk]],
            )
            for at in tasks
            for pk in [comparisons[at].pk]
        )

    def note():
        (row,) = corrected_rates(Trust(Results(study)))
        assert row.win is None
        return row.note

    sample = set_sample(study=study, size=44).task_ids
    is_drawn = np.array([one.version.task_id in sample for one in comparisons])
    drawn, rest = np.flatnonzero(is_drawn), np.flatnonzero(~is_drawn)
    give("bot", guessed, drawn)
    give("ann", truth, drawn[:39])
    assert note().startswith("The experts have graded 39 of its 44 sampled tasks")
    give("ann", truth, drawn[39:])
    assert note().startswith("bot has tried 44 of the 60 tasks")
    give("bot", guessed, rest)

    set_sample(study=study, size=None)
    assert note().startswith("The experts were not kept to a random sample.")
    set_sample(study=study, size=44)
    give("ann", ~truth, rest[:3])  # outside the sample, so they correct nothing

    (row,) = typed(study, "corrected-win-rates")
    known = stats.corrected_rate(guessed, experts=np.where(is_drawn, truth, np.nan))
    assert (row["method"], row["graded_sample_tasks"], row["expert_tasks"]) == ("PPI++", 44, 47)
    assert row["corrected_win_rate"] == pytest.approx(known.rate, abs=1e-6)
    assert row["corrected_win_rate_low"] < known.rate < row["corrected_win_rate_high"]
    assert row["judge_win_rate"] == pytest.approx(guessed.mean(), abs=1e-6)
    assert row["expert_win_rate"] == pytest.approx(
        (truth[drawn].sum() + sum(~truth[rest[:3]])) / 47, abs=1e-6
    )
    said = words_in(trust_page(cast.administrator(), study), "#corrected")
    assert all(one in said for one in (f"{known.rate:.1%}", "PPI++", "44 of the 60 tasks"))

    assert "Verdicts on 3 other tasks count too" in methods_of(Results(study))["Design"]

    # A size that is chosen with the results in sight can be chosen for its result.
    assert "looked at" not in row["note"]
    set_sample(study=study, size=43)
    set_sample(study=study, size=44)
    (row,) = typed(study, "corrected-win-rates")
    assert "size was set after the experts’ results had been looked at" in row["note"]

    # Only sampled work is opened by experts, so only there can they find a cause to exclude it.
    packet = comparisons[drawn[0]].candidates.first().packet
    set_excluded(study=study, packet=packet, excluded=True)
    assert "Excluded tasks: 1 in the sample" in typed(study, "corrected-win-rates")[0]["note"]
    set_excluded(study=study, packet=packet, excluded=False)

    # The panel would be another judge inside the sample than outside it.
    give("second", truth, drawn)
    assert note().startswith("second has tried 44 of the 60 tasks")
    assert typed(study, "corrected-win-rates", judge="bot") == [row]
    give("ann", truth, rest[3:])
    assert note() == "The experts have nearly every task, so use their own rate."
