import pkgutil
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from io import BytesIO
from itertools import combinations
from unittest import mock

import pytest
from lxml import etree
from PIL import Image

from blindgrade.errors import Refusal
from grading.models import Enrollment
from grading.results import charts
from grading.results.charts import CHARTS, chart_of
from grading.results.charts.canvas import Canvas
from grading.results.charts.chart import MOST_ROWS, Chart, at_most
from grading.results.charts.palettes import DARK, LIGHT
from grading.results.loading import Results
from tasks.models import TaskSet
from tasks.sources.models import System
from tests import cast
from tests.grading.results.judging import bring_automated, bring_votes
from tests.grading.results.publishing import blinded_study, enter_minutes, study_of_votes

pytestmark = pytest.mark.django_db

AWKWARD = ["$5 or $\\frac", "<b>&amp; --> x", "通义千问", "W" * 100]


def drawn(chart):
    """The canvas, without the cost of painting it."""
    canvas = Canvas(LIGHT)
    chart.plot(canvas, chart.rows)
    return canvas


def texts_of(canvas):
    return [one for one in canvas.figure.artists if hasattr(one, "get_text")]


def written(canvas):
    return [one.get_text() for one in texts_of(canvas)]


def box_of(text):
    (x, y), size = text.get_position(), text.get_fontsize()
    width = Canvas.width_of(text.get_text(), size)
    if text.get_rotation():
        return x - 0.75 * size, y - width, x + 0.2 * size, y
    left = x - width * {"left": 0, "center": 0.5, "right": 1}[text.get_horizontalalignment()]
    return left, y - 0.75 * size, left + width, y + 0.2 * size


def test_bars_and_intervals_stand_where_the_figures_say(tmp_path):
    chart = chart_of(Results(study_of_votes(tmp_path, {"x": "wttl" * 5})), "win-rates")
    canvas, (record,) = drawn(chart), chart.rows
    places = {one.get_text(): one.get_position()[0] for one in texts_of(canvas)}

    def share(x):
        return round((x - places["0%"]) / (places["100%"] - places["0%"]), 6)

    bars = [one for one in canvas.figure.artists if hasattr(one, "get_width")][-2:]
    assert [share(bar.get_x() + bar.get_width()) for bar in bars] == [0.75, 0.25]
    lines = [
        tuple(map(share, one.get_xdata()))
        for one in canvas.figure.artists
        if hasattr(one, "get_xdata")
    ]
    for rate in (record.rates.win, record.rates.win_or_tie):
        assert (round(rate.low, 6), round(rate.high, 6)) in lines
    assert lines[-1] == (0.5, 0.5)


def test_a_bar_that_crosses_parity_on_ties_alone_is_marked_as_behind(tmp_path):
    canvas = drawn(chart_of(Results(study_of_votes(tmp_path, {"x": "tttl" * 5})), "win-rates"))
    places = {one.get_text(): one.get_position()[0] for one in texts_of(canvas)}
    middle = pytest.approx([places["0%"] + 0.375 * (places["100%"] - places["0%"])] * 2)
    lines = [list(one.get_xdata()) for one in canvas.figure.artists if hasattr(one, "get_xdata")]
    assert middle in lines


def test_a_cell_with_few_tasks_is_hatched_and_shows_no_figure(tmp_path):
    outcomes = {"x": "wwwtl" + "wwww", "y": "lllll" + "----"}
    study = study_of_votes(tmp_path, outcomes, occupation=lambda n: "Cooks" if n < 5 else "Nurses")
    chart = chart_of(Results(study), "heat-map")
    canvas = drawn(chart)
    assert written(canvas)[-3:] == ["80", "0", "–"]
    hatched = [one for one in canvas.figure.artists if getattr(one, "get_hatch", bool)()]
    assert len(hatched) == 2  # the cell, and its sign in the key
    assert "Nurses too few tasks" in chart.in_words
    with pytest.raises(Refusal, match="One task is too little"):
        chart_of(Results(study), "heat-map", by="task")


def test_a_sweep_gets_a_bound_and_no_dot_and_an_island_gets_no_rating(tmp_path):
    study = study_of_votes(tmp_path, {"top": "wwwwww", "bottom": "llllll", "mid": "wltwlt"})
    bring_votes(study.name, tmp_path, "1,here,there,tie,ann")
    chart = chart_of(Results(study), "ratings")
    said = dict(one.split(": ", 1) for one in map(chart.row_in_words, chart.rows))
    assert said["top"].startswith("never lost: ")
    assert said["top"].endswith(" or more.")
    assert said["bottom"].endswith(" or less.")
    assert said["here"] == said["there"] == "not rated."
    marks = [getattr(one, "get_marker", str)() for one in drawn(chart).figure.artists]
    # The key has a dot and an arrow of its own.
    assert sorted(mark for mark in marks if len(mark) == 1) == ["<", ">", ">", "D", "o", "o"]


def test_release_dates_say_how_to_set_one_and_who_has_none(tmp_path):
    study = study_of_votes(tmp_path, {"x": "wl", "y": "tl"})
    assert "--released-on YYYY-MM-DD" in chart_of(Results(study), "release-dates").about
    for day in (date.min, date.max, date(2025, 3, 1)):
        System.objects.filter(name="x").update(released_on=day)
        chart = chart_of(Results(study), "release-dates")
        assert "x" in written(drawn(chart))
    assert "for want of a release date: y." in chart.in_words
    assert "2025-03" in written(drawn(chart))


