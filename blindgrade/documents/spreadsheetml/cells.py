import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, lru_cache

from lxml import etree
from openpyxl.utils import column_index_from_string

from .areas import LAST_COLUMN, LAST_ROW, Position
from .formulas import shift_formula
from .package import Element, Package, without_namespaces

_DAY_ZERO = datetime.fromisoformat("1899-12-30")
_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")


class ErrorValue(str):
    """A result such as #DIV/0!, as opposed to text that reads the same."""


Value = float | bool | str | None


@dataclass(slots=True)
class Cell:
    value: Value = None
    formula: str | None = None
    style: int = 0
    rich_text: Element | None = None


class CellReader:
    """Reads one sheet's cells in order, since a cell may rely on those before it."""

    def __init__(self, strings: list[Cell]) -> None:
        self._strings = strings
        self._shared: dict[str, tuple[str, Position]] = {}
        self.row = 0

    def read_row(
        self, row: Element, *, only_formulas: bool = False
    ) -> Iterator[tuple[Position, Cell, Element]]:
        """With `only_formulas`, cells that have none may be passed over."""
        self.row = number = int(row.get("r") or self.row + 1)
        elements: Iterable[Element] = row.iterchildren("{*}c")
        if only_formulas:
            owners = [cell for f in row.iter("{*}f") if (cell := f.getparent()) is not None]
            # A cell that does not give its address is placed by counting those before it.
            if all(cell.get("r") for cell in owners):
                elements = owners
        column = 0
        for element in elements:
            column = column_of(element) or column + 1
            if not (1 <= number <= LAST_ROW and column <= LAST_COLUMN):
                raise ValueError("a cell lies outside the sheet")
            position = (number, column)
            yield position, self._read_cell(element, position), element

    def _read_cell(self, element: Element, position: Position) -> Cell:
        cell = Cell(None, None, int(element.get("s") or 0))
        kind = element.get("t")
        for child in element:
            name = _local_name(str(child.tag))
            if name == "v" and kind == "s":
                if index := child.text:
                    text = self._strings[int(index)]
                    cell.value, cell.rich_text = text.value, text.rich_text
            elif name == "v" and kind != "inlineStr":
                cell.value = _read_value(child.text or "", kind)
            elif name == "f":
                cell.formula = self._read_formula(child, position)
            elif name == "is":
                text = read_text(child)
                cell.value, cell.rich_text = text.value, text.rich_text
        return cell

    def _read_formula(self, element: Element, position: Position) -> str | None:
        text = element.text or ""
        if element.get("t") == "dataTable":
            return f"TABLE({element.get('r1', '')},{element.get('r2', '')})"
        if element.get("t") == "shared":
            first, origin = self._shared.setdefault(element.get("si", ""), (text, position))
            text = text or shift_formula(first, position[0] - origin[0], position[1] - origin[1])
        return text.removeprefix("=") or None


def column_of(cell: Element) -> int | None:
    letters = cell.get("r", "").rstrip("0123456789")
    return column_index_from_string(letters) if letters else None


@lru_cache(maxsize=64)
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _read_value(text: str, kind: str | None) -> Value:
    if kind == "str":
        return _unescape(text)
    if not text:
        return None
    if kind == "b":
        return text in ("1", "true")
    if kind == "e":
        return ErrorValue(text)
    try:
        if kind == "d":
            return (datetime.fromisoformat(text).replace(tzinfo=None) - _DAY_ZERO) / timedelta(1)
        return number if math.isfinite(number := float(text)) else text
    except ValueError:
        return text


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).replace("\r\n", "\n")


def run_text(run: Element) -> str:
    return _unescape(run.findtext("{*}t") or "")


def read_text(element: Element) -> Cell:
    """A string, plain or in runs. Phonetic guides are not part of it."""
    runs = element.findall("{*}r")
    text = run_text(element) + "".join(map(run_text, runs))
    return Cell(text, rich_text=element if runs else None)


def shared_strings(package: Package) -> list[Cell]:
    strings = []
    for part in package.related(package.main, "sharedStrings")[:1]:
        with package.archive.open(part) as stream:
            for _, item in etree.iterparse(stream, tag="{*}si", resolve_entities=False):
                strings.append(read_text(item))
                _drop_those_before(item)
    return strings


def _drop_those_before(element: Element) -> None:
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]


class RowStream:
    """A sheet's rows, each dropped once read. `root` is then the sheet without them."""

    root: Element

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = package, part

    def __iter__(self) -> Iterator[Element]:
        with self._package.archive.open(self._part) as stream:
            events = etree.iterparse(stream, tag="{*}row", resolve_entities=False)
            for _, row in events:
                parent = row.getparent()
                # The anchors of form controls have an element of the same name.
                if parent is not None and str(parent.tag).endswith("sheetData"):
                    yield row
                    _drop_those_before(row)
            assert events.root is not None
            self.root = events.root
            for data in self.root.iterfind("{*}sheetData"):
                data.clear(keep_tail=True)

    @cached_property
    def rest(self) -> Element:
        """`root`, rid of its namespaces."""
        return without_namespaces(self.root)


def read_cells(
    package: Package, part: str, strings: list[Cell]
) -> Iterator[tuple[Position, Cell, Element]]:
    reader = CellReader(strings)
    for row in RowStream(package, part):
        yield from reader.read_row(row)
