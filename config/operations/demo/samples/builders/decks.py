from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Inches, Length, Pt

from config.operations.demo.samples.builders.archives import undated
from config.operations.demo.samples.builders.parts import (
    FOOTER,
    INK,
    MUTED,
    RULE,
    WHITE,
    Chart,
    Line,
    Look,
    Span,
    Table,
    Text,
    blocks,
)

# In inches.
WIDTH, HEIGHT, MARGIN, GAP, BOTTOM = 13.333, 7.5, 0.75, 0.3, 6.7
INNER = WIDTH - 2 * MARGIN
TITLE_ONLY_LAYOUT = 5
Box = tuple[Length, ...]


@dataclass(frozen=True)
class Slide:
    """Key figures go across the top. Under them go Markdown, a chart, or the two side by side."""

    title: str
    markdown: str = ""
    chart: Chart | None = None
    figures: Mapping[str, str] = field(default_factory=dict)


def deck(look: Look, title: str, subtitle: str, slides: Sequence[Slide]) -> bytes:
    presentation = Presentation()
    presentation.slide_width, presentation.slide_height = _box(WIDTH, HEIGHT)
    properties = presentation.core_properties
    properties.last_modified_by = properties.comments = ""
    layout = presentation.slide_layouts[TITLE_ONLY_LAYOUT]
    _draw_cover(presentation.slides.add_slide(layout), title, subtitle, look)
    for slide in slides:
        _draw(presentation.slides.add_slide(layout), slide, look)
    return undated(presentation.save)


def _draw_cover(page: Any, title: str, subtitle: str, look: Look) -> None:
    _fill(page.background, look.accent if look.bold else WHITE)
    ink, soft = (WHITE, look.tint(0.25)) if look.bold else (look.accent, MUTED)
    _title(page, _box(MARGIN, 2.3, INNER, 1.3), title, look, 50, ink)
    _fill(page.shapes.add_textbox(*_box(MARGIN + 0.1, 3.75, 1.4, 0.06)), soft)
    _write(_text_frame(page, _box(MARGIN, 4.05, INNER, 0.8)), subtitle, look, 22, soft)


def _draw(page: Any, slide: Slide, look: Look) -> None:
    _title(page, _box(MARGIN, 0.45, INNER, 0.95), slide.title, look, 30, look.accent)
    if look.bold:
        _fill(page.shapes.add_textbox(*_box(0, 0, 0.22, HEIGHT)), look.accent)
    _write(_text_frame(page, _box(MARGIN, 6.9, INNER, 0.35)), FOOTER, look, 10, MUTED)
    for number, (label, figure) in enumerate(slide.figures.items()):
        step = (INNER + GAP) / len(slide.figures)
        card = _text_frame(page, _box(MARGIN + number * step, 1.6, step - GAP, 1.6), look.tint())
        card.vertical_anchor, card.margin_left = MSO_ANCHOR.MIDDLE, Inches(0.25)
        _write(card, [Span(figure, bold=True)], look, 38, look.accent)
        _write(card, label, look, 15, MUTED)
    top, left = 3.6 if slide.figures else 1.7, MARGIN
    if slide.chart:
        width = 7.2 if slide.markdown else INNER
        _add_chart(page, _box(left, top, width, BOTTOM - top), slide.chart, look)
        left += width + GAP
    box = _box(left, top, WIDTH - MARGIN - left, BOTTOM - top)
    content = list(blocks(slide.markdown))
    lines = [block.line for block in content if isinstance(block, Text)]
    if content and isinstance(content[0], Table):
        _add_table(page, box, content[0], look)
    elif not (slide.chart or slide.figures):
        _add_numbered_cards(page, top, lines, look)
    elif lines:
        frame = _text_frame(page, box)
        frame.vertical_anchor = MSO_ANCHOR.MIDDLE
        for line in lines:
            _write(frame, line, look, 22, INK).space_after = Pt(20)


