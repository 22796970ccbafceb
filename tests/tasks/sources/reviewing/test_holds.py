"""Holding a task, saving what is typed, and sending a review once."""

import threading
from datetime import timedelta

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from accounts.models import EvidenceChanged
from blindgrade.errors import Refusal
from grading.studies.roster.leaving import erase
from tasks.models import TaskVersion
from tasks.sources.authoring.models import Sighting
from tasks.sources.reviewing.deciding import send_review
from tasks.sources.reviewing.handing_in import hand_in
from tasks.sources.reviewing.holds import release, take
from tasks.sources.reviewing.models import Hold, Review, Round
from tests import cast
from tests.reviewing import Team, answers, case, offered, review, where


def lapse():
    Hold.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def form_of(client, hold):
    page = cast.page(client.get(f"/review/{hold.pk}/"))
    return {name: page.select_one(f"[name={name}]")["value"] for name in ("tab", "saves")}


def save(client, hold, form, **values):
    return client.post(f"/review/{hold.pk}/save/", form | values)


def strays(client, hold):
    page = cast.page(client.get(f"/review/{hold.pk}/"))
    return [one.text for one in page.select("#strays .sample")]


def test_a_held_task_is_in_no_other_queue_until_the_hold_lapses(team):
    draft = team.handed_in()
    hold = take(draft=draft, person=team.generalist)
    assert take(draft=draft, person=team.generalist) == hold
    with pytest.raises(Refusal, match="Another reviewer may have taken it"):
        take(draft=draft, person=team.final)
    assert not Sighting.objects.filter(person=team.final).exists()

    lapse()
    assert offered(team.final) == [draft.pk]
    assert send_review(hold=hold, values=answers()).reviewer == team.generalist


def test_typing_renews_a_hold_and_a_takeover_leaves_the_text_with_who_typed_it(team):
    draft, client = team.handed_in(), cast.signed_in(team.generalist)
    hold = take(draft=draft, person=team.generalist)
    form = form_of(client, hold)
    lapse()
    assert save(client, hold, form, comment="An hour’s").content == b""
    assert case(draft).hold == hold

    lapse()
    other = take(draft=draft, person=team.final)
    assert b"another reviewer took" in save(client, hold, form, comment="An hour’s work").content
    sent = client.post(f"/review/{hold.pk}/", form | answers(comment="An hour’s work, done."))

    assert "No review of yours was sent." in cast.words(sent)
    assert strays(client, hold) == ["An hour’s work, done."]
    assert (Review.objects.count(), case(draft).hold) == (0, other)
    assert "hour’s work" not in cast.words(cast.signed_in(team.final).get(f"/review/{other.pk}/"))


def test_handing_back_and_releasing_free_the_task_and_keep_the_form(team):
    draft, client = team.handed_in(), cast.signed_in(team.generalist)
    hold = take(draft=draft, person=team.generalist)
    typed = {"on-rubric-2": "Which dose?", "quality": "2"}
    client.post(f"/review/{hold.pk}/hand-back/", form_of(client, hold) | typed)
    assert offered(team.final) == [draft.pk]

    assert take(draft=draft, person=team.generalist).unsent == typed
    with pytest.raises(Refusal, match="Another reviewer has taken"):
        release(draft=draft, holder_id=team.final.pk, actor=None)
    url = f"/sets/{team.id}/review/{draft.pk}/release/"
    cast.administrator().post(url, {"holder": team.generalist.pk})

    assert case(draft).hold is None
    assert strays(client, hold) == ["Which dose?"]


def test_a_tab_overwrites_its_own_text_but_sets_aside_anothers(team):
    client = cast.signed_in(team.generalist)
    hold = take(draft=team.handed_in(), person=team.generalist)
    first, second = form_of(client, hold), form_of(client, hold)
    save(client, hold, first, comment="A slip")
    save(client, hold, first, comment="From the first tab")

    assert b"another tab" in save(client, hold, second, comment="From the second").content
    save(client, hold, form_of(client, hold), comment="Rewritten after a reload")
    assert strays(client, hold) == ["From the first tab"]


