"""Steps of a running study through its functions, for tests that do not need its pages."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import AuditEvent
from grading.models import Assignment, Enrollment, PracticeAttempt, PracticePair
from grading.studies.inviting import enroll
from grading.workspace import leases
from grading.workspace.drafts import Draft
from grading.workspace.submitting import submit_judgment
from tests import cast

VERDICT = Draft(verdict="A", critique="It is clearer.")


def study_of(folder, task_ids, *, systems=("model",), graders=1, **options):
    tasks = [cast.task(task_id) for task_id in task_ids]
    work = {system: cast.work_by(system, *task_ids) for system in systems}
    return cast.running_study(folder, tasks, work, graders_per_comparison=graders, **options)


def enrolled(study, name, *occupations):
    person = enroll(
        study=study,
        email=f"{name}@example.org",
        occupation_titles=occupations,
        any_occupation=not occupations,
    )
    return Enrollment.objects.get(study=study, grader__person=person)


def claim(enrollment):
    return leases.claim_next(person=enrollment.grader.person)


def reopened(assignment, *, to_submit=False):
    """As when its grader loads its page, or sends its form."""
    current = Assignment.objects.get(pk=assignment.pk)
    leases.resume_if_free(assignment=current, to_submit=to_submit)
    return current


def submit(assignment):
    return submit_judgment(assignment=reopened(assignment, to_submit=True), draft=VERDICT)


def finish(enrollment):
    """Grades all that is open to them."""
    graded = []
    while assignment := claim(enrollment):
        submit(assignment)
        graded.append(assignment)
    return graded


def hand_back(assignment, reason, details=""):
    person = assignment.grader.person
    leases.hand_back(assignment=assignment, person=person, reason=reason, details=details)


def expire(assignment):
    past = timezone.now() - timedelta(seconds=1)
    Assignment.objects.filter(pk=assignment.pk).update(lease_expires_at=past)


def state_of(assignment):
    return Assignment.objects.get(pk=assignment.pk).state


def task_of(assignment):
    return assignment.comparison.version.task


def practise(enrollment, task_id):
    comparison = enrollment.study.comparisons.filter(version__task__external_id=task_id).first()
    first, second = (candidate.packet for candidate in comparison.candidates.all())
    pair = PracticePair.objects.create(
        study=enrollment.study,
        version=comparison.version,
        references=comparison.references,
        first=first,
        second=second,
    )
    PracticeAttempt.objects.create(pair=pair, grader=enrollment.grader)


def audited(action):
    events = AuditEvent.objects.filter(action=action).order_by("pk")
    return list(events.values_list("details", flat=True))