def _add_numbered_cards(page: Any, top: float, lines: list[Line], look: Look) -> None:
    step = (BOTTOM - top) / len(lines)
    for number, line in enumerate(lines):
        y, height = top + number * step, step - GAP
        badge = _text_frame(page, _box(MARGIN, y, 1, height), look.accent)
        card = _text_frame(page, _box(MARGIN + 1, y, INNER - 1, height), look.tint())
        badge.vertical_anchor = card.vertical_anchor = MSO_ANCHOR.MIDDLE
        card.margin_left = card.margin_right = Inches(GAP)
        _write(badge, str(number + 1), look, 34, WHITE).alignment = PP_ALIGN.CENTER
        _write(card, line, look, 24, INK)


def _add_chart(page: Any, box: Box, content: Chart, look: Look) -> None:
    data = CategoryChartData(number_format="#,##0")
    data.categories = content.categories
    for name, values in content.series.items():
        data.add_series(name, values)
    chart = page.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *box, data).chart
    chart.font.size, chart.font.name, chart.font.color.rgb = Pt(15), look.font, _rgb(INK)
    _write(chart.chart_title.text_frame, [Span(content.title, bold=True)], look, 16, MUTED)
    chart.value_axis.visible = chart.value_axis.has_major_gridlines = False
    chart.value_axis.minimum_scale = 0
    chart.category_axis.format.line.color.rgb = _rgb(RULE)
    chart.has_legend = len(content.series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    plot = chart.plots[0]
    plot.gap_width, plot.overlap, plot.vary_by_categories = 70, -6, False
    for series, colour in zip(plot.series, look.series_colours(len(content.series)), strict=True):
        _fill(series.format, colour)
        series.data_labels.show_value = True


def _add_table(page: Any, box: Box, table: Table, look: Look) -> None:
    left, top, width, height = box
    rows, columns = len(table.rows), len(table.right_aligned)
    grid = page.shapes.add_table(rows, columns, left, top, width, min(height, Inches(rows))).table
    for column, share in zip(grid.columns, table.widths(width), strict=True):
        column.width = round(share)
    for number, (row, lines) in enumerate(zip(grid.rows, table.rows, strict=True)):
        for cell, line, right in zip(row.cells, lines, table.right_aligned, strict=True):
            _fill(cell, look.accent if number == 0 else WHITE if number % 2 else look.tint())
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.margin_left = cell.margin_right = Inches(0.18)
            paragraph = _write(cell.text_frame, line, look, 19, INK if number else WHITE)
            paragraph.alignment = PP_ALIGN.RIGHT if right else PP_ALIGN.LEFT


def _title(page: Any, box: Box, text: str, look: Look, size: int, colour: str) -> None:
    title = page.shapes.title
    title.left, title.top, title.width, title.height = box
    _write(title.text_frame, [Span(text, bold=True)], look, size, colour)


def _text_frame(page: Any, box: Box, fill: str = "") -> Any:
    shape = page.shapes.add_textbox(*box)
    if fill:
        _fill(shape, fill)
    shape.text_frame.word_wrap, shape.text_frame.auto_size = True, MSO_AUTO_SIZE.NONE
    return shape.text_frame


def _write(frame: Any, line: str | Line, look: Look, size: int, colour: str) -> Any:
    paragraph = frame.add_paragraph() if frame.text else frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT
    for span in [Span(line, bold=False)] if isinstance(line, str) else line:
        run = paragraph.add_run()
        run.text, run.font.bold = span.text, span.bold or None
        run.font.name, run.font.size, run.font.color.rgb = look.font, Pt(size), _rgb(colour)
    return paragraph


def _fill(target: Any, colour: str) -> None:
    target.fill.solid()
    target.fill.fore_color.rgb = _rgb(colour)


def _rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour))


def _box(*inches: float) -> Box:
    return tuple(map(Inches, inches))