def test_a_refused_review_names_each_gap_and_comes_back_as_typed(team):
    client = cast.signed_in(team.generalist)
    hold = take(draft=team.handed_in(), person=team.generalist)
    url, form = f"/review/{hold.pk}/", form_of(client, hold)

    bare = cast.words(client.post(url, form | {"decision": "returned", "quality": "6"}))
    long = client.post(url, form | answers(**{"on-request": "x\0" * 10_001}))

    for gap in ("Rate its quality.", "Rate its representativeness.", "Tell the author why"):
        assert gap in bare
    assert "Your comment on “Request” has 20,002 characters. Cut it to 20,000." in cast.words(long)
    assert len(cast.page(client.get(url)).select_one("[name=on-request]").text) == 20_002
    assert save(client, hold, form, comment="x" * 1_000_001).status_code == 413
    assert not Review.objects.exists()


def test_a_second_submit_changes_nothing_and_its_other_words_are_kept(team):
    draft, client = team.handed_in(), cast.signed_in(team.generalist)
    hold = take(draft=draft, person=team.generalist)
    url, form = f"/review/{hold.pk}/", form_of(client, hold)
    for _ in range(2):
        assert client.post(url, form | answers()).url == "/review/"
    assert strays(client, hold) == []

    late = client.post(url, form | answers("rejected", comment="On second thought, no."))

    assert "This one differs, and was not sent." in cast.words(late)
    assert [one.decision for one in Review.objects.all()] == ["approved"]
    assert strays(client, hold) == ["On second thought, no."]
    with pytest.raises(EvidenceChanged):
        Review.objects.update(quality=1)


def test_the_database_refuses_a_second_holder_review_or_ending(team):
    draft = team.handed_in()
    first = review(draft, team.generalist)
    hold = take(draft=draft, person=team.expert)
    with pytest.raises(IntegrityError), transaction.atomic():
        Hold.objects.create(
            round=hold.round, stage=hold.stage, person=team.final, expires_at=hold.expires_at
        )
    send_review(hold=hold, values=answers("returned"))

    last = team.stage("Final review")
    for stage, values in (
        (first.stage, answers()),
        (last, answers("rejected")),
        (last, answers(quality=6)),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            Review.objects.create(
                round=first.round, stage=stage, reviewer=team.final, is_by_expert=False, **values
            )


def at_once(*actions):
    barrier, results = threading.Barrier(len(actions)), []

    def run(action):
        barrier.wait()
        try:
            results.append(action())
        except Refusal:
            pass
        finally:
            connection.close()

    threads = [threading.Thread(target=run, args=[action]) for action in actions]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def test_racing_hand_ins_takes_and_last_approvals_each_count_once(transactional_db):
    team = Team()
    draft = team.draft()
    rounds = at_once(*[lambda: hand_in(draft=draft)] * 3)
    assert rounds == [Round.objects.get()] * 3

    rivals = [team.generalist, team.final, team.add("third")]
    (won,) = at_once(*(lambda one=one: take(draft=draft, person=one) for one in rivals))
    send_review(hold=won, values=answers())
    review(draft, team.expert)
    last = take(draft=draft, person=next(one for one in rivals if one != won.person))
    sent = at_once(*[lambda: send_review(hold=last, values=answers())] * 3)

    assert sent == [Review.objects.last()] * 3
    assert (where(draft), Review.objects.count(), TaskVersion.objects.count()) == ("approved", 3, 1)


def test_erasing_a_reviewer_frees_their_task_drops_unsent_words_and_keeps_reviews(team):
    reviewed, held = team.handed_in(), team.handed_in()
    review(reviewed, team.generalist)
    client, hold = cast.signed_in(team.generalist), take(draft=held, person=team.generalist)
    save(client, hold, form_of(client, hold), comment="Never sent")

    erase(person=team.generalist, actor=None)

    assert Hold.objects.get(pk=hold.pk).unsent == {}
    assert (offered(team.final), where(reviewed)) == ([held.pk], "Occupation expert")
