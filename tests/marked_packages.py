"""More files like those of `marked_files`: zip, OpenDocument and RTF."""

import io
import zipfile

from tests.marked_files import marked_docx, marked_png

_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_NAMESPACES = " ".join(
    [
        *(f'xmlns:{name}="{_ODF}:{name}:1.0"' for name in ("office", "text", "meta", "config")),
        f'xmlns:draw="{_ODF}:drawing:1.0" xmlns:svg="{_ODF}:svg-compatible:1.0"',
        f'xmlns:style="{_ODF}:style:1.0" xmlns:table="{_ODF}:table:1.0"',
        'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"',
        'xmlns:officeooo="http://openoffice.org/2009/office" office:version="1.2"',
    ]
)


def zipped(members, *, comment=b""):
    """The bytes of a zip. A key of `members` is a name or a ZipInfo."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def marked_zip(path, *, text, marker):
    notes = zipfile.ZipInfo("notes.txt", date_time=(2024, 5, len(marker), 7, 8, 10))
    notes.comment = marker.encode()
    notes.extra = b"\xca\xfe" + len(marker).to_bytes(2, "little") + marker.encode()
    members = {
        "work/report.docx": marked_docx(io.BytesIO(), text=text, marker=marker).getvalue(),
        notes: text,
        "work/.DS_Store": marker,
    }
    path.write_bytes(zipped(members, comment=marker.encode()))
    return path


def marked_odt(path, *, text, marker, body=""):
    def who(name):
        return f"<dc:creator>{name}</dc:creator><dc:date>2024-05-06T07:08:09</dc:date>"

    def part(kind, inner):
        return f"<office:document-{kind} {_NAMESPACES}>{inner}</office:document-{kind}>"

    picture = f"Pictures/{marker}.png"
    content = (
        '<office:automatic-styles><style:style style:name="P1" style:family="paragraph">'
        f'<style:text-properties officeooo:rsid="{len(marker):08}"/></style:style>'
        "</office:automatic-styles><office:body><office:text><text:tracked-changes>"
        f'<text:changed-region text:id="c1"><text:insertion><office:change-info>{who(marker)}'
        "</office:change-info></text:insertion></text:changed-region></text:tracked-changes>"
        f'<text:p text:style-name="P1">{text}<office:annotation>{who(f"{marker} too")}'
        "<text:p>Check this.</text:p></office:annotation></text:p>"
        '<text:p><text:change-start text:change-id="c1"/>An inserted line.'
        '<text:change-end text:change-id="c1"/></text:p>'
        f"<text:p>By <text:initial-creator>{marker}</text:initial-creator> in "
        f"<text:file-name>/home/{marker}/a.odt</text:file-name>: <text:title>Plan</text:title>"
        f'</text:p><text:p><draw:frame draw:name="{marker}.png" svg:width="4cm" svg:height="2cm">'
        f'<draw:image xlink:href="{picture}"/><svg:desc>/home/{marker}/a.png</svg:desc>'
        f"</draw:frame></text:p>{body}</office:text></office:body>"
    )
    members = {
        "content.xml": part("content", content),
        "meta.xml": part(
            "meta",
            f"<office:meta><meta:generator>{marker}</meta:generator>{who(marker)}</office:meta>",
        ),
        "settings.xml": part(
            "settings",
            '<office:settings><config:config-item-set config:name="ooo:configuration-settings">'
            f'<config:config-item config:name="PrinterName" config:type="string">{marker}'
            "</config:config-item></config:config-item-set></office:settings>",
        ),
        picture: _png(marker),
        "Thumbnails/thumbnail.png": _png(marker),
        "META-INF/documentsignatures.xml": f"<signature>{marker}</signature>",
        "Versions/Version1": marker,
    }
    listed = "".join(f'<m:file-entry m:full-path="{name}" m:media-type=""/>' for name in members)
    manifest = f'<m:manifest xmlns:m="{_ODF}:manifest:1.0" m:version="1.2">{listed}</m:manifest>'
    members |= {
        "META-INF/manifest.xml": manifest,
        "mimetype": "application/vnd.oasis.opendocument.text",
        f"{marker}.txt": "stray",
    }
    path.write_bytes(zipped(members))
    return path


def marked_rtf(path, *, text, marker, body=""):
    session = len(marker)
    path.write_text(
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}"
        rf"{{\*\revtbl {{Unknown;}}{{{marker};}}}}{{\*\rsidtbl \rsid{session}}}"
        rf"{{\*\generator {marker};}}{{\info{{\author {marker}}}{{\creatim\yr2024}}}}"
        rf"{{\*\userprops {{\propname Client}}\proptype30{{\staticval {marker}}}}}"
        rf"{{\*\template C:\\{marker}\\a.dot}}{{\*\datastore {marker.encode().hex()}}}"
        rf"\pard\f0\insrsid{session} {text}{{\*\atnid {marker}}}{{\*\atnauthor {marker} too}}"
        rf"\chatn{{\*\annotation{{\*\atndate {session}}}Check this.}}\par"
        rf"{{\revised\revauth1\revdttm{session} An inserted line.}}\par "
        rf"By {{\field{{\*\fldinst AUTHOR}}{{\fldrslt{{\b {marker}}}}}}}\par"
        rf"{{\pict{{\*\picprop{{\sp{{\sn wzName}}{{\sv {marker}.png}}}}}}\pngblip "
        rf"{_png(marker).hex()}}}{body}}}"
    )
    return path


def _png(marker):
    return marked_png(io.BytesIO(), text="A chart", marker=marker).getvalue()
