import re

import pyarrow.parquet
import pytest
from bs4 import BeautifulSoup

from blindgrade.documents import markdown_to_html
from tests.real_data import DATA

EN = "\u2002"


@pytest.mark.parametrize(
    ("text", "paragraph"),
    [
        ("<b>x</b> <img src=a>", "&lt;b&gt;x&lt;/b&gt; &lt;img src=a&gt;"),
        ("one\ntwo", "one<br>\ntwo"),
        ("    Jan\n\tFeb", f"{EN * 4}Jan<br>\n{EN * 4}Feb"),
        ("2*3*4 is $24 or $5*$3, *really*", "2*3*4 is $24 or $5*$3, <em>really</em>"),
        (
            "![Sales](https://example.com/a.png)",
            "[Picture not shown: Sales (https://example.com/a.png)]",
        ),
        ("![](data:image/png;base64,AAAA)", "[Picture not shown]"),
        ("[Run](javascript:run)", "Run (javascript:run)"),
        ("[Out](/sign-out/) [Top](#top)", "Out (/sign-out/) Top"),
        ("[1]: https://example.com", "[1]: https://example.com"),
        (
            "[Site](https://example.com)",
            '<a href="https://example.com" target="_blank" rel="noopener noreferrer nofollow">'
            "Site</a>",
        ),
    ],
)
def test_text_is_kept_and_nothing_is_fetched_or_run(text, paragraph):
    assert markdown_to_html(text) == f"<p>{paragraph}</p>\n"


def test_list_numbers_stay_as_typed():
    page = BeautifulSoup(markdown_to_html("1. a\n1. b\n7. c\n\n2) d"), "html.parser")
    assert [(item["value"], item.get("style")) for item in page("li")] == [
        ("1", None),
        ("1", None),
        ("7", None),
        ("2", "list-style-type: '2) '"),
    ]


def test_a_row_wider_than_its_header_loses_no_cell():
    page = BeautifulSoup(markdown_to_html("|a|b|\n|-|-|\n|1|2|3|\n|4|5|"), "html.parser")
    assert [cell.text for cell in page("td")] == ["1", "2 | 3", "4", "5"]


@pytest.mark.real_data
def test_no_word_or_list_number_of_a_real_prompt_changes():
    def words(text):
        return re.sub(r"(?m)^\s*[-*+](?=\s|$)", "", text).split()

    table = pyarrow.parquet.read_table(DATA / "gdpval/all-220-tasks.parquet")
    assert table.num_rows == 220
    for prompt in table["prompt"].to_pylist():
        page = BeautifulSoup(markdown_to_html(prompt), "html.parser")
        for item in page.select("li[value]"):
            item.insert(0, item["value"] + (") " if ")" in item.get("style", "") else ". "))
        assert words(page.text) == words(prompt)


@pytest.mark.parametrize(
    ("next_line", "breaks"),
    [("quarter, as planned.", 0), ("a year on.", 0), ("ii. Costs", 1), ("Owner: Finance", 1)],
)
def test_only_a_line_wrapped_mid_sentence_is_joined_to_the_next(next_line, breaks):
    long_line = "Revenue rose in every region but one, and is expected to rise again next"
    assert markdown_to_html(f"{long_line}\n{next_line}").count("<br") == breaks
    assert markdown_to_html(f"Short\n{next_line}").count("<br") == 1
