"""Finds text in a whole workbook, since the browser's Find sees only the rows that are loaded."""

from collections.abc import Iterator
from itertools import islice

from django.utils.safestring import SafeString

from blindgrade.documents.previews.workbook import StoredSheet
from blindgrade.documents.spreadsheetml.areas import cell_name
from tasks.packets.viewers.source import PreviewSource

from .cells import element, joined

MATCHES_AT_A_TIME = 500


def render_matches(source: PreviewSource, text: str, *, sheet: int, skip: int) -> SafeString:
    """The matches after the first `skip`, from the top of `sheet` and round the workbook."""
    found = list(islice(_matches(source, text, sheet), skip, skip + MATCHES_AT_A_TIME + 1))
    items = (element("li", name, data_sheet=at) for at, name in found[:MATCHES_AT_A_TIME])
    has_more = len(found) > MATCHES_AT_A_TIME
    return element("ol", joined(*items), data_matches=True, data_more=has_more)


def _matches(source: PreviewSource, text: str, first: int) -> Iterator[tuple[int, str]]:
    tabs = list(enumerate(source.layout["sheets"], 1))
    for number, tab in tabs[first - 1 :] + tabs[: first - 1] if text else ():
        for position in StoredSheet(source.read_part, tab["part"]).find(text):
            yield number, cell_name(position)
