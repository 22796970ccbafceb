"""Word, PowerPoint and Excel files, with their template and macro variants."""

import tempfile
import zipfile
from pathlib import Path
from typing import IO

from blindgrade.documents.formats import Family
from blindgrade.documents.scrubbing.nesting import FileScrubber, Nesting
from blindgrade.documents.scrubbing.office.chart_defaults import pin_chart_defaults
from blindgrade.documents.scrubbing.office.container import read_package, write_package
from blindgrade.documents.scrubbing.office.drawings import scrub_drawings
from blindgrade.documents.scrubbing.office.embedded import (
    scrub_embedded_files,
    scrub_links,
)
from blindgrade.documents.scrubbing.office.excel import scrub_workbook
from blindgrade.documents.scrubbing.office.housekeeping import drop_housekeeping
from blindgrade.documents.scrubbing.office.powerpoint import scrub_slides
from blindgrade.documents.scrubbing.office.properties import note_properties, reset_properties
from blindgrade.documents.scrubbing.office.themes import scrub_themes
from blindgrade.documents.scrubbing.office.word import scrub_document

_SCRUBBERS = {
    Family.DOCUMENT: scrub_document,
    Family.SLIDES: scrub_slides,
    Family.WORKBOOK: scrub_workbook,
}


def scrub_office(
    source: IO[bytes],
    target: IO[bytes],
    family: Family,
    nesting: Nesting,
    scrub_large: FileScrubber,
) -> None:
    with zipfile.ZipFile(source) as archive, tempfile.TemporaryDirectory() as folder:
        package = read_package(archive, Path(folder), nesting)
        pin_chart_defaults(package)
        note_properties(package, family, nesting)
        drop_housekeeping(package, nesting)
        _SCRUBBERS[family](package, nesting)
        scrub_drawings(package, nesting)
        scrub_themes(package, nesting)
        scrub_links(package, nesting)
        scrub_embedded_files(package, nesting, scrub_large)
        reset_properties(package, family)
        write_package(package, target)
