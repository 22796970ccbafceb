import json

import pytest

from blindgrade.errors import Refusal
from grading.studies.votes.reading import read_votes
from tests.table_forms import FORMS


@pytest.mark.parametrize(
    ("typed", "winner", "tie_kind"),
    [
        ("model_a", "model_a", ""),
        ("Model B", "model_b", ""),
        ("A", "model_a", ""),
        ("NEW", "model_b", ""),
        ("tie-7b", "model_a", ""),
        ("Tie", "tie", ""),
        ("draw", "tie", ""),
        ("tie (bothbad)", "tie", "bothbad"),
        ("both_bad", "tie", "bothbad"),
        ("tie_inconsistent", "tie", "inconsistent"),
    ],
)
def test_a_winner_is_a_side_a_system_or_any_kind_of_tie(write, typed, winner, tie_kind):
    (vote,) = read_votes(write(f"1,tie-7b,new,{typed},ana")).votes
    assert (vote.winner, vote.tie_kind) == (winner, tie_kind)


def test_each_problem_is_named_with_its_row_and_column(write):
    path = write(
        "1,old,new,tiebreak,ana,1,Law",
        ",old,new,tie,ana,1.5,",
        "1,old,OLD,tie,,-1,Health",
        f"2,b,{'x' * 101},b,ana,,",
        header="question_id,model_a,model_b,winner,judge,turn,category",
    )
    with pytest.raises(Refusal) as refusal:
        read_votes(path)
    assert str(refusal.value).splitlines() == [
        "Row 2, column winner: “tiebreak” is not model_a, model_b or a tie.",
        "Row 3, column question_id: It is empty.",
        "Row 3, column turn: “1.5” is not a whole number from 0 to 1,000,000.",
        "Row 4, column judge: It is empty.",
        "Row 4, column turn: “-1” is not a whole number from 0 to 1,000,000.",
        "Row 4, column category: The task “1” has “Health” here and “Law” in row 2. "
        "A task has one sector.",
        f"Row 5, column model_b: “{'x' * 60}…” has 101 characters. The most is 100.",
        "Row 5, column winner: “b” could mean model_b, or the system in model_a.",
    ]


def test_a_system_cannot_meet_itself_under_another_case(write):
    with pytest.raises(Refusal, match="Row 2, column model_b: “OLD” is also model_a"):
        read_votes(write("1,old,OLD,tie,ana"))


def test_names_that_differ_only_in_case_or_spacing_are_one_and_that_is_said(write):
    file = read_votes(write("1,GPT 4,new,tie,Zoë", "1,gpt\u00a0 4,new,tie,zoe\u0308"))
    assert (file.systems, file.graders) == ({"gpt 4": "GPT 4", "new": "new"}, {"zoë": "Zoë"})
    assert file.warnings == [
        "Names that differ only in case are one system: read “gpt 4” as “GPT 4”.",
        "Names that differ only in case are one grader: read “zoë” as “Zoë”.",
    ]


def test_the_same_votes_in_another_format_and_order_have_one_fingerprint(write):
    header = "Task ID;Model A;Model B;Winner;Grader;Sample"
    sheet = write("7;old;new;Tie;ana;2,0", "8;old;new;A;ben;1E+00", header=header)
    pair = {"model_a": "old", "model_b": "new"}
    lines = write(
        json.dumps(pair | {"task_id": "7", "winner": "tie", "grader": "ana", "sample": 2}),
        header=json.dumps(pair | {"question_id": 8, "winner": "model_a", "judge": "ben"}),
        name="votes.jsonl",
    )
    assert read_votes(sheet).fingerprint == read_votes(lines).fingerprint
    assert read_votes(lines).warnings == ["With no sample given, 1 vote counted as 1."]


def test_what_may_be_a_missing_value_or_a_second_id_gets_a_warning(write):
    header = "task_id,question_id,model_a,model_b,winner,grader"
    assert read_votes(write("1,9,old,new,tie,NA", "1.0,,old,new,a,NA", header=header)).warnings == [
        "There is a grader named “NA”. Is that a missing value?",
        "The columns task_id and question_id differ, and task_id was used.",
        "“1” and “1.0” count as two tasks.",
    ]


def test_a_file_that_holds_no_votes_is_refused_with_the_cause(write, tmp_path):
    causes = {
        write(name="a.csv"): "a header and no votes",
        write("1,a,b,a", header="task_id,model_a,model_b,winner"): "no grader or judge column",
        tmp_path / "absent.csv": "cannot be read: No such file",
        tmp_path: "is a folder",
    }
    for path, cause in causes.items():
        with pytest.raises(Refusal, match=cause):
            read_votes(path)


@pytest.mark.parametrize("form", FORMS)
def test_votes_read_the_same_in_every_format(tmp_path, form):
    rows = [
        ["Question ID", "Model A", "Model B", "Verdict", "Rater", "Turn", "Critique"],
        ["007", "old", "4.10", "Model A", "Zoé", 1, 'Thin, and "late";\nno sources'],
        ["1e5", "4.10", "old", "tie", "12", 2, ""],
    ]
    (path := tmp_path / "votes").write_bytes(FORMS[form](rows))
    assert [vote[1:] for vote in read_votes(path).votes] == [
        ("007", 1, "old", "4.10", "model_a", "", "zoé", rows[1][-1]),
        ("1e5", 2, "4.10", "old", "tie", "", "12", ""),
    ]
