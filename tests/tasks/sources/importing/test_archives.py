import stat
import struct
import tracemalloc
import unicodedata
import zipfile
import zlib

import pytest

from blindgrade.errors import Refusal
from tasks import storage
from tasks.models import ReferenceFile
from tasks.sources.importing import import_tasks

pytestmark = pytest.mark.django_db

TABLE = "task_id,prompt,reference_files\na,Go.,in/{}\n"
SET = {"t.csv": TABLE.format("f.txt"), "in/f.txt": "facts"}


@pytest.fixture
def upload(tmp_path):
    def write(members, compression=zipfile.ZIP_STORED, edit=lambda content: content):
        path = tmp_path / "tmpx81.upload"
        with zipfile.ZipFile(path, "w", compression) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        path.write_bytes(edit(path.read_bytes()))
        return path

    return write


def reference_in(path):
    import_tasks(path=path, set_name="Pilot")
    file = ReferenceFile.objects.get()
    return file.name, storage.read(file.blob)


def refusal_of(path):
    with pytest.raises(Refusal) as refusal:
        import_tasks(path=path, set_name="Pilot")
    assert "tmpx81" not in str(refusal.value)
    return str(refusal.value)


def test_a_zip_from_macos_imports(upload):
    members = {
        "My set/t.csv": TABLE.format("Café.txt"),
        unicodedata.normalize("NFD", "My set/in/Café.txt"): "facts",
        "__MACOSX/My set/._t.csv": "task_id,prompt\nb,No.",
    }
    assert reference_in(upload(members)) == ("Café.txt", b"facts")


@pytest.mark.parametrize(
    ("checked", "name"), [(b"a/inputs/__.txt", "報告.txt"), (b"renamed", "__.txt")]
)
def test_a_unicode_name_beside_a_plain_one_counts_unless_it_is_stale(upload, checked, name):
    member = zipfile.ZipInfo("a/inputs/__.txt")
    field = struct.pack("<BI", 1, zlib.crc32(checked)) + "a/inputs/報告.txt".encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert reference_in(upload({"a/prompt.txt": "Go.", member: "facts"})) == (name, b"facts")


def test_a_zip_with_backslashes_imports(upload):
    members = {"set\\in\\": "", "set\\data\\t.csv": SET["t.csv"], "set\\in\\f.txt": "facts"}
    assert reference_in(upload(members)) == ("f.txt", b"facts")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Café.txt", "utf-8"), ("Søren.txt", "cp850"), ("Отчёт.txt", "cp866"), ("表示.txt", "cp932")],
)
def test_names_in_an_undeclared_encoding_are_matched(upload, name, encoding):
    raw = name.encode(encoding)
    blank = "#" * len(raw)
    members = {f"{blank}/t.csv": TABLE.format(name), f"{blank}/in/{blank}": "facts"}
    path = upload(members, edit=lambda content: content.replace(blank.encode(), raw))
    assert reference_in(path) == (name, b"facts")


@pytest.mark.parametrize("name", ["../x", "in/../../x", "..\\x", "/x", "C:\\x"])
def test_a_member_that_leads_outside_is_refused(upload, name):
    assert "leads outside the zip" in refusal_of(upload(SET | {name: ""}))


def test_an_encrypted_member_is_refused(upload):
    def set_encrypted_flag(content):
        flags = content.rindex(b"PK\x01\x02") + 8
        return content[:flags] + b"\x01" + content[flags + 1 :]

    assert "“in/f.txt” is encrypted" in refusal_of(upload(SET, edit=set_encrypted_flag))


def test_absurd_expansion_is_refused(upload):
    def declare_2_gb(content):
        size = content.rindex(b"PK\x01\x02") + 24
        return content[:size] + (2**31).to_bytes(4, "little") + content[size + 4 :]

    assert "would expand to 2,048 MB" in refusal_of(upload(SET, edit=declare_2_gb))


def test_a_damaged_zip_is_refused(upload):
    assert "cut short" in refusal_of(upload(SET, edit=lambda content: content[:-30]))
    flipped = upload(SET, edit=lambda content: content.replace(b"facts", b"fakes"))
    assert refusal_of(flipped) == (
        "t.csv, row 2, reference_files: “in/f.txt” is damaged. Zip the folder again."
    )


def test_a_link_in_a_zip_is_not_taken_for_the_file(upload):
    link = zipfile.ZipInfo("in/f.txt")
    link.external_attr = stat.S_IFLNK << 16
    assert "is only a link" in refusal_of(upload({"t.csv": SET["t.csv"], link: "../blobs/1"}))


def test_an_upload_of_another_kind_says_what_is_wrong(upload):
    assert "office document" in refusal_of(upload({"[Content_Types].xml": ""}))
    assert "unusual compression" in refusal_of(upload(SET, zipfile.ZIP_BZIP2))
    assert "No table was found" in refusal_of(upload({}))
    assert "neither a zip nor a table" in refusal_of(upload({}, edit=lambda _: b"%PDF-1.7"))


def test_a_member_is_never_held_whole(upload):
    path = upload(SET | {"in/f.txt": bytes(40 * 1024**2)}, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    try:
        import_tasks(path=path, set_name="Pilot")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert ReferenceFile.objects.get().blob.size == 40 * 1024**2
    assert peak < 20 * 1024**2
