import io
from html import escape
from typing import Any

from reportlab import platypus
from reportlab.graphics.charts.barcharts import HorizontalBarChart
from reportlab.graphics.shapes import Drawing, String
from reportlab.lib.colors import Color, HexColor
from reportlab.lib.enums import TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas

from config.operations.demo.samples.builders.parts import (
    FOOTER,
    INK,
    MUTED,
    RULE,
    WHITE,
    Chart,
    Line,
    Look,
    Table,
    Text,
    blocks,
)

MARGIN, FRAME_PADDING = 54, 6
WIDTH = LETTER[0] - 2 * (MARGIN + FRAME_PADDING)


def pdf(look: Look, *parts: str | Chart, size: float = 10.5) -> bytes:
    """Typeset Markdown and charts, one after another, with body text of `size` points."""
    story: list[platypus.Flowable] = []
    for part in parts:
        if isinstance(part, Chart):
            story.append(_bars(part, look))
        else:
            story += (
                _table(block, look, size) if isinstance(block, Table) else _text(block, look, size)
                for block in blocks(part)
            )
    output = io.BytesIO()
    margins: dict[str, Any] = {
        f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")
    }
    template = platypus.SimpleDocTemplate(output, pagesize=LETTER, invariant=1, **margins)
    template.build(story, onFirstPage=_footer, onLaterPages=_footer)
    return output.getvalue()


def _colour(digits: str) -> Color:
    return HexColor(f"#{digits}")


def _paragraph(
    line: Line, look: Look, size: float, colour: str = INK, *, bold: bool = False, **layout: Any
) -> platypus.Paragraph:
    markup = "".join(
        f"<b>{escape(span.text)}</b>" if bold or span.bold else escape(span.text) for span in line
    )
    style = ParagraphStyle(
        "text",
        fontName="Times-Roman" if look.serif else "Helvetica",
        fontSize=size,
        leading=size * 1.32,
        textColor=_colour(colour),
        **layout,
    )
    return platypus.Paragraph(markup, style)


def _text(text: Text, look: Look, size: float) -> platypus.Flowable:
    line = text.line
    match text.role:
        case "title" if look.bold:
            return _box(_paragraph(line, look, 22, WHITE, bold=True), look.accent)
        case "title":
            return _paragraph(line, look, 22, look.accent, bold=True, spaceAfter=4)
        case "subtitle":
            return _paragraph(line, look, size - 1, MUTED, spaceAfter=10)
        case "heading":
            return _paragraph(
                line, look, size + 2.5, look.accent, bold=True, spaceBefore=12, spaceAfter=5
            )
        case "callout":
            return _box(_paragraph(line, look, size + 0.5), look.tint())
        case "bullet":
            return _paragraph(line, look, size, leftIndent=14, bulletText="•", spaceAfter=3)
        case "body":
            return _paragraph(line, look, size, spaceAfter=6)


def _box(paragraph: platypus.Paragraph, fill: str) -> platypus.Table:
    style: list[Any] = [("BACKGROUND", (0, 0), (0, 0), _colour(fill))]
    style += [(f"{side}PADDING", (0, 0), (0, 0), 11) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    return platypus.Table([[paragraph]], [WIDTH], style=style, spaceBefore=4, spaceAfter=8)


def _table(table: Table, look: Look, size: float) -> platypus.Table:
    header_ink = WHITE if look.bold else look.accent
    cells = [
        [
            _paragraph(
                line,
                look,
                size - 0.5,
                INK if number else header_ink,
                bold=number == 0,
                alignment=TA_RIGHT if right else TA_LEFT,
            )
            for line, right in zip(row, table.right_aligned, strict=True)
        ]
        for number, row in enumerate(table.rows)
    ]
    style: list[Any] = [
        ("BACKGROUND", (0, 0), (-1, 0), _colour(look.accent if look.bold else look.tint())),
        ("LINEBELOW", (0, 1), (-1, -1), 0.5, _colour(RULE)),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        *((f"{side}PADDING", (0, 0), (-1, -1), 5) for side in ("TOP", "BOTTOM")),
    ]
    return platypus.Table(cells, table.widths(WIDTH), style=style, spaceAfter=8)


def _bars(chart: Chart, look: Look) -> Drawing:
    [values] = chart.series.values()
    bars: Any = HorizontalBarChart()
    bars.x, bars.y, bars.width, bars.height = 115, 4, WIDTH - 175, 26 * len(values)
    bars.data, bars.categoryAxis.categoryNames = [list(values)], list(chart.categories)
    bars.categoryAxis.reverseDirection, bars.categoryAxis.visibleTicks = True, False
    bars.categoryAxis.strokeColor = _colour(RULE)
    bars.valueAxis.visible, bars.valueAxis.valueMin, bars.valueAxis.valueMax = False, 0, max(values)
    bars.bars[0].fillColor, bars.bars.strokeColor = _colour(look.accent), None
    bars.barLabelFormat, bars.barLabels.boxAnchor, bars.barLabels.dx = "{:,.0f}".format, "w", 6
    for labels in (bars.barLabels, bars.categoryAxis.labels):
        labels.fontName, labels.fontSize, labels.fillColor = "Helvetica", 9.5, _colour(INK)
    title = String(0, bars.height + 12, chart.title, fontName="Helvetica", fillColor=_colour(MUTED))
    return Drawing(WIDTH, bars.height + 30, bars, title)


def _footer(canvas: Canvas, _template: object) -> None:
    canvas.setFont("Helvetica", 7.5)
    canvas.setFillColor(_colour(MUTED))
    canvas.drawString(MARGIN + FRAME_PADDING, 34, FOOTER)
