"""Word, PowerPoint and Excel files, with their template and macro variants."""

from blindgrade.documents.formats import Family
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.chart_defaults import pin_chart_defaults
from blindgrade.documents.scrubbing.office.container import read_package, write_package
from blindgrade.documents.scrubbing.office.drawings import scrub_drawings
from blindgrade.documents.scrubbing.office.embedded import scrub_embedded_files, scrub_links
from blindgrade.documents.scrubbing.office.excel import scrub_workbook
from blindgrade.documents.scrubbing.office.housekeeping import drop_housekeeping, reset_properties
from blindgrade.documents.scrubbing.office.powerpoint import scrub_slides
from blindgrade.documents.scrubbing.office.word import scrub_document

_SCRUBBERS = {
    Family.DOCUMENT: scrub_document,
    Family.SLIDES: scrub_slides,
    Family.WORKBOOK: scrub_workbook,
}


def scrub_office(data: bytes, family: Family, nesting: Nesting) -> bytes:
    package = read_package(data, nesting)
    pin_chart_defaults(package)
    drop_housekeeping(package)
    _SCRUBBERS[family](package)
    scrub_drawings(package)
    scrub_links(package)
    scrub_embedded_files(package, nesting)
    reset_properties(package, family)
    return write_package(package)
