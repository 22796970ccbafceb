"""Files with `text` as their work, and `marker` planted wherever metadata can hide.

A scrubbed copy must hold the text and not the marker: look with `everything_in`.
"""

import contextlib
import io
import re
import zipfile
import zlib

import docx
import openpyxl
import pikepdf
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as SheetImage
from openpyxl.packaging.custom import StringProperty
from PIL import ExifTags, Image, ImageDraw, PngImagePlugin
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches
from reportlab.pdfgen.canvas import Canvas

MARKER = "Quillfeather"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OFFICE_TYPE = "application/vnd.openxmlformats-officedocument"


def everything_in(data: bytes) -> bytes:
    """All of a file's bytes, recursively decompressed. UTF-16 text is in it as plain ASCII too."""
    found = [data, data.replace(b"\0", b"")]
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            found += [everything_in(archive.read(entry)) for entry in archive.infolist()]
    elif data.startswith(b"%PDF-"):
        found += _everything_in_pdf(data)
    elif data.startswith(b"\x89PNG"):
        for chunk in re.finditer(rb"(?:zTXt|iCCP|iTXt)[^\0]*\0[\0\1]+(?=x)", data):
            with contextlib.suppress(zlib.error):
                found.append(everything_in(zlib.decompressobj().decompress(data[chunk.end() :])))
    return b"\n".join(found)


def _everything_in_pdf(data):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        for item in [pdf.trailer, *pdf.objects]:
            if isinstance(item, pikepdf.Stream):
                with contextlib.suppress(pikepdf.PdfError):
                    yield everything_in(item.read_bytes())
                item = item.stream_dict
            if isinstance(item, pikepdf.Object):
                written = item.unparse(resolved=True)
                yield written
                for digits in re.findall(rb"<((?:[0-9a-f]{2})+)>", written):
                    yield bytes.fromhex(digits.decode()).replace(b"\0", b"")


