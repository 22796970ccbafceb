import pytest

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import Family, identify
from blindgrade.documents.scrubbing import scrub
from tests.marked_files import MARKER, everything_in
from tests.office_validity import faults_in


@pytest.fixture
def scrubbed(tmp_path):
    """Scrubs a file and returns the copy, having checked what must hold for every file.

    Its `record` is that of the last file.
    """

    def scrub_and_check(source):
        format = identify(source)
        once, twice = (tmp_path / f"{name}{format.extension}" for name in ("once", "twice"))
        scrub_and_check.record = scrub(source, once, format)
        # What is no longer there is not reported.
        assert scrub(once, twice, format).removed == ()
        assert identify(once) == format
        assert once.read_bytes() == twice.read_bytes()
        assert MARKER.encode() not in everything_in(once.read_bytes())
        if format.family in {Family.DOCUMENT, Family.SLIDES, Family.WORKBOOK}:
            assert faults_in(once) == []
        return once

    return scrub_and_check


@pytest.fixture
def refusal(tmp_path):
    """The message with which a file is refused, having checked that nothing was left behind."""

    def refuse(source, kind=DocumentError):
        folder = tmp_path / "refused"
        folder.mkdir(exist_ok=True)
        with pytest.raises(kind) as raised:
            scrub(source, folder / "copy", identify(source))
        assert list(folder.iterdir()) == []
        return str(raised.value)

    return refuse
