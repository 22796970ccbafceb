import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.previewing import as_base64, made, part_behind, png, shown, words

SVG = '<svg xmlns="http://www.w3.org/2000/svg" onload="x()"><rect width="1" height="1"/></svg>'
NEEDS_SCRIPT = "This output needs a script or the internet, so it cannot be shown here."


def notebook(tmp_path, *cells, **metadata):
    return made(tmp_path, ".ipynb", json.dumps({"cells": cells, "metadata": metadata}))


def code(*outputs, source="x"):
    return {"cell_type": "code", "execution_count": 7, "source": source, "outputs": outputs}


def display(forms):
    return {"output_type": "display_data", "data": forms}


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def test_cells_are_typeset_and_coloured_in_the_notebooks_language(tmp_path):
    text = "# Plan\n\n$a*b*c \\{x\\}$ <b onclick=x>and</b>\n```python\npass\n```"
    cells = [{"cell_type": "markdown", "source": text}, code(source=["-- all\n", "1"])]
    page = shown(notebook(tmp_path, *cells, language_info={"name": "sql"}))
    assert (page.h1.text, str(page.p)) == ("Plan", "<p>$a*b*c \\{x\\}$ <b>and</b></p>")
    assert page.select_one(".code-keyword").text == "pass"
    assert page.select_one("[data-label='[7]'] .code-comment").text == "-- all\n"


def test_printed_text_reads_as_it_did_in_the_terminal(tmp_path):
    error = {"output_type": "error", "traceback": ["\x1b[0;31mKeyError\x1b[0m", "<here>"]}
    outputs = [stream("10%\r5"), stream(["0%\r100%\r\n", "done"]), stream("slow", "stderr"), error]
    printed = shown(notebook(tmp_path, code(*outputs))).select(".notebook-output pre")
    assert [(each["class"], each.text.lstrip()) for each in printed] == [
        ([], "100%\ndone"),
        (["notebook-warning"], "slow"),
        (["notebook-error"], "KeyError\n<here>"),
    ]


def test_a_flood_of_output_keeps_both_ends_and_counts_the_rest(tmp_path):
    page = shown(notebook(tmp_path, code(stream("a" + "." * 201_000 + "z"))))
    assert words(page.select_one(".notebook-output")).replace(".", "") == (
        "a This output is very long 1,002 characters are left out here z"
    )


def test_pictures_and_attachments_become_parts(tmp_path):
    attachments = {"my plot.png": {"image/png": as_base64(png("blue"))}}
    text = "![Plot](<attachment:my plot.png>) ![Logo](https://example.org/a.png)"
    preview = notebook(
        tmp_path,
        {"cell_type": "markdown", "source": text, "attachments": attachments},
        code(display({"image/png": as_base64(png()) + "\n"}), display({"image/svg+xml": [SVG]})),
    )
    page = shown(preview)
    parts = [part_behind(preview, picture) for picture in page("img")]
    assert [part.media_type for part in parts] == ["image/webp", "image/webp", "image/svg+xml"]
    assert b"onload" not in parts[2].path.read_bytes()
    assert "[Picture not shown: Logo (https://example.org/a.png)]" in page.text


def test_a_table_keeps_its_colours_but_cannot_reach_into_our_page(tmp_path):
    html = (
        "<style>#T_1, #T_2 {background-color: #fdd; position: fixed}</style><table class=pane>"
        '<tr><td id=T_1 hx-get=/x title="<img>">1<td id=verdict style="background:url(/x)">2'
        '<td><a href="/sign-out/">3</a><button>Chart</button><script>x</script></table>'
    )
    page = shown(notebook(tmp_path, code(display({"text/html": html}))))
    assert page.table.attrs == {}
    assert [(cell.attrs, cell.text) for cell in page("td")] == [
        ({"style": "background-color:#fdd;"}, "1"),
        ({}, "2"),
        ({}, "3"),
    ]
    assert page.select("a[href]") == []


def test_output_with_a_layout_of_its_own_gets_a_frame(tmp_path):
    preview = notebook(tmp_path, code(display({"text/html": "<style>p{color:red}</style><p>Fit"})))
    frame = shown(preview).iframe
    assert frame["sandbox"] == []
    assert "p{color:red}" in part_behind(preview, frame).path.read_text()


@pytest.mark.parametrize(
    ("forms", "said"),
    [
        ({"application/vnd.plotly.v1+json": {}}, NEEDS_SCRIPT),
        ({"text/html": "<div id=a></div><script>draw()</script>"}, NEEDS_SCRIPT),
        (
            {"application/vnd.jupyter.widget-view+json": {}, "text/plain": "Slider(3)"},
            f"{NEEDS_SCRIPT} Slider(3)",
        ),
        ({"image/png": "AAAA"}, "This picture cannot be shown here."),
        ({"text/latex": "$x^2$", "text/plain": "<IPython.Math object>"}, "$x^2$"),
        ({"application/json": {"a": 1}}, '{ "a": 1 }'),
    ],
)
def test_no_output_vanishes_without_a_word(tmp_path, forms, said):
    page = shown(notebook(tmp_path, code(display(forms))))
    assert words(page.select_one(".notebook-output")) == said


def test_a_damaged_notebook_is_shown_as_written(tmp_path):
    page = shown(made(tmp_path, ".ipynb", '{"cells": ['))
    assert page.p.text == "This notebook is damaged. It is shown as it was written."
    assert page.pre.text == '{"cells": ['


KEYS = st.sampled_from(
    ["data", "text", "name", "output_type", "metadata", "text/html", "image/png", "traceback"]
)
ANYTHING = st.recursive(
    st.none() | st.integers() | st.sampled_from(["stream", "error", "<p>", "\ud800", "=", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(output=ANYTHING, cell=ANYTHING)
def test_odd_cells_do_not_cost_the_sound_ones(tmp_path, output, cell):
    assert "sound" in shown(notebook(tmp_path, cell, code(output), code(source="sound"))).text
