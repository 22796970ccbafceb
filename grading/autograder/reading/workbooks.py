"""A workbook or a table, a row to a line, with each cell's formula."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from blindgrade.documents.previews.workbook import StoredSheet
from blindgrade.documents.spreadsheetml.areas import cell_name
from grading.autograder.case import Figure, Reading, Section
from grading.autograder.reading.looks import Looks, area_name
from tasks.packets.viewers.source import PreviewSource

# More than any allowance. Beyond it, only a sheet's last rows are read.
MOST_CHARACTERS = 360_000
_LAST_BLOCKS = 2

_Json = dict[str, Any]


def read_workbook(source: PreviewSource) -> Reading:
    sections: list[Section] = []
    drawn = []
    for tab in source.layout["sheets"]:
        sheet = StoredSheet(source.read_part, tab["part"])
        sections += _sections(tab, sheet)
        drawn += [(tab, one) for one in sheet.description.get("drawings", ()) if "part" in one]
    # A text box's words are given, so its picture is the first to go.
    drawn.sort(key=lambda pair: pair[1]["kind"] == "shape")
    figures = (
        Figure(f"sheet {tab['name']}, {_place(one)}", partial(source.read_part, one["part"]))
        for tab, one in drawn
    )
    return Reading(tuple(sections), tuple(figures))


@dataclass(eq=False)
class _Rows:
    lines: list[str] = field(default_factory=list)
    length: int = 0
    read: int = 0
    skipped: int = 0

    @property
    def is_full(self) -> bool:
        return self.length > MOST_CHARACTERS

    def add(self, line: str) -> None:
        self.read += 1
        if line:
            self.lines.append(line)
            self.length += len(line)

    def skip(self, count: int) -> None:
        if count and not self.skipped:
            self.lines.append("[Rows are left out here.]")
        self.skipped += count

    def section(self, *heading: str) -> Section:
        unread = self.length * self.skipped // max(self.read, 1)
        return Section("\n".join([*heading, *self.lines]), unread)


def _sections(tab: _Json, sheet: StoredSheet) -> Iterator[Section]:
    """Hidden rows stand apart, or a filter's few rows would be cut out with the many it hides."""
    about, name = sheet.description, tab["name"]
    blocks, looks, visible, hidden = about["blocks"], Looks(about), _Rows(), _Rows()
    for index, block in enumerate(blocks):
        is_last = index >= len(blocks) - _LAST_BLOCKS
        hidden_count = block.get("hidden", 0)
        shares = (
            (hidden, hidden_count),
            (visible, block["last"] - block["first"] + 1 - hidden_count),
        )
        wanted = [rows for rows, count in shares if count and (is_last or not rows.is_full)]
        for rows, count in shares:
            rows.skip(0 if rows in wanted else count)
        for row in sheet.rows(index) if wanted else ():
            rows = hidden if row.get("hidden") else visible
            if rows in wanted:
                rows.add(_row(row))
                looks.add(row)
    if cut := about.get("cut"):
        visible.lines.append(f"[The preview stops at row {cut[0]} of {cut[1]}.]")
    yield visible.section(
        f"[sheet {name}{', hidden' if tab.get('hidden') else ''}]", *_remarks(about)
    )
    if hidden.lines:
        yield hidden.section(f"[rows of sheet {name} that are hidden or filtered out]")
    # A CSV file has no lists, and its looks are the viewer's own.
    if "lists" in about and (described := looks.in_words()):
        yield Section(f"[formatting of sheet {name}]\n{described}")


def _remarks(about: _Json) -> Iterator[str]:
    if hidden := [column["column"] for column in about["columns"] if column.get("hidden")]:
        letters = (cell_name((1, column)).removesuffix("1") for column in hidden)
        yield f"[hidden columns: {', '.join(letters)}]"
    if omitted := about.get("omitted"):
        yield f"[It also has {', '.join(omitted)} that cannot be shown here.]"
    for one in about.get("drawings", ()):
        yield f"[{_place(one)}] {one['text']}".strip()
    for one in about.get("lists", ()):
        yield f"[drop-down list at {', '.join(map(area_name, one['areas']))}] {one['choices']}"


def _place(drawing: _Json) -> str:
    return f"{drawing['kind']} at {cell_name((drawing['row'], drawing['column']))}"


def _row(row: _Json) -> str:
    return " | ".join(
        f"{cell_name((row['row'], cell['column']))}: {content}"
        for cell in row.get("cells", ())
        if (content := _content(cell))
    )


def _content(cell: _Json) -> str:
    parts = [
        "[not calculated here]" if cell.get("uncalculated") else cell.get("text", "").strip(),
        f"{{{cell['formula']}}}" if "formula" in cell else "",
        "[circular reference]" if cell.get("circular") else "",
        f"[note: {cell['note']}]" if "note" in cell else "",
        f"[link: {cell['link']}]" if "link" in cell else "",
    ]
    return " ".join(filter(None, parts))
