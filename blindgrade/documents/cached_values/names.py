"""What a workbook's defined names and tables stand for."""

import re
from collections.abc import Iterator

from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW, Area, parse_area
from blindgrade.documents.spreadsheetml.dependencies import Address, Input
from blindgrade.documents.spreadsheetml.formulas import references_in
from blindgrade.documents.spreadsheetml.package import Element, Package, integer
from blindgrade.documents.spreadsheetml.syntax import Node, parse_formula

WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)
_TABLE_COLUMN = re.compile(r"\[(\[#this row\],\s*)?\[?([^\[\]#]+)\]?\]")


class Names:
    def __init__(self, package: Package) -> None:
        self.titles = [sheet.name for sheet in package.sheets]
        self._sheets = {title.lower(): index for index, title in enumerate(self.titles)}
        self._meanings: dict[str, list[str]] = {}
        self._tables: dict[str, tuple[int, Element]] = {}
        for name in package.book.iterfind("definedNames/definedName"):
            self._meanings.setdefault(name.get("name", "").lower(), []).append(name.text or "")
        for index, sheet in enumerate(package.sheets):
            for table in map(package.read, package.related(sheet.part, "table")):
                title = table.get("displayName", "").lower()
                self._meanings[title] = [f"{self.prefix(index)}{table.get('ref')}"]
                self._tables[title] = index, table

    def prefix(self, sheet: int) -> str:
        return "'{}'!".format(self.titles[sheet].replace("'", "''"))

    def meanings(self, name: str) -> list[str]:
        """One for each sheet that has the name to itself, and one for the workbook."""
        return self._meanings.get(name.partition("[")[0].lower(), [])

    def expanded(self, formula: str) -> list[str]:
        """The formula, and those of the names that it uses."""
        formulas = [formula]
        for each in formulas if self._meanings else ():
            for reference in references_in(each):
                formulas += [new for new in self.meanings(reference.text) if new not in formulas]
        return formulas

    def has_unknown(self, formula: str) -> bool:
        operands = (found.text.lower() for found in references_in(formula) if not found.area)
        names = (name for text in operands if "[" not in text for name in text.split(":"))
        return any(name not in self._meanings and not parse_area(name) for name in names)

    def inputs(self, formula: str, sheet: int) -> Iterator[Input]:
        """At least the areas that a formula names. OFFSET and INDIRECT reach others."""
        for each in self.expanded(formula):
            for owner, text, area in references_in(each):
                if area and owner and ":" in owner:
                    yield from ((index, area) for index in self._sheets.values())
                elif area:
                    yield (self._sheets.get(owner.lower(), -1) if owner else sheet), area
                elif text.startswith("["):
                    yield sheet, WHOLE_SHEET

    def place(self, node: Node, at: Address) -> Input | None:
        """The very area that a reference means in the cell `at`, where that is plain."""
        if node.kind != "reference" or not (found := next(references_in(node.text), None)):
            return None
        owner, text, area = found
        if area:
            sheet = self._sheets.get(owner.lower()) if owner else at[0]
            return None if sheet is None else (sheet, area)
        if "[" in text:
            return self._table_column(text.lower(), at[1])
        if len(meanings := self.meanings(text)) == 1 and re.search(r"!\$[\w$:]+$", meanings[0]):
            tree = parse_formula(meanings[0])
            is_area = tree and all(each.area for each in references_in(tree.text))
            return self.place(tree, at) if tree and is_area else None
        return None

    def _table_column(self, text: str, row: int) -> Input | None:
        title = text.partition("[")[0]
        match = _TABLE_COLUMN.fullmatch(text, len(title))
        if not match or title not in self._tables:
            return None
        sheet, table = self._tables[title]
        headings = [each.get("name", "").lower() for each in table.iterfind("tableColumns/*")]
        if match[2] not in headings or not (area := parse_area(table.get("ref", ""))):
            return None
        column = area.left + headings.index(match[2])
        top = row if match[1] else area.top + integer(table, "headerRowCount", 1)
        bottom = row if match[1] else area.bottom - integer(table, "totalsRowCount")
        return sheet, Area(top, column, bottom, column)
