import csv
from dataclasses import replace

import openpyxl
import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from tasks.occupations import gdpval, models
from tasks.occupations.codes import onet_codes_of
from tasks.occupations.facts import Directory, facts_for
from tasks.occupations.finding import search, suggest
from tasks.occupations.importing import import_occupations
from tasks.occupations.sources import lacking, releases
from tasks.occupations.tying import set_ties, tied_to
from tests import cast
from tests.gdpval_layout import write_files, zipped
from tests.real_data import DATA
from tests.tasks.occupations.published import (
    FILES,
    TASKS,
    WAGES,
    WORKBOOK,
    bring,
    statements,
    text,
    wages,
)

pytestmark = pytest.mark.django_db
STATEMENTS = "Task Statements.txt"


def stored():
    columns = {
        models.OnetOccupation: ("code", "title", "description", "is_current"),
        models.OnetTask: ("number", "occupation__code", "statement", "is_core", "is_current"),
        models.Activity: ("level", "code", "title", "parent_code"),
        models.TaskActivity: ("task_number", "activity_code"),
        models.Wage: ("soc_code", "level", "employment", "mean_annual", "median_hourly"),
        models.ImportedFile: ("kind", "release", "sha256", "rows"),
    }
    return {model: set(model.objects.values_list(*names)) for model, names in columns.items()}


def forget():
    for model in reversed(stored()):
        model.objects.all().delete()


def test_one_at_a_time_in_any_order_or_zipped_the_files_give_the_same(tmp_path):
    bring(tmp_path)
    at_once = stored()
    assert (2, "29-1141.00", 'Teach families the "five rights" of care.', False, True) in at_once[
        models.OnetTask
    ]
    assert (releases().onet, releases().wages, lacking()) == ("O*NET 40.2 Database", "May 2031", [])

    forget()
    reports = [bring(tmp_path, {name: FILES[name]}) for name in reversed(FILES)]
    assert stored() == at_once
    assert reports[-2].lines == ["Occupation Data.txt: 6 occupations (6 new)."]
    assert reports[-3].lines[-1] == "Not imported yet: Occupation Data.txt."

    forget()
    other = {"Skills.txt": text("O*NET-SOC Code|Element ID|Element Name|Scale ID"), ".DS_Store": ""}
    path = zipped(write_files(tmp_path / "db_40_2_text", FILES | other))
    assert import_occupations(paths=[path], actor=None).lines[-1] == (
        "Skipped, as not needed: Skills.txt."
    )
    assert stored() == at_once


def test_a_repeat_and_a_dry_run_change_nothing(tmp_path):
    assert bring(tmp_path, dry_run=True).lines[1] == "Task Statements.txt: 6 tasks (6 new)."
    assert not any(stored().values())
    bring(tmp_path)
    before = stored()
    assert all(line.endswith("(no change).") for line in bring(tmp_path).lines)
    assert (stored(), AuditEvent.objects.count()) == (before, 1)


def test_what_bls_withholds_is_unknown_and_its_codes_reach_onets(tmp_path):
    bring(tmp_path)
    actors, hearts = facts_for("Actors"), facts_for(" CARDIOLOGISTS")
    assert (actors.employment, actors.total_wages, actors.median_hourly) == (None, None, 23.33)
    assert (hearts.median_hourly, hearts.median_is_top_coded) == (None, True)
    assert hearts.total_wages == 8_000_000
    buyers, some = facts_for("Buyers and Purchasing Agents"), facts_for("Purchasing Agents")
    assert (buyers.onet_codes, buyers.employment) == (
        ("13-1021.00", "13-1022.00", "13-1023.00"),
        500,
    )
    assert (some.code, some.soc_code, some.median_hourly) == ("13-1023.00", "13-1020", 36)
    nurses, critical = facts_for("Registered Nurses"), facts_for("Critical Care Nurses")
    assert (nurses.onet_codes, nurses.median_annual) == (("29-1141.00", "29-1141.03"), 104_000)
    assert (critical.soc_code, critical.part_of) == ("29-1141", "Registered Nurses")
    assert facts_for("29-1141.00") == facts_for("Registered Nurses")
    assert facts_for("Healthcare Practitioners") is None
    assert [facts_for(one).wage_source for one in ("Lawyers", "Editors")] == [
        "BLS, May 2031",
        "BLS, May 2024",
    ]


