"""Has LibreOffice calculate a scratch copy of a workbook, with its formulas translated."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from blindgrade.documents.office import convert
from blindgrade.documents.spreadsheetml.cells import CellReader, Value, shared_strings
from blindgrade.documents.spreadsheetml.dependencies import Address
from blindgrade.documents.spreadsheetml.formulas import without_missing_sheets
from blindgrade.documents.spreadsheetml.package import Element, Package, open_package
from blindgrade.documents.spreadsheetml.scratch import ScratchCopy

from .cell_types import CellTypes
from .doubt import is_error
from .formula_cells import read_formula_cells
from .names import Names
from .translation import UNKNOWN, translated

_MOST_ROUNDS = 4


class Calculation:
    def __init__(
        self,
        package: Package,
        emptied: Callable[[], ScratchCopy],
        beside: Path,
        *,
        everything: bool,
    ) -> None:
        """LibreOffice works out formulas with no value. `everything` could spoil the others'."""
        self.package, self.names = package, Names(package)
        self._emptied, self._beside, self._everything = emptied, beside, everything
        self._rewritten: dict[Address, str] = {}

    def results(
        self, formulas: Mapping[Address, str], owners: Mapping[Address, Address]
    ) -> dict[Address, Value]:
        """The values of `owners`' cells. Those that cannot be made Excel's are UNKNOWN.

        A translation depends on the types of other results, so it is repeated until they settle.
        """
        types, failed = CellTypes(self.package, self.names), set[Address]()
        types.learn(dict.fromkeys(owners))
        wanted = self._translations(formulas, types, failed)
        for _ in range(_MOST_ROUNDS):
            self._rewritten = wanted
            found = self._run(self._emptied())
            values = {at: found.get(at) for at in owners}
            values = types.retyped(values, {at: formulas[own] for at, own in owners.items()})
            failed |= {at for at in formulas if is_error(values[at], "#VALUE!", "#N/A")}
            wanted = self._translations(formulas, types, failed)
            if wanted == self._rewritten:
                break
        return values | {
            at: UNKNOWN for at in formulas if wanted.get(at) != self._rewritten.get(at)
        }

    def ask(self, questions: list[str]) -> list[Value]:
        """The results of array formulas, put on a sheet of their own."""
        rows = (
            f'<row r="{row}"><c r="A{row}"><f t="array" ref="A{row}">{escape(text)}</f></c></row>'
            for row, text in enumerate(questions, 1)
        )
        copy = self._emptied()
        copy.add_sheet(f"<sheetData>{''.join(rows)}</sheetData>")
        found = self._run(copy)
        return [found.get((len(self.package.sheets), row + 1, 1)) for row in range(len(questions))]

    def _translations(
        self, formulas: Mapping[Address, str], types: CellTypes, failed: set[Address]
    ) -> dict[Address, str]:
        return {
            at: text
            for at, formula in formulas.items()
            if (text := translated(formula, at, types, has_failed=at in failed)) != formula
        }

    def _run(self, copy: ScratchCopy) -> dict[Address, Value]:
        titles = {title.lower() for title in self.names.titles}

        def rewrite(index: int, reader: CellReader, row: Element) -> None:
            for position, cell, element in reader.read_row(row, only_formulas=True):
                formula = element.find("{*}f")
                if formula is None or not cell.formula or formula.get("t") == "dataTable":
                    continue
                if formula.get("t") == "shared":
                    formula.attrib.clear()
                formula.text = self._rewritten.get((index, *position), cell.formula)

        def mark_missing_sheets(row: Element) -> None:
            # Excel gives #REF! for a sheet that is not there. LibreOffice cannot read the formula.
            for formula in row.iter("{*}f"):
                if formula.text and "!" in formula.text:
                    formula.text = without_missing_sheets(formula.text, titles)

        copy.flatten_pivot_tables()
        changed = {at[0] for at in self._rewritten}
        strings = shared_strings(self.package) if changed else []
        for index, sheet in enumerate(self.package.sheets):
            if index in changed:
                copy.sheet(sheet.part).rows.append(partial(rewrite, index, CellReader(strings)))
            copy.sheet(sheet.part).rows.append(mark_missing_sheets)
        source = copy.save(self._beside.with_stem("question"))
        target = self._beside.with_name("answer.xlsx")
        convert(source, target, filter="Calc MS Excel 2007 XML", recalculate=self._everything)
        with open_package(target) as result:
            return read_formula_cells(result).values
