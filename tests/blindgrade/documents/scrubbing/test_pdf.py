import base64
import io
import zlib

import pikepdf
import pypdfium2
import pytest
from pikepdf import Dictionary, Name

from blindgrade.documents.errors import NoScrubber
from blindgrade.documents.scrubbing import nesting
from tests.marked_files import MARKER, marked_docx, marked_pdf


@pytest.fixture
def source(tmp_path):
    return marked_pdf(tmp_path / "work.pdf", text="The work, 50% done", marker=MARKER)


@pytest.fixture
def pdf(source):
    with pikepdf.open(io.BytesIO(source.read_bytes())) as opened:
        yield opened


@pytest.fixture
def saved(source, pdf):
    def save(**options):
        pdf.save(source, fix_metadata_version=False, **options)
        return source

    return save


def look_and_text(path):
    page = pypdfium2.PdfDocument(path.read_bytes())[0]
    return page.render().to_pil().tobytes(), page.get_textpage().get_text_bounded()


def test_the_page_looks_the_same_and_its_text_can_be_selected(source, scrubbed):
    assert look_and_text(scrubbed(source)) == (look_and_text(source)[0], "The work, 50% done")


def test_only_the_catalog_and_a_fresh_id_remain_under_a_fixed_header(source, scrubbed):
    copy = scrubbed(source)
    assert copy.read_bytes().startswith(b"%PDF-1.7\n")
    assert b"ReportLab" not in copy.read_bytes()
    with pikepdf.open(copy) as opened:
        assert set(opened.trailer.keys()) == {"/Root", "/Size", "/ID"}


def test_an_earlier_revision_and_comments_between_objects_go(source, scrubbed):
    whole = source.read_bytes()
    source.write_bytes(whole + f"% {MARKER}\n90 0 obj ({MARKER}) endobj\n".encode() + whole[-30:])
    assert look_and_text(scrubbed(source))[1] == "The work, 50% done"


def test_an_owners_password_does_not_stand_in_the_way(saved, scrubbed):
    copy = scrubbed(saved(encryption=pikepdf.Encryption(owner="secret", user="")))
    with pikepdf.open(copy) as opened:
        assert not opened.is_encrypted
    assert look_and_text(copy)[1] == "The work, 50% done"


def test_notes_and_form_values_stay_and_signatures_go(pdf, saved, scrubbed):
    widget = {"Subtype": Name.Widget, "Rect": [0, 0, 9, 9]}
    signature = Dictionary(ByteRange=[0, 1, 2, 3], Name=MARKER, Contents=MARKER)
    fields = [
        pdf.make_indirect(Dictionary(FT=Name.Tx, T="Dose", V="5 mg", **widget)),
        pdf.make_indirect(Dictionary(FT=Name.Sig, T="Signed", V=signature, **widget)),
    ]
    pdf.Root.AcroForm = Dictionary(Fields=fields, XFA=pdf.make_stream(MARKER.encode()))
    pdf.Root.Perms = Dictionary(DocMDP=signature)
    pdf.pages[0].Annots.extend(fields)
    with pikepdf.open(scrubbed(saved())) as copy:
        assert [(a.T, a.get("/Contents"), a.get("/V")) for a in copy.pages[0].Annots] == [
            ("Author 1", "Check this.", None),
            ("Dose", None, "5 mg"),
            ("Signed", None, None),
        ]


def test_attachments_are_scrubbed_and_renamed_and_credentials_go(pdf, saved, scrubbed):
    annex = marked_docx(io.BytesIO(), text="An annex", marker=MARKER).getvalue()
    pinned = pikepdf.AttachedFileSpec(pdf, annex, filename=f"{MARKER}.docx", description=MARKER)
    pdf.pages[0].Annots.append(
        Dictionary(Subtype=Name.FileAttachment, FS=pinned.obj, Contents=f"{MARKER}.docx")
    )
    manifest = pikepdf.AttachedFileSpec(pdf, MARKER.encode(), relationship=Name.C2PA_Manifest)
    pdf.attachments["manifest"] = manifest
    pdf.Root.AF = [manifest.obj]
    with pikepdf.open(scrubbed(saved())) as copy:
        assert list(copy.attachments) == ["attachment-001.png"]
        assert copy.pages[0].Annots[1].FS.F == "attachment-002.docx"


def test_a_photo_is_scrubbed_under_a_second_filter(pdf, source, saved, scrubbed):
    look, photo = look_and_text(source), pdf.pages[0].Resources.XObject.Photo
    wrapped = base64.a85encode(photo.read_raw_bytes()) + b"~>"
    photo.write(wrapped, filter=[Name.ASCII85Decode, Name.DCTDecode])
    copy = scrubbed(
        saved(compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
    )
    assert look_and_text(copy) == look
    with pikepdf.open(copy) as opened:
        assert opened.pages[0].Resources.XObject.Photo.Filter == Name.DCTDecode


def test_private_keys_and_paths_go_at_any_depth(pdf, saved, scrubbed):
    page = pdf.pages[0]
    figure = pdf.make_stream(f"% {MARKER}\nq Q".encode(), Subtype=Name.Form, BBox=[0, 0, 1, 1])
    figure["/PTEX.FileName"] = figure.Producer = MARKER
    page.Resources.XObject.Figure = figure
    pdf.Root["/Watermarker"] = MARKER
    pdf.Root.StructTreeRoot = Dictionary(K=Dictionary(Alt=f"C:\\{MARKER}\\a.png"))
    pdf.Root.Dests = Dictionary(Metadata=[page.obj, Name.Fit])
    pdf.Root.OpenAction = Dictionary(S=Name.GoToR, F=f"/Users/{MARKER}/Annex.pdf")
    with pikepdf.open(scrubbed(saved())) as copy:
        assert copy.Root.OpenAction.F == "Annex.pdf"
        assert list(copy.Root.Dests.keys()) == ["/Metadata"]
        assert copy.pages[0].Resources.XObject.Figure.read_bytes().strip() == b"q Q"


def test_a_dynamic_form_has_no_scrubber(pdf, saved, refusal):
    pdf.Root.NeedsRendering = True
    assert refusal(saved(), NoScrubber) == "Metadata cannot be removed from a dynamic XFA form."


def test_a_stream_that_inflates_too_far_is_refused(pdf, saved, refusal, monkeypatch):
    monkeypatch.setattr(nesting, "MAX_UNPACKED_BYTES", 1 << 20)
    pdf.pages[0].Contents = pdf.make_stream(
        zlib.compress(b" " * (2 << 20)), Filter=Name.FlateDecode
    )
    assert refusal(saved()) == "The file unpacks to more than 1 MB."
