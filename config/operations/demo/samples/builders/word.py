from typing import Any

from docx import Document
from docx.document import Document as WordDocument
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph

from config.operations.demo.samples.builders.archives import undated
from config.operations.demo.samples.builders.parts import (
    FOOTER,
    INK,
    MUTED,
    RULE,
    WHITE,
    Line,
    Look,
    Role,
    Table,
    blocks,
)

TEXT_INCHES = 6.5
STYLES: dict[Role, str] = {
    "title": "Title",
    "subtitle": "Subtitle",
    "heading": "Heading 1",
    "body": "Normal",
    "callout": "Quote",
    "bullet": "List Bullet",
}


def word_document(look: Look, markdown: str) -> bytes:
    document = Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(1)
    page.footer.paragraphs[0].text = FOOTER
    _set_styles(document, look)
    after_table = False
    for block in blocks(markdown):
        if isinstance(block, Table):
            _add_table(document, block, look)
        else:
            paragraph = document.add_paragraph(style=STYLES[block.role])
            _write(paragraph, block.line)
            if after_table:
                paragraph.paragraph_format.space_before = Pt(14)
        after_table = isinstance(block, Table)
    return undated(document.save)


def _set_styles(document: WordDocument, look: Look) -> None:
    fill = look.accent if look.bold else ""
    styles = {  # size, colour, points before and after, fill, border
        "Normal": (12, INK, 0, 7, "", ""),
        "Title": (24, WHITE if fill else look.accent, 0, 10, fill, "box" if fill else "bottom"),
        "Subtitle": (10.5, MUTED, 2, 12, "", ""),
        "Heading 1": (14, look.accent, 14, 4, "", ""),
        "Quote": (12.5, INK, 6, 12, look.tint(), "box"),
        "List Bullet": (12, INK, 0, 4, "", ""),
        "Footer": (8, MUTED, 0, 0, "", ""),
    }
    for name, (size, colour, before, after, shade, border) in styles.items():
        style = document.styles[name]
        # The template's own fonts and borders would win over ours.
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        style.font.name, style.font.size = look.font, Pt(size)
        style.font.bold = name in ("Title", "Heading 1")
        style.font.color.rgb = RGBColor.from_string(colour)
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.08
        spacing = style.element.pPr.spacing
        if border == "bottom":
            spacing.addprevious(_borders("pBdr", ["bottom"], look.accent, space=5))
        elif border:
            spacing.addprevious(
                _borders("pBdr", ["top", "left", "bottom", "right"], shade, space=9)
            )
            spacing.addprevious(_shading(shade))
            layout.left_indent = layout.right_indent = Pt(9)


def _add_table(document: WordDocument, table: Table, look: Look) -> None:
    grid = document.add_table(len(table.rows), len(table.right_aligned))
    grid.autofit, grid.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    for column, inches in zip(grid.columns, table.widths(TEXT_INCHES), strict=True):
        column.width = Inches(inches)
    for number, (row, lines) in enumerate(zip(grid.rows, table.rows, strict=True)):
        for cell, column, line, right in zip(
            row.cells, grid.columns, lines, table.right_aligned, strict=True
        ):
            cell.width = column.width
            properties = cell._tc.get_or_add_tcPr()
            properties.append(_borders("tcBorders", ["bottom"], RULE if number else look.accent))
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(3)
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else WD_ALIGN_PARAGRAPH.LEFT
            _write(paragraph, line)
            if number == 0:
                properties.append(_shading(look.accent if look.bold else look.tint()))
                for run in paragraph.runs:
                    run.bold = True
                    run.font.color.rgb = RGBColor.from_string(WHITE if look.bold else look.accent)


def _write(paragraph: Paragraph, line: Line) -> None:
    for span in line:
        paragraph.add_run(span.text).bold = span.bold or None


def _borders(tag: str, sides: list[str], colour: str, space: int = 0) -> Any:
    edges = (
        f'<w:{side} w:val="single" w:sz="6" w:space="{space}" w:color="{colour}"/>'
        for side in sides
    )
    return parse_xml(f"<w:{tag} {nsdecls('w')}>{''.join(edges)}</w:{tag}>")


def _shading(colour: str) -> Any:
    return parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="{colour}"/>')
