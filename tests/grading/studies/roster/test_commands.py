import pytest
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from tests import cast

pytestmark = pytest.mark.django_db

A, B = "a@example.org", "b@example.org"


@pytest.fixture
def run(tmp_path, capsys):
    cast.draft_study(tmp_path, [cast.task("a"), cast.task("b", cast.LAWYERS)])

    def run(words):
        call_command(*words.split())
        return capsys.readouterr().out

    return run


def test_people_are_managed_from_the_command_line(run, tmp_path):
    def listed():
        rows = cast.rows_of(run("people list --study study"))
        return [(row["email"], row["state"], row["occupations"], row["years"]) for row in rows]

    file = tmp_path / "list.csv"
    file.write_text(f"{A},Registered Nurses,4\n{B}\n")
    with pytest.raises(Refusal, match=rf"(?s)No occupation is given for {B}.*Nobody was invited"):
        run(f"invite --study study --file {file}")
    links = cast.rows_of(run(f"invite --study study --file {file} --any-occupation --days 2"))
    assert [(row["email"], row["mailed"]) for row in links] == [(A, "false"), (B, "false")]
    assert listed() == [(A, "invited", cast.NURSES, "4"), (B, "invited", "Any", "")]

    run(f"people set {B} --years 9 --study study --occupation Lawyers")
    run(f"people revoke {A}")
    assert [row["email"] for row in cast.rows_of(run("people resend --study study"))] == [B]
    run(f"people deactivate {B}")
    assert listed() == [(A, "revoked", cast.NURSES, "4"), (B, "deactivated", "Lawyers", "9")]

    for words in (f"reactivate {B}", f"unlock {B}"):
        run(f"people {words}")
    for words in (f"people resend {B}", f"people reset-password {B} --end-password"):
        assert run(words).startswith("http://127.0.0.1:8000/invite/")
    with pytest.raises(Refusal, match="Nothing was erased"):
        run(f"people erase {A}")
    run(f"people erase {A} --yes")
    assert listed() == [(B, "invited", "Lawyers", "9"), ("", "erased", cast.NURSES, "")]
    run("viewer viewer@example.org")
    assert [row["role"] for row in cast.rows_of(run("people list"))] == [
        "grader",
        "viewer",
        "grader",
    ]
    assert "@" not in str(list(AuditEvent.objects.values_list("details")))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"invite {A} --study study", "--any-occupation is required"),
        (f"invite {A} --study study --any-occupation --days 0", "1 to 365 days"),
        (f"invite {A} --study study --any-occupation --years 99", "from 0 to 80"),
        ("invite --study study --file missing.csv", "cannot be read"),
        (f"people deactivate {A}", "Nobody has the address"),
    ],
)
def test_a_command_that_cannot_work_says_why_and_adds_nobody(run, words, cause):
    with pytest.raises(Refusal, match=cause):
        run(words)
    assert cast.rows_of(run("people list")) == []
