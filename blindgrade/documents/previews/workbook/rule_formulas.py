"""Has LibreOffice work out the formulas of conditional formats, a workbook's all at once."""

import re
import tempfile
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from blindgrade.documents.cached_values import with_excels_calendar
from blindgrade.documents.office import convert
from blindgrade.documents.spreadsheetml.areas import Position, cell_name
from blindgrade.documents.spreadsheetml.cells import Value, read_cells, shared_strings
from blindgrade.documents.spreadsheetml.formulas import shift_formula
from blindgrade.documents.spreadsheetml.package import Package, find, flag, open_package
from blindgrade.documents.spreadsheetml.scratch import ScratchCopy

MOST_QUESTIONS = 500_000
_BARE_INDIRECT = re.compile(r'INDIRECT\((?="\$?[A-Z]{0,3}\$?\d*[":]|ADDRESS\()')


class Question(NamedTuple):
    """A formula, written for the cell `origin`, as it applies to the cell `position`."""

    sheet: str
    formula: str
    origin: Position
    position: Position

    def standing_alone(self) -> str:
        (row, column), (first_row, first_column) = self.position, self.origin
        formula = shift_formula(
            self.formula, row - first_row, column - first_column, sheet=self.sheet
        )
        if "INDIRECT(" in formula and "!" not in self.formula:
            # The question is asked on another sheet, where a bare address means another cell.
            owner = self.sheet.replace("'", "''").replace('"', '""')
            formula = _BARE_INDIRECT.sub(lambda match: f"{match[0]}\"'{owner}'!\"&", formula)
        own = {"ROW": str(row), "COLUMN": str(column)}
        return re.sub(r"\b(ROW|COLUMN)\(\s*\)", lambda match: own[match[1]], formula)


def answer(package: Package, questions: Iterable[Question]) -> dict[Question, Value]:
    """Questions past the limit get no answer."""
    is_1904 = flag(find(package.book, "workbookPr"), "date1904")
    corrected = cache(lambda formula: formula if is_1904 else with_excels_calendar(formula))
    formulas = {
        question: question._replace(formula=corrected(question.formula)).standing_alone()
        for question in islice(questions, MOST_QUESTIONS)
    }
    if not formulas:
        return {}
    rows = {formula: row for row, formula in enumerate(dict.fromkeys(formulas.values()), 1)}
    copy = ScratchCopy(package)
    copy.keep_only_values(rows)
    cells = (
        f'<row r="{row}"><c r="{cell_name((row, 1))}"><f>{escape(formula)}</f></c></row>'
        for formula, row in rows.items()
    )
    copy.add_sheet(f"<sheetData>{''.join(cells)}</sheetData>")
    with tempfile.TemporaryDirectory() as name:
        source, target = copy.save(Path(name, "rules.xlsx")), Path(name, "answers.xlsx")
        convert(source, target, filter="Calc MS Excel 2007 XML", recalculate=True)
        with open_package(target) as result:
            found = read_cells(result, result.sheets[-1].part, shared_strings(result))
            values = {row: cell.value for (row, _), cell, _ in found}
    return {question: values.get(rows[formula]) for question, formula in formulas.items()}
