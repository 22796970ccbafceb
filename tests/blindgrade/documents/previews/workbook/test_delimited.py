import pytest

from blindgrade.documents.previews.workbook import preview_table
from tests.workbooks import sheet_of


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (b'id,note\r\n007,"a,\nb"\r\n', {"A1": "id", "B1": "note", "A2": "007", "B2": "a,\nb"}),
        ("é;b\n1,5;=2+2".encode("cp1252"), {"A1": "é", "B1": "b", "A2": "1,5", "B2": "=2+2"}),
        ("a\tb\n\n\tc".encode("utf-16"), {"A1": "a", "B1": "b", "B3": "c"}),
        (b"sep=;\r\na,b;c", {"A1": "a,b", "B1": "c"}),
        (b"\n", {}),
    ],
)
def test_fields_are_shown_as_written(tmp_path, data, texts):
    (tmp_path / "table.csv").write_bytes(data)
    cells = sheet_of(preview_table(tmp_path / "table.csv", tmp_path / "preview"))["cells"]
    assert {name: cell["text"] for name, cell in cells.items()} == texts
