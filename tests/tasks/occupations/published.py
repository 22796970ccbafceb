"""A few made-up rows in the layouts that O*NET and BLS publish."""

import io

import openpyxl

from tasks.occupations.importing import import_occupations
from tests.gdpval_layout import write_files


def text(*rows):
    return "".join(f"{row}\r\n".replace("|", "\t") for row in rows)


def statements(*rows):
    return text("O*NET-SOC Code|Task ID|Task|Task Type|Date", *(f"{row}|08/2023" for row in rows))


def wages(*rows, area="U.S."):
    book, content = openpyxl.Workbook(), io.BytesIO()
    names = ["AREA_TITLE", "OCC_CODE", "OCC_TITLE", "O_GROUP"]
    book.active.append([*names, "TOT_EMP", "A_MEAN", "H_MEDIAN", "A_MEDIAN"])
    for row in rows:
        book.active.append([area, *row])
    book.save(content)
    return content.getvalue()


TASKS = (
    "29-1141.00|1|Record patients' medications and vital signs.|Core",
    '29-1141.00|2|Teach families the "five rights" of care.|Supplemental',
    "23-1011.00|3|Draft contracts and record deeds.|Core",
    "13-1021.00|4|Negotiate contracts with farmers.|Core",
    "13-1023.00|5|Evaluate suppliers.|n/a",
    "29-1212.00|6|Interpret electrocardiograms.|Core",
)
WAGES = (
    ("29-0000", "Healthcare Practitioners", "major", 9000, 100_000, 40),
    ("13-1020", "Buyers and Purchasing Agents", "detailed", 500, 80_000, 36),
    ("13-1020", "Buyers and Purchasing Agents", "broad", 500, 80_000, 36),
    ("29-1141", "Registered Nurses", "detailed", 3000, 100_000, 50, 104_000),
    ("23-1011", "Lawyers", "detailed", 500, 200_000, 100),
    ("29-1212", "Cardiologists", "detailed", 20, 400_000, "#"),
    ("27-2011", "Actors", "detailed", "**", "*", 23.33),
)
WORKBOOK = "national_M2031_dl.xlsx"
FILES = {
    "Read Me.txt": "O*NET 40.2 Database\r\nA release\r\n",
    "Occupation Data.txt": text(
        "O*NET-SOC Code|Title|Description",
        "13-1021.00|Buyers and Purchasing Agents, Farm Products|Buy crops.",
        "13-1023.00|Purchasing Agents|Buy the rest.",
        "23-1011.00|Lawyers|Advise.",
        "29-1141.00|Registered Nurses|Care.",
        "29-1141.03|Critical Care Nurses|Care more.",
        "29-1212.00|Cardiologists|Treat hearts.",
    ),
    "Task Statements.txt": statements(*TASKS),
    "Tasks to DWAs.txt": text(
        "O*NET-SOC Code|Task ID|DWA ID",
        "29-1141.00|1|4.A.3.b.6.I01.D01",
        "29-1141.00|2|4.A.4.b.3.I01.D01",
        "23-1011.00|3|4.A.3.b.6.I01.D02",
        "29-1212.00|6|4.A.2.a.4.I01.D01",
    ),
    "DWA Reference.txt": text(
        "Element ID|IWA ID|DWA ID|DWA Title",
        "4.A.2.a.4|4.A.2.a.4.I01|4.A.2.a.4.I01.D01|Read traces.",
        "4.A.3.b.6|4.A.3.b.6.I01|4.A.3.b.6.I01.D01|Keep charts.",
        "4.A.3.b.6|4.A.3.b.6.I01|4.A.3.b.6.I01.D02|Keep deeds.",
        "4.A.4.b.3|4.A.4.b.3.I01|4.A.4.b.3.I01.D01|Teach care.",
    ),
    "IWA Reference.txt": text(
        "Element ID|IWA ID|IWA Title",
        "4.A.2.a.4|4.A.2.a.4.I01|Read tests.",
        "4.A.3.b.6|4.A.3.b.6.I01|Keep records.",
        "4.A.4.b.3|4.A.4.b.3.I01|Teach people.",
    ),
    "Content Model Reference.txt": text(
        "Element ID|Element Name|Description",
        "1.A.1.a.1|Hearing|An ability",
        "4.A.2|Mental Processes|A group",
        "4.A.2.a.4|Analyzing|An activity",
        "4.A.3.b.6|Documenting|An activity",
        "4.A.4.b.3|Teaching|An activity",
    ),
    WORKBOOK: wages(*WAGES),
}


def bring(folder, files=FILES, **options):
    folder = folder / f"release-{len(list(folder.iterdir()))}"
    return import_occupations(paths=[write_files(folder, files)], actor=None, **options)