class OfficeZip:
    """Edits the parts of an Office file in place: `with OfficeZip(path) as package: ...`."""

    def __init__(self, path):
        self.path = path
        with zipfile.ZipFile(path) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self.comment = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with zipfile.ZipFile(self.path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.comment = self.comment
            for name, data in self.parts.items():
                archive.writestr(name, data)

    def text(self, name):
        return self.parts[name].decode()

    def replace(self, name, old, new):
        assert old in self.text(name), f"{old} is not in {name}"
        self.parts[name] = self.text(name).replace(old, new, 1).encode()

    def relate(self, source, kind, target, *, external=False):
        """Add a relationship from the part `source` ("" for the package), and return its id."""
        folder, _, file = source.rpartition("/")
        name = f"{folder}/_rels/{file}.rels".lstrip("/")
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        self.parts.setdefault(name, f'<Relationships xmlns="{namespace}"></Relationships>'.encode())
        new_id = f"rId{100 + self.text(name).count('<Relationship ')}"
        kind = kind if "://" in kind else f"{RELATIONSHIPS}/{kind}"
        mode = ' TargetMode="External"' if external else ""
        entry = f'<Relationship Id="{new_id}" Type="{kind}" Target="{target}"{mode}/>'
        self.replace(name, "</Relationships>", f"{entry}</Relationships>")
        return new_id

    def add(self, name, data, *, source, kind, content_type="application/xml"):
        self.parts[name] = data.encode() if isinstance(data, str) else data
        if f'"/{name}"' not in self.text("[Content_Types].xml"):
            entry = f'<Override PartName="/{name}" ContentType="{content_type}"/>'
            self.replace("[Content_Types].xml", "</Types>", f"{entry}</Types>")
        return self.relate(source, kind, f"/{name}")


def marked_png(path, *, text, marker):
    info = PngImagePlugin.PngInfo()
    info.add_text("Software", marker)
    info.add_text("Comment", marker, zip=True)
    info.add_itxt("XML:com.adobe.xmp", xmp(marker).decode())
    info.add(b"caBX", marker.encode())
    _picture(text).save(path, "PNG", pnginfo=info, exif=exif(marker))
    return path


def marked_jpg(path, *, text, marker):
    _picture(text).save(path, "JPEG", exif=exif(marker), comment=marker, xmp=xmp(marker))
    return path


def marked_docx(path, *, text, marker):
    document = docx.Document()
    _mark_properties(document.core_properties, marker)
    paragraph = document.add_paragraph(text)
    paragraph._p.set(qn("w:rsidR"), "00C0FFEE")
    document.add_comment(paragraph.runs, text="Check this.", author=marker, initials=marker)
    change = parse_xml(
        f'<w:ins {nsdecls("w")} w:id="90" w:author="{marker} too" w:date="2024-05-06T07:08:09Z">'
        "<w:r><w:t>An inserted line.</w:t></w:r></w:ins>"
    )
    document.add_paragraph()._p.append(change)
    shape = document.add_picture(_png_file(marker))._inline
    shape.docPr.set("descr", f"C:\\Users\\{marker}\\chart.png")
    shape.graphic.graphicData.pic.nvPicPr.cNvPr.set("name", f"{marker}.png")
    for field in ("AUTHOR", "FILENAME \\p"):
        document.sections[0].footer.paragraphs[0]._p.append(
            parse_xml(
                f'<w:fldSimple {nsdecls("w")} w:instr="{field}">'
                f"<w:r><w:t>{marker}</w:t></w:r></w:fldSimple>"
            )
        )
    document.save(path)
    with OfficeZip(path) as package:
        _mark_package(package, "word/document.xml", marker)
        settings = "word/settings.xml"
        link = package.relate(settings, "attachedTemplate", f"file:///{marker}.dotx", external=True)
        template = f'<w:attachedTemplate xmlns:r="{RELATIONSHIPS}" r:id="{link}"/>'
        package.replace(settings, "<w:defaultTabStop", f"{template}<w:defaultTabStop")
    return path


def marked_pptx(path, *, text, marker):
    deck = pptx.Presentation()
    _mark_properties(deck.core_properties, marker)
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = text
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    picture = slide.shapes.add_picture(_png_file(marker), Inches(1), Inches(2))
    picture.name = marker
    picture._element.nvPicPr.cNvPr.set("descr", f"/home/{marker}/chart.png")
    figures = CategoryChartData()
    figures.categories = ["North", "South"]
    figures.add_series("Sales", [3, 4])
    place = Inches(5), Inches(3), Inches(4), Inches(3)
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *place, figures).chart
    workbook = marked_xlsx(io.BytesIO(), text="Sales", marker=marker)
    chart.part.chart_workbook.update_from_xlsx_blob(workbook.getvalue())
    deck.save(path)
    namespace = 'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"'
    with OfficeZip(path) as package:
        _mark_package(package, "ppt/presentation.xml", marker)
        package.add(
            "ppt/commentAuthors.xml",
            f'<p:cmAuthorLst {namespace}><p:cmAuthor id="1" name="{marker}" initials="{marker}" '
            'lastIdx="1" clrIdx="0"/></p:cmAuthorLst>',
            source="ppt/presentation.xml",
            kind="commentAuthors",
            content_type=f"{OFFICE_TYPE}.presentationml.commentAuthors+xml",
        )
        package.add(
            "ppt/comments/comment1.xml",
            f'<p:cmLst {namespace}><p:cm authorId="1" dt="2024-05-06T07:08:09" idx="1">'
            '<p:pos x="10" y="10"/><p:text>Check this.</p:text></p:cm></p:cmLst>',
            source="ppt/slides/slide1.xml",
            kind="comments",
            content_type=f"{OFFICE_TYPE}.presentationml.comments+xml",
        )
        package.add(
            "ppt/changesInfos/changesInfo1.xml",
            f'<chgInfo><chgData name="{marker}"/></chgInfo>',
            source="ppt/presentation.xml",
            kind="http://schemas.microsoft.com/office/2016/11/relationships/changesInfo",
        )
    return path