def test_savings_say_what_was_measured_and_what_is_not_known(tmp_path):
    study = blinded_study(tmp_path)
    assert "not all three are known" in chart_of(Results(study), "savings").about
    enter_minutes(study, x=20)
    chart = chart_of(Results(study), "savings")
    # 300 minutes by hand, against 20 + 60 + 40% of 300.
    assert "x, time: try once 1.50× (" in chart.in_words
    assert "y, time: try once not known" in chart.in_words
    assert (
        "the expert’s is measured, a review’s is measured and a run’s is entered" in chart.in_words
    )
    assert "The cost is not known." in chart.notes
    assert "15.00×" in written(drawn(chart))


@pytest.mark.filterwarnings("error:Glyph")
def test_fifty_awkward_names_are_whole_and_no_two_texts_overlap(tmp_path):
    names = [*AWKWARD, *(f"model {number}" for number in range(46))]
    outcomes = {name: "wlt"[number % 3] * 2 + "wlt" for number, name in enumerate(names)}
    study = study_of_votes(tmp_path, outcomes, occupation=lambda n: "Long " * 30 + "one")
    System.objects.update(released_on=date(2025, 1, 1))
    results = Results(study)
    for name in ("win-rates", "heat-map", "ratings", "release-dates"):
        canvas = drawn(chart_of(results, name))
        run_on = "".join(written(canvas)).replace(" ", "")
        assert all(one.replace(" ", "") in run_on for one in names), name
        boxes = [box_of(text) for text in texts_of(canvas) if text.get_text()]
        assert all(one[0] >= 0 and one[2] <= canvas.right + canvas.MARGIN for one in boxes), name
        for a, b in combinations(boxes, 2):
            assert not (a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]), name
    parts = chart_of(results, "win-rates").pages()
    assert [len(part.rows) for part in parts] == [17, 17, 16]


def test_too_many_systems_are_cut_with_a_note():
    chart = at_most(Chart("Title", "About.", range(MOST_ROWS + 1)))
    assert (len(chart.rows), chart.notes) == (100, ["Only the first 100 of 101 systems are shown."])


def test_a_picture_is_the_same_from_any_thread_and_keeps_awkward_names(tmp_path):
    study = study_of_votes(tmp_path, dict.fromkeys(AWKWARD[:3], "wl"), occupation=lambda n: "A")
    chart = chart_of(Results(study), "heat-map")
    with ThreadPoolExecutor(4) as pool:
        svg, png, svg_again, png_again = pool.map(chart.picture, ["svg", "png"] * 2)
    assert (svg, png) == (svg_again, png_again)
    words = "".join(etree.fromstring(svg).itertext())
    assert all(name in words for name in AWKWARD[:3])
    assert b"<script" not in svg
    picture = Image.open(BytesIO(png))
    assert (picture.width, picture.info["Description"]) == (2100, chart.in_words)


def test_each_caveat_is_drawn_in_the_picture(tmp_path, monkeypatch):
    study = study_of_votes(tmp_path, {"x": "wl"})
    bring_automated(study, tmp_path, "0,x,base,tie,bot", "1,x,base,tie,bot")
    TaskSet.objects.update(synthetic=True)
    study.task_set.refresh_from_db()
    monkeypatch.setattr(Canvas, "saved", lambda canvas, *_, **__: " ".join(written(canvas)))
    for name in CHARTS:
        assert (
            "Provisional: the study is not locked. Synthetic sample data. Judged by models, not "
            "people. Imported votes, not blinded here."
        ) in chart_of(Results(study, automated=True), name).picture()
    assert "rests on one grader" in chart_of(Results(study, automated=True), "win-rates").picture()


def test_with_no_data_every_chart_is_a_sentence(tmp_path):
    empty = cast.draft_study(tmp_path, [cast.task("a")], {"m": cast.work_by("m", "a")})
    study = study_of_votes(tmp_path, {"x": "wl"})
    Enrollment.objects.update(exclusion_reason="Too quick")
    for name in CHARTS:
        assert chart_of(Results(empty), name).about.endswith("has no judgments by people yet.")
        chart = chart_of(Results(study), name)
        assert not chart.rows
        assert chart.about.startswith("No verdict")


def luminance(colour):
    parts = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
    linear = [part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_colours_can_be_told_apart_in_grey():
    for one in (LIGHT, DARK):
        assert contrast(one.strong, one.soft) > 2.9
        assert min(contrast(ink, one.paper) for ink in (one.ink, one.muted, one.warning)) > 4.5
    shades = [Canvas(LIGHT).shade(step / 50) for step in range(51)]
    lightness = [luminance(fill) for fill, _ in shades]
    assert lightness == sorted(set(lightness))
    assert min(contrast(*shade) for shade in shades) >= 4.5


def test_only_drawing_needs_matplotlib():
    """As if it were not installed, with the package's modules run afresh."""
    absent = {name: None for name in ["matplotlib", *sys.modules] if name.startswith("matplotlib")}
    absent["grading.results.charts.canvas"] = absent["grading.results.charts.lettering"] = None
    modules = [one.name for one in pkgutil.iter_modules(charts.__path__)] + ["__init__"]
    with mock.patch.dict(sys.modules, absent):
        for name in sorted(set(modules) - {"canvas", "lettering"}):
            runpy.run_path(f"{charts.__path__[0]}/{name}.py")
        with pytest.raises(ImportError):
            Chart("Title", "About.").picture()
