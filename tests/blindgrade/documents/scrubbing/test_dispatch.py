import codecs
import random
import zipfile

import pytest

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.formats import Family, identify
from blindgrade.documents.scrubbing import scrub
from tests import marked_files, marked_packages
from tests.marked_files import MARKER, everything_in
from tests.real_data import DATA

KINDS = ["docx", "pptx", "xlsx", "pdf", "png", "jpg", "zip", "odt", "rtf"]


def build(kind, folder, marker=MARKER):
    builder = (vars(marked_files) | vars(marked_packages))[f"marked_{kind}"]
    return builder(folder / f"work.{kind}", text="The work", marker=marker)


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_work_by_two_authors_gives_the_same_bytes(tmp_path, scrubbed, kind):
    first = build(kind, tmp_path)
    assert MARKER.encode() in everything_in(first.read_bytes())
    copy = scrubbed(first).read_bytes()
    assert scrubbed(build(kind, tmp_path, "Somebody Else")).read_bytes() == copy


@pytest.mark.parametrize("kind", KINDS)
def test_random_damage_gives_a_copy_or_a_refusal_and_nothing_else(tmp_path, kind):
    source, target, chance = build(kind, tmp_path), tmp_path / "copy", random.Random(7)
    whole, format = source.read_bytes(), identify(source)
    for _ in range(25):
        damaged = bytearray(whole)
        for _ in range(4):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        source.write_bytes(damaged)
        target.unlink(missing_ok=True)
        try:
            identify(source)
            scrub(source, target, format)
        except DocumentError:
            assert not target.exists()
        else:
            assert identify(target) == format


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (b"a,b\r\n", b"a,b\r\n"),
        (codecs.BOM_UTF8 + b"a,b\n", b"a,b\n"),
        ("é,b".encode("utf-8-sig"), "é,b".encode("utf-8-sig")),
        ("é,b".encode("cp1252"), "é,b".encode("cp1252")),
    ],
)
def test_text_is_copied_and_loses_only_a_mark_that_does_nothing(tmp_path, scrubbed, original, copy):
    (tmp_path / "table.csv").write_bytes(original)
    assert scrubbed(tmp_path / "table.csv").read_bytes() == copy


def test_a_type_with_no_scrubber_is_refused(tmp_path, refusal):
    (tmp_path / "plan.dwg").write_bytes(b"AC1032\0\0")
    message = refusal(tmp_path / "plan.dwg", NoScrubber)
    assert message == "Metadata cannot be removed from .dwg files."


@pytest.mark.real_data
def test_real_files_scrub_to_valid_files_that_name_nobody(scrubbed):
    paths = [path for path in (DATA / "office-files").iterdir() if "pass" not in path.name]
    paths = [path for path in paths if identify(path).family is not Family.LEGACY_OFFICE]
    assert len(paths) == 61
    for path in paths:
        everything = everything_in(scrubbed(path).read_bytes())
        for name in (b"Allison, Timothy", b"tallison", b"workdayinternal", b"axelr", b"PyPDF2"):
            assert name not in everything, path.name


@pytest.mark.real_data
def test_embedded_objects_and_recordings_stay(scrubbed):
    for name, part in [
        ("poi_WordWithAttachments.docx", "word/embeddings/oleObject1.bin"),
        ("poi_EmbeddedAudio.pptx", "ppt/media/media1.mp3"),
        ("poi_mv-calculator-final-2-20-2013.xlsm", "xl/vbaProject.bin"),
    ]:
        with zipfile.ZipFile(scrubbed(DATA / "office-files" / name)) as archive:
            assert part in archive.namelist()
