import re

import pyarrow.parquet
import pytest
from bs4 import BeautifulSoup

from tasks.packets.typed_lists import request_to_html
from tests.real_data import DATA


def typeset(text):
    return BeautifulSoup(request_to_html(text), "html.parser")


@pytest.mark.parametrize(
    "line",
    ["•\tOne", "  • One", "o\tOne", "-One", "-- One", "a) One", "(B)\tOne", "iv. One", "2.1.One"],
)
def test_a_typed_marker_makes_an_item_and_stays_as_typed(line):
    shown = typeset(f"Cover:\n{line}\nThen send it.")
    assert [span.text for span in shown.select("ul > li > span")] == [line[:-3].strip(), "One"]
    assert [paragraph.text for paragraph in shown.select("p")] == ["Cover:", "Then send it."]


@pytest.mark.parametrize(
    "line", ["-5 degrees", "or else", "Dr. Lee", "J. Lee", "1.5 litres", "12.25.2025 is the day"]
)
def test_a_line_that_only_looks_marked_is_left_alone(line):
    assert request_to_html(f"Note:\n{line}") == f"<p>Note:<br>\n{line}</p>\n"


def test_typed_bullets_nest_under_a_number():
    (item,) = typeset("3. Plan\no\tNights\no\tDays").select("ol > li[value='3']")
    assert [each.text for each in item.select("li")] == ["o Nights", "o Days"]


def test_a_sentence_after_a_bullet_is_no_part_of_it():
    shown = typeset("* Approval\r\nBudgeting\r\n* Review")
    assert [each.text for each in shown.select("li, p")] == ["Approval", "Budgeting", "Review"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\u2028"])
def test_every_line_break_is_kept(line_end):
    assert len(typeset(f"{'long ' * 14}line,{line_end}package.json next").select("br")) == 1


def test_code_emphasis_and_escaping_are_untouched():
    assert typeset("```\n- a\nB\n• c\n```").pre.text == "- a\nB\n• c\n"
    assert typeset("**Mind\n• this**").strong.text == "Mind\n• this"
    assert typeset("• <script>x</script>").li.text == "• <script>x</script>"


@pytest.mark.real_data
def test_no_real_request_loses_a_word():
    table = pyarrow.parquet.read_table(DATA / "gdpval/all-220-tasks.parquet")
    for prompt in table.column("prompt").to_pylist():
        assert re.findall(r"[^\W\d_]", typeset(prompt).text) == re.findall(r"[^\W\d_]", prompt)
