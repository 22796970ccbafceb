"""Graders and an administrator act in any order, and the rules of assignment hold throughout."""

from collections import Counter
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Assignment, Judgment, Seat, Study
from grading.studies.controls import conflicts, excluding, pausing, quotas, releasing
from grading.studies.controls.counts import seat_counts
from grading.studies.opening import lock_study, open_study
from grading.workspace import corrections
from grading.workspace.drafts import Draft
from grading.workspace.leases import prospects_of
from tests import cast
from tests.grading.studies.controls import running
from tests.grading.workspace.assignment_rules import Pair, Rules

SEATS_EACH = 2
NAMES = "xyz"
GRADER, WHICH = st.sampled_from(NAMES), st.integers(0, 11)


class Assignments(Rules, RuleBasedStateMachine):
    def __init__(self, study, enrollments):
        super().__init__()
        self.study, self.enrollments = study, enrollments
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.versions, self.steps = Counter(), 0

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.__exit__(None, None, None)

    @initialize(strict=st.booleans())
    def begin_with_a_verdict_and_two_pairs_in_hand(self, strict):
        self.strict = strict
        Study.objects.update(strict=strict)
        for name in NAMES:
            running.claim(self.enrollments[name])
        self.read()
        self.submit(0)

    def pick(self, which, *states):
        pairs = [pair for pair in self.pairs if pair.state in states] or self.pairs
        pair = pairs[which % len(pairs)]
        return pair, Assignment.objects.get(pk=pair.pk)

    def attempt(self, is_allowed, action):
        if is_allowed:
            action()
        else:
            with pytest.raises(Refusal):
                action()
        return is_allowed

    # Graders

    @rule(name=GRADER)
    def claim(self, name):
        in_hand = [] if self.locked else [pair.pk for pair in self.in_hand(name)]
        places, enrollment = self.seats_for(name), self.enrollments[name]
        promised = prospects_of(enrollment.grader.person).available
        given = running.claim(enrollment)
        if in_hand:
            assert given.pk in in_hand
            return
        assert bool(given) == bool(places) == bool(promised)
        if given:
            assert places[given.seat_id] == min(places.values())
            task = running.task_of(given).external_id
            others = [p for p in self.own(name) if p.task == task and p.pk != given.pk]
            assert given.exposure == len(others) + 1
            self.overdue.discard(given.pk)

    @rule(which=WHICH)
    def submit(self, which):
        pair, row = self.pick(which, "active", "lapsed")
        is_held = pair in self.in_hand(pair.grader) and not self.locked
        counts = is_held or self.may_return(pair) or pair.state == "submitted"
        if self.attempt(counts, lambda: running.submit(row)):
            self.versions[pair.pk] = max(self.versions[pair.pk], 1)

    @rule(which=WHICH, name=GRADER)
    def submit_and_go_on(self, which, name):
        self.submit(which)
        self.read()
        self.claim(name)

    @rule(which=WHICH)
    def reopen(self, which):
        pair, row = self.pick(which, "lapsed")
        returns = self.may_return(pair) and not self.paused
        assert running.reopened(row).state == ("active" if returns else pair.state)
        if returns:
            self.overdue.discard(pair.pk)

    @rule(which=WHICH, reason=st.sampled_from(["wont-open", "recognized"]))
    def hand_back(self, which, reason):
        pair, row = self.pick(which, "active", "lapsed")
        is_unfinished = pair.state in ("active", "lapsed") and not self.locked
        allowed = is_unfinished or pair.state == "handed-back"
        self.attempt(allowed, lambda: running.hand_back(row, reason))
        if is_unfinished and reason != "wont-open":
            self.conflicts.add((pair.grader, pair.task))

    @rule(which=WHICH)
    def expire(self, which):
        pair, row = self.pick(which, "active")
        running.expire(row)
        self.overdue.add(pair.pk)

    @rule(which=WHICH)
    def correct(self, which):
        pair, row = self.pick(which, "submitted")
        version = self.versions[pair.pk]

        def send():
            corrections.start_correction(assignment=row)
            draft = Draft("B", f"After version {version}.", corrects=version)
            corrections.correct_judgment(assignment=row, draft=draft)

        allowed = not (self.locked or self.is_barred(pair.grader, pair.task))
        self.versions[pair.pk] += self.attempt(allowed, send)

    # The administrator

    @rule(which=WHICH)
    def release(self, which):
        pair, row = self.pick(which, "active")
        allowed = pair.state == "active" and not self.locked
        self.attempt(allowed, lambda: releasing.release_seat(assignment=row))

    @rule()
    def pause_or_resume(self):
        act = pausing.resume_study if self.paused else pausing.pause_study
        if self.attempt(not self.locked, lambda: act(study=self.study)):
            self.paused = not self.paused
            self.overdue.clear()

    @rule(name=GRADER, quota=st.integers(1, 3))
    def set_quota(self, name, quota):
        with suppress(Refusal):
            quotas.set_grader_quota(enrollment=self.enrollments[name], quota=quota)
            self.quotas[name] = quota

    @rule(name=GRADER)
    def exclude_or_include(self, name):
        def act():
            if name in self.excluded:
                excluding.include_grader(enrollment=self.enrollments[name])
            else:
                excluding.exclude_grader(enrollment=self.enrollments[name], reason="Too quick")

        if self.attempt(not self.locked, act):
            self.excluded ^= {name}

    @rule(name=GRADER, task=st.sampled_from("ab"))
    def declare_conflict(self, name, task):
        person, row = self.enrollments[name].grader.person, conflicts.task_named(self.study, task)
        conflicts.declare_conflict(study=self.study, person=person, task=row)
        self.conflicts.add((name, task))

    @rule()
    def deactivate_or_reactivate(self):
        self.inactive ^= {"z"}
        Person.objects.filter(email="z@example.org").update(is_active=not self.inactive)

    @precondition(lambda self: self.steps > 22)  # any sooner, and little else would happen
    @rule()
    def lock(self):
        lock_study(study=self.study)
        self.locked = True

    def read(self):
        task = "comparison__version__task__external_id"
        columns = ("pk", "grader__person__email", "state", "seat", "comparison", task)
        rows = Assignment.objects.order_by("pk").values_list(*columns)
        self.pairs = [Pair(pk, email[0], *rest) for pk, email, *rest in rows]
        seats = list(Seat.objects.values_list("pk", "comparison", task, "is_spare", "state"))
        self.seats = [seat[:-1] for seat in seats]
        self.seat_states = {seat[0]: seat[-1] for seat in seats}

    @invariant()
    def seats_and_judgments_agree(self):
        self.steps += 1
        self.read()
        for seat, state in self.seat_states.items():
            holder = self.holder(seat)
            expected = (
                {"active": "taken", "submitted": "filled"}[holder.state] if holder else "free"
            )
            assert state == expected
        submitted = [pair for pair in self.pairs if pair.state == "submitted"]
        standing = Judgment.standing().values_list("assignment", flat=True)
        assert sorted(standing) == [pair.pk for pair in submitted]
        assert Counter(Judgment.objects.values_list("assignment", flat=True)) == +self.versions

    @invariant()
    def every_comparison_still_wants_its_graders_and_no_more(self):
        self.read()
        counted = [
            p for p in self.pairs if p.state == "submitted" and p.grader not in self.excluded
        ]
        void = {p.seat for p in self.pairs if p.state == "submitted" and p.grader in self.excluded}
        live = Counter(c for pk, c, _, is_spare in self.seats if not is_spare and pk not in void)
        assert list(live.values()) == [SEATS_EACH] * 4
        counts = seat_counts(self.study)
        assert (counts.filled, counts.excluded) == (len(counted), len(void))
        assert counts.free == sum(
            not is_spare
            and not any(p.seat == pk for n in NAMES for p in self.in_hand(n))
            and self.seat_states[pk] != "filled"
            for pk, _, _, is_spare in self.seats
        )


@pytest.mark.django_db
def test_assignment_holds_its_invariants(tmp_path):
    work = {system: cast.work_by(system, *"ab") for system in ("one", "two")}
    tasks = [cast.task(task_id) for task_id in "ab"]
    study = cast.draft_study(tmp_path, tasks, work, graders_per_comparison=SEATS_EACH)
    Study.objects.update(seed=1)
    study = open_study(study=study)
    cast.run_jobs()
    enrollments = {name: running.enrolled(study, name) for name in NAMES}
    run_state_machine_as_test(
        lambda: Assignments(study, enrollments),
        settings=settings(
            max_examples=12,
            stateful_step_count=30,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