def test_a_later_release_updates_and_keeps_the_ties(tmp_path):
    listed = FILES["Occupation Data.txt"]
    bring(tmp_path, FILES | {"Occupation Data.txt": listed.replace("Cardiologists", "Hearts")})
    task = cast.import_set(tmp_path, [cast.task("a")], {}).tasks.get()
    set_ties(task=task, numbers=[1, 2], actor=None)
    assert [one.number for one in search("teach")] == [2]

    later = {
        STATEMENTS: statements("29-1141.03|1|Chart doses.|Core", "23-1011.00|7.0|Teach law.|Core"),
        "tasks_to_dwas.csv": "Task ID,Task,DWA Element ID\n1,Chart doses.,4.A.3.b.6.a.1\n",
        "gwas_to_iwas_to_dwas.csv": "GWA Element ID,IWA Element ID,DWA Element ID,"
        "DWA Element Name\n4.A.3.b.6,4.A.3.b.6.a,4.A.3.b.6.a.1,Keep charts.\n",
        WORKBOOK: wages(WAGES[3]),
    }
    later["Occupation Data.txt"] = listed.replace("1212.00", "1299.01").replace(
        "Critical", "E\u0301"
    )
    report = bring(tmp_path, later)
    assert report.warnings[0].startswith("Task Statements.txt lacks 5 rows of the file that it")
    assert report.lines == [
        "Occupation Data.txt: 6 occupations (1 new, 1 changed, 1 no longer listed).",
        "Task Statements.txt: 2 tasks (1 new, 1 changed, 5 no longer listed).",
        "tasks_to_dwas.csv: 1 link (1 new, 4 no longer listed).",
        "gwas_to_iwas_to_dwas.csv: 1 detailed activity (1 new, 4 no longer listed).",
        f"{WORKBOOK}: 1 wage estimate (5 no longer listed).",
    ]
    assert [(one.number, one.occupation.code, one.is_current) for one in tied_to(task)] == [
        (1, "29-1141.03", True),
        (2, "29-1141.00", False),
    ]
    assert [one.number for one in search("teach")] == [7]
    assert facts_for("Actors") is None
    assert facts_for("29-1141.03").title == "É Care Nurses"
    assert facts_for("29-1212.00").title == "Hearts"
    assert "Hearts" not in [one.title for one in Directory().all]


BAD = {
    "row 3, column Task ID: “two” is not a code like 8823": {
        STATEMENTS: statements(TASKS[0], "29-1141.00|two|Teach.|Core")
    },
    "row 3, column Task ID: “1” is on an earlier row too": {
        STATEMENTS: statements(TASKS[0], "29-1141.00|1|Teach.|Core")
    },
    "row 3, column Task: It is empty. Was the file cut short?": {
        STATEMENTS: statements(TASKS[0]) + "29-1141.00\t2"
    },
    "“Cor” is none of Core": {STATEMENTS: statements("29-1141.00|2|Teach.|Cor")},
    "Task Statements.txt lists no task": {STATEMENTS: statements()},
    "It has no column “Task Type”": {STATEMENTS: text("O*NET-SOC Code|Task ID|Task", "a|b|c")},
    "Import one release at a time": {"old/tasks.txt": statements(TASKS[0])},
    "These wages are for “Ohio”": {WORKBOOK: wages(*WAGES, area="Ohio")},
    "row 2, column A_MEAN: “0” cannot be right": {WORKBOOK: wages((*WAGES[3][:4], 0, 50))},
    "db.zip is damaged": {"db.zip": b"PK\x03\x04 and no more"},
}


@pytest.mark.parametrize("cause", BAD)
def test_one_bad_file_stops_them_all_and_says_why(tmp_path, cause):
    with pytest.raises(Refusal) as refused:
        bring(tmp_path, FILES | BAD[cause])
    assert cause in str(refused.value)
    assert not any(stored().values())