def marked_xlsx(path, *, text, marker):
    workbook = openpyxl.Workbook()
    workbook.properties.creator = workbook.properties.lastModifiedBy = marker
    workbook.custom_doc_props.append(StringProperty(name="Client", value=marker))
    sheet = workbook.active
    sheet["A1"] = text
    sheet.append([2, 3, "=A2+B2"])
    sheet["A1"].comment = Comment(f"{marker}:\nCheck this.", marker)
    sheet.add_image(SheetImage(_png_file(marker)), "E2")
    workbook.save(path)
    with OfficeZip(path) as package:
        _mark_package(package, "xl/workbook.xml", marker)
        package.replace(
            "xl/workbook.xml",
            "<bookViews>",
            '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility'
            '/2006" xmlns:x15="http://schemas.microsoft.com/office/spreadsheetml/2010/11/main">'
            f'<mc:Choice Requires="x15"><x15ac:absPath url="C:\\Users\\{marker}\\" xmlns:x15ac='
            '"http://schemas.microsoft.com/office/spreadsheetml/2010/11/ac"/></mc:Choice>'
            "</mc:AlternateContent><bookViews>",
        )
        version = f'<fileVersion appName="{marker}"/>'
        package.replace("xl/workbook.xml", "<workbookPr", f"{version}<workbookPr")
    return path


def marked_pdf(path, *, text, marker):
    drawn = io.BytesIO()
    canvas = Canvas(drawn)
    for set_property in (canvas.setAuthor, canvas.setTitle, canvas.setCreator):
        set_property(marker)
    canvas.drawString(72, 720, text)
    canvas.addLiteral(f"% {marker}")
    canvas.save()
    with pikepdf.open(drawn) as pdf:
        page = pdf.pages[0]
        photo = pdf.make_stream(
            marked_jpg(io.BytesIO(), text="", marker=marker).getvalue(),
            Subtype=pikepdf.Name.Image,
            Filter=pikepdf.Name.DCTDecode,
            ColorSpace=pikepdf.Name.DeviceRGB,
            BitsPerComponent=8,
            Width=240,
            Height=120,
        )
        page.add_resource(photo, pikepdf.Name.XObject, pikepdf.Name.Photo)
        page.contents_add(b"q 240 0 0 120 72 560 cm /Photo Do Q")
        for holder in (pdf.Root, page.obj, photo):
            holder.Metadata = pdf.make_stream(xmp(marker), Type=pikepdf.Name.Metadata)
            holder.PieceInfo = pikepdf.Dictionary(Editor=pikepdf.Dictionary(Private=marker))
        note = pikepdf.Dictionary(
            Subtype=pikepdf.Name.Text, Rect=[20, 20, 40, 40], Contents="Check this.", T=marker
        )
        page.obj.Annots = [pdf.make_indirect(note)]
        pdf.attachments[f"{marker}.png"] = _png_file(marker).getvalue()
        pdf.trailer.ID = [marker, marker]
        pdf.save(path, fix_metadata_version=False)
    return path


def exif(marker, *, orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Artist] = tags[ExifTags.Base.Software] = marker
    tags[ExifTags.Base.Orientation] = orientation
    return tags


def xmp(marker):
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{marker}"/>'.encode()


def _picture(text):
    picture = Image.new("RGB", (240, 120), "lightsteelblue")
    ImageDraw.Draw(picture).text((12, 50), text, fill="black")
    return picture


def _png_file(marker):
    return io.BytesIO(marked_png(io.BytesIO(), text="A chart", marker=marker).getvalue())


def _mark_properties(properties, marker):
    properties.author = properties.last_modified_by = properties.title = marker


def _mark_package(package, main, marker):
    package.comment = marker.encode()
    package.parts[f"{marker}.xml"] = b"<stray/>"
    package.parts[main] += f"<!-- {marker} -->".encode()
    package.replace("docProps/app.xml", "<Application>", f"<Application>{marker} ")
    package.add("customXml/item9.xml", f"<owner>{marker}</owner>", source=main, kind="customXml")
    package.add(
        "docMetadata/LabelInfo.xml",
        f'<labelList><label siteId="{marker}"/></labelList>',
        source="",
        kind="http://schemas.microsoft.com/office/2020/02/relationships/classificationlabels",
    )
