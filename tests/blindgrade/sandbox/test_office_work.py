import io
import shutil

import pytest
from PIL import Image

from blindgrade.sandbox import Output, Sandbox, SandboxError, why_unavailable
from blindgrade.sandbox.pictures import LONGEST_SIDE, MOST_BYTES

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice")
RED = (255, 0, 0)
MAKE = """
import docx, openpyxl, pandas, pptx, pypdf, pypdfium2
from matplotlib import pyplot
from reportlab.pdfgen.canvas import Canvas

pandas.Series([1, 2]).plot.bar(color="red")
pyplot.savefig("chart.png")

book = openpyxl.Workbook()
book.active.append([20, 22, "=A1+B1"])
book.active.add_image(openpyxl.drawing.image.Image("chart.png"), "A3")
book.save("book.xlsx")

letter = docx.Document()
letter.add_paragraph("Dear reader")
letter.save("letter.docx")

deck = pptx.Presentation()
slides = [deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2)]
slides[1].shapes.add_picture("chart.png", 0, 0)
deck.save("-my deck.pptx")

report = Canvas("report.pdf")
report.drawImage("chart.png", 0, 0)
report.save()
"""


@pytest.fixture(scope="module")
def office():
    if reason := why_unavailable():
        pytest.skip(reason)
    with Sandbox() as box:
        assert box.run(f"python - <<'END'{MAKE}END").exit_code == 0
        yield box


def colours(picture):
    image = Image.open(io.BytesIO(picture.png))
    assert max(image.size) <= LONGEST_SIDE
    # Rounded, since LibreOffice stores pictures as JPEG.
    rounded = image.point(lambda level: 255 * (level > 127))
    return {colour for _, colour in rounded.getcolors()}


def test_a_chart_and_a_pdf_can_be_made_and_looked_at(office):
    for path in ("chart.png", "/workspace/report.pdf"):
        picture = office.picture(path)
        assert (picture.page, picture.pages) == (1, 1)
        assert RED in colours(picture)


@needs_libreoffice
def test_a_document_and_a_workbook_can_be_converted_at_once_and_looked_at(office):
    convert = "soffice --headless --convert-to pdf --outdir /tmp"
    assert office.run(f"{convert} letter.docx & {convert} book.xlsx & wait").exit_code == 0
    read = "import pypdf, sys; print(pypdf.PdfReader(sys.argv[1]).pages[0].extract_text())"
    output = office.run(f"for name in letter book; do python -c '{read}' /tmp/$name.pdf; done")
    assert output.text.split() == ["Dear", "reader", "20", "22", "42"]
    assert (0, 0, 0) in colours(office.picture("/tmp/letter.pdf"))
    assert RED in colours(office.picture("/tmp/book.pdf"))


@needs_libreoffice
def test_a_deck_can_be_looked_at_slide_by_slide(office):
    first, second = (office.picture("-my deck.pptx", page) for page in (1, 2))
    assert (second.page, second.pages) == (2, 2)
    assert RED in colours(second) - colours(first)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")
def test_ffmpeg_makes_a_video(box):
    make = "ffmpeg -v error -f lavfi -i testsrc=duration=1:size=64x64 a.mp4"
    measure = "ffprobe -v error -show_entries format=duration -of csv=p=0 a.mp4"
    assert box.run(f"{make} && {measure}") == Output("1.000000\n", 0)


def test_pip_lists_what_python_has_and_says_why_it_cannot_install(box):
    assert box.run("pip3 show Python-Docx").text.startswith("python-docx==")
    assert box.run("pip install anything").text.startswith("There is no network")


def test_python_can_work_in_parallel(box):
    code = "import multiprocessing as m; print(m.get_context('fork').Pool(2).map(abs, [-1, -2]))"
    assert box.run(f'python -c "{code}"').text == "[1, 2]\n"


def test_a_large_image_is_made_small_enough_to_send(box):
    noise = "Image.frombytes('RGB', (2000, 600), random.Random(0).randbytes(3_600_000))"
    box.run(f"python -c \"import random; from PIL import Image; {noise}.save('a.bmp')\"")
    box.run("echo 'raise SystemExit' >json.py")
    picture = box.picture("a.bmp")
    assert MOST_BYTES / 3 < len(picture.png) <= MOST_BYTES


@pytest.mark.parametrize(
    ("path", "page", "cause"),
    [
        ("report.pdf", 2, "it has 1 page, so there is no page 2"),
        ("note.txt", 1, "it is not an image, a PDF or an office document"),
        pytest.param("fake.docx", 1, "not really a .docx file", marks=needs_libreoffice),
        ("pipe.png", 1, "it is not a file"),
    ],
)
def test_what_cannot_be_shown_says_why(office, path, page, cause):
    office.run("echo words | tee note.txt fake.docx; mkfifo pipe.png")
    with pytest.raises(SandboxError, match=f"^{path} cannot be shown: .*{cause}"):
        office.picture(path, page)