def test_the_command_and_the_page_say_what_they_read_or_wanted(tmp_path, capsys):
    folder = write_files(tmp_path, FILES)
    call_command("import", "occupations", folder / WORKBOOK, folder / "Occupation Data.txt")
    assert "Occupation Data.txt: 6 occupations (6 new)." in capsys.readouterr().err
    with pytest.raises(Refusal, match="absent cannot be read: No such file"):
        call_command("import", "occupations", folder / "absent")

    def upload(name, content):
        files = {"files": ContentFile(content.encode(), name=name)}
        return cast.words(cast.administrator().post("/sets/occupations/", files, follow=True))

    assert "Task Statements.txt: 6 tasks (6 new)." in upload(STATEMENTS, FILES[STATEMENTS])
    assert "It has no column “H_MEDIAN”" in upload(
        "pay.csv", "OCC_CODE,OCC_TITLE,O_GROUP,TOT_EMP,A_MEAN"
    )
    assert "national wages. Skipped: notes.txt. The files that" in upload("notes.txt", "Hello")


def test_the_44_are_there_with_no_import():
    page = cast.words(cast.administrator().get("/sets/occupations/"))
    assert "Together they earn $2.99 trillion" in page
    assert "Registered Nurses 29-1141 3,282,010 $45.00 $98,430 $323.05 billion" in page
    assert "Employment and Training Administration (USDOL/ETA), used under CC BY 4.0" in page
    assert (len(gdpval.SECTORS), len(Directory().all)) == (9, 44)


@pytest.mark.real_data
def test_the_built_in_figures_are_those_of_bls_and_add_up_to_the_papers():
    book = openpyxl.load_workbook(DATA / "occupations/national_M2024_dl.xlsx", read_only=True)
    published = {(row[8], row[9], row[11], row[18], row[22]) for row in book.active.values}
    assert set(gdpval.OCCUPATIONS.values()) <= published

    with (DATA / "occupations/gdpval-occupations.csv").open() as file:
        paper = list(csv.DictReader(file))
    ours = {one.title: one for one in Directory().all}
    assert {
        (one.title, one.sector, ";".join(one.onet_codes), f"{one.total_wages / 1e9:.2f}")
        for one in ours.values()
    } == {
        (row["occupation"], row["sector"], row["onet_soc_codes"], row["paper_total_wages_busd"])
        for row in paper
    }
    assert round(sum(one.total_wages for one in ours.values()) / 1e12, 2) == 2.99


@pytest.mark.real_data
def test_the_published_files_import_unchanged():
    built_in = Directory().all
    assert import_occupations(paths=[DATA / "occupations"], actor=None).lines == [
        "Occupation Data.txt: 1,016 occupations (1,016 new).",
        "Task Statements.txt: 18,796 tasks (18,796 new).",
        "Tasks to DWAs.txt: 23,850 links (23,850 new).",
        "DWA Reference.txt: 2,087 detailed activities (2,087 new).",
        "IWA Reference.txt: 332 intermediate activities (332 new).",
        "Content Model Reference.txt: 41 generalized activities (41 new).",
        "national_M2024_dl.xlsx: 1,396 wage estimates (1,396 new).",
        "Skipped, as not needed: gdpval-occupations.csv.",
    ]
    lines = (DATA / "occupations" / STATEMENTS).read_text().splitlines()[1:]
    assert dict(models.OnetTask.objects.values_list("number", "statement")) == {
        int(cells[1]): " ".join(cells[2].split()) for cells in (one.split("\t") for one in lines)
    }
    directory = Directory()
    for one in built_in:  # which lack only the specialties and the annual median
        imported = directory.facts_for(one.title)
        assert replace(imported, onet_codes=one.onet_codes, median_annual=None) == one
    # BLS surveys neither the armed forces nor fishing and hunting.
    assert {one.code[:2] for one in directory.all if not one.wage_source} == {"45", "55"}
    codes = set(models.OnetOccupation.objects.values_list("code", flat=True))
    assert {code for one in directory.all for code in onet_codes_of(one.code)} == codes
    found = suggest("Prepare the annual budget.", occupation_title="Accountants and Auditors")
    assert found[0].occupation.code == "13-2011.00"
    assert "budget" in found[0].statement
