import pytest

from config.operations.demo.judged_study import judged_study, simulate_verdicts
from grading.models import Judgment
from grading.results.loading import Results
from grading.results.trust.corrected import corrected_rates
from grading.results.trust.verdicts import Trust
from tests import cast


@pytest.mark.exhaustive
@pytest.mark.django_db
def test_the_demo_reaches_a_corrected_rate_and_a_second_start_adds_nothing():
    for _ in range(2):
        study = judged_study()
        cast.run_jobs()
        simulate_verdicts(study)

    [rate] = corrected_rates(Trust(Results(study)))
    assert (rate.why_not, rate.expert_tasks, rate.tasks) == ("", 40, 72)
    assert Judgment.objects.count() == 2 * 40 + 2 * 72
