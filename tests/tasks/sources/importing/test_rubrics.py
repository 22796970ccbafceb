import pytest

from blindgrade.errors import Refusal
from tasks.sources.importing.rubrics import Criterion, rubric_from_json, rubric_from_pretty


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("[+2] A:\n- b\n\n- c\n\n[+-10] D", [(2, "A:\n- b\n\n- c"), (-10, "D")]),
        ("[+2] Cites:\n[1] Smith\n[0] B", [(2, "Cites:\n[1] Smith"), (0, "B")]),
        ("[-1] A\r\n[2] B [+1] b\r\n[0.5] C", [(-1, "A"), (2, "B [+1] b"), (0.5, "C")]),
        (None, []),
    ],
)
def test_a_pretty_rubric_is_split_at_its_scores(text, items):
    assert rubric_from_pretty(text) == [Criterion(*item) for item in items]


def test_a_json_rubric_may_be_a_string_or_a_list():
    expected = [Criterion(-2, "A", "", {"required": None})]
    assert rubric_from_json('[{"score": -2, "criterion": "A", "required": null}]') == expected
    assert rubric_from_json([{"score": -2, "criterion": "A", "required": None}]) == expected


@pytest.mark.parametrize(
    ("read", "cell", "cause"),
    [
        (rubric_from_pretty, "Be good\n[+1] A", "must start with its score"),
        (rubric_from_pretty, "[+1] A\n[+2]", "Item 2 has no criterion"),
        (rubric_from_json, '[{"score": 1', "not valid JSON"),
        (rubric_from_json, '{"score": 1}', "must be a list"),
        (rubric_from_json, '["A"]', "Item 1 must be an object"),
        (rubric_from_json, '[{"score": NaN, "criterion": "A"}]', "Item 1 has no score"),
    ],
)
def test_a_faulty_rubric_is_refused(read, cell, cause):
    with pytest.raises(Refusal, match=cause):
        read(cell)
