"""What the formats share: a look, a chart, and Markdown read into blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

INK, MUTED, RULE, WHITE = "1F2933", "616E7C", "CBD2D9", "FFFFFF"
FOOTER = "Synthetic sample. All organizations and figures are fictional."


@dataclass(frozen=True)
class Look:
    """A house style. A bold one fills titles and table headers with the accent colour."""

    accent: str = INK
    bold: bool = False
    serif: bool = False

    @property
    def font(self) -> str:
        return "Cambria" if self.serif else "Calibri"

    def tint(self, strength: float = 0.09) -> str:
        return bytes(
            round(255 - (255 - part) * strength) for part in bytes.fromhex(self.accent)
        ).hex()

    def series_colours(self, count: int) -> list[str]:
        """From pale to full, so that the last series stands out."""
        return [
            self.tint(1 - 0.7 * (count - 1 - number) / max(count - 1, 1)) for number in range(count)
        ]


@dataclass(frozen=True)
class Chart:
    title: str
    categories: Sequence[str]
    series: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool


Line = list[Span]
Role = Literal["title", "subtitle", "heading", "body", "callout", "bullet"]


@dataclass(frozen=True)
class Text:
    role: Role
    line: Line


@dataclass(frozen=True)
class Table:
    rows: list[list[Line]]  # the header first
    right_aligned: list[bool]

    def widths(self, total: float) -> list[float]:
        """Longer columns get more room, though less than in proportion, since they can wrap."""
        needs = [
            (3 + max(sum(len(span.text) for span in cell) for cell in column)) ** 0.7
            for column in zip(*self.rows, strict=True)
        ]
        return [total * need / sum(needs) for need in needs]


ROLES: dict[str, Role] = {
    "h1": "title",
    "h2": "heading",
    "h3": "subtitle",
    "p": "body",
    "blockquote": "callout",
}


def blocks(markdown: str) -> Iterator[Text | Table]:
    """Read `#` as the title, `###` as the line under it, `##` as a heading and `>` as a callout."""
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(dedent(markdown))).children:
        if node.tag == "table":
            rows = [row.children for section in node.children for row in section.children]
            yield Table(
                [[_line(cell) for cell in row] for row in rows],
                [cell.attrs.get("style") == "text-align:right" for cell in rows[0]],
            )
        elif node.tag == "ul":
            yield from (Text("bullet", _line(item)) for item in node.children)
        else:
            yield Text(ROLES[node.tag], _line(node))


def _line(block: SyntaxTreeNode) -> Line:
    return [
        Span(node.content or " ", bold=node.parent is not None and node.parent.type == "strong")
        for node in block.walk()
        if node.type == "softbreak" or (node.type == "text" and node.content)
    ]
