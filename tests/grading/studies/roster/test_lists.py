import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.models import Occupation
from blindgrade.errors import Refusal
from grading.studies.roster.lists import read_list
from tests.table_forms import FORMS, as_xlsx

SOCIAL = "Child, Family, and School Social Workers"
SALES = "Sales Representatives, Wholesale and Manufacturing"
TITLES = ["Lawyers", "Registered Nurses", SOCIAL, SALES, f"{SALES}, Technical Products"]
KNOWN = [Occupation(pk=pk, title=one, key=one.casefold()) for pk, one in enumerate(TITLES, 1)]
A, B = "a@example.org", "b@example.org"


def listed(text="", file=None):
    found = read_list(text=text, file=file, occupations=KNOWN)
    found.problems.refuse_if_any()
    return found


def people(text="", file=None):
    return [
        (one.email, "any" if one.any_occupation else list(map(str, one.occupations)), one.years)
        for one in listed(text, file).invitees
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\r\n\r\n {B} \r\n",
        f"{A}, {B},",
        f"{A};{B}",
        f"```\n{A}\n{B}\n```",
        f"```csv\nemail,name\n{A},One\n{B},Two\n```\n",
        f"{A} {B}",
        f"{A}\t{B}",
        f"To: One <{A}>; Two, Second <{B}>;",
        f'"One, First" <{A}>, Two, Second <{B}>',
        f"'{A}'; '{B}' <{B}>",
        f"- mailto:{A}\n- <B@Example.ORG>",
        f"\u200b{A}\xa0\n\u202a{B}\u202c",
        f"First One\t{A}\nSecond\tTwo\t{B}\t\t",
        f"# From the agency\n{A}\n{B}",
        f"E-mail\n{A}\n{B}",
    ],
)
def test_addresses_are_read_however_they_were_pasted(text):
    assert people(text) == [(A, [], None), (B, [], None)]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}, {SOCIAL}, Lawyers, 12\n{B}, any",
        f'{A},"{SOCIAL}; lawyers",12.0\n{B},Any occupation,n/a',
        f'One\t{A}\t"{SOCIAL}\nLawyers"\t12 years\nTwo\t{B}\tall\t',
        f"sep=;\n{A};12;{SOCIAL};Lawyers\n{B};;any",
        f'email,occupations,years\n{A},"{SOCIAL}, Lawyers",12\n{B},any,',
        f"email,occupation,years\n{A},{SOCIAL}; Lawyers,12\n{B},any,",
        f"Panel\n\nExperience (years);Profession;E-Mail Address\n12;{SOCIAL}|Lawyers;{A}\n;any;{B}",
        f"Work email\tOccupation 1\tOccupation 2\tYoE\n{A}\t{SOCIAL}\tLawyers\t12\n{B}\tany\t\t",
        f"Mail\tGrades as\tYears in practice\n{A}\t{SOCIAL}; Lawyers\t12\n{B}\tany\t",
        f"{A}, {SOCIAL}\n{B}, any\n{A.upper()}, Lawyers, 12",
    ],
)
def test_occupations_and_years_are_read_with_or_without_a_header(text):
    expected = [(A, [SOCIAL, "Lawyers"], 12), (B, "any", None)]
    assert people(text) == expected
    for encoding in ("utf-8-sig", "utf-16"):
        assert people(file=text.replace("\n", "\r\n").encode(encoding)) == expected


def test_the_longest_title_wins():
    assert people(f"{A}, {TITLES[4]}\n{B}, {SALES}") == [(A, [TITLES[4]], None), (B, [SALES], None)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("b.example.org", "“b.example.org” is not an e-mail address"),
        ("b@example", "“b@example” is not an e-mail address"),
        ("first last@example.org", "“first last@example.org” is not an e-mail address"),
        ("first,last@example.org", "“first” is not an e-mail address"),
        ("b@example.co,uk", "has the occupation “uk”"),
        (f"c.example.org, {B}", "“c.example.org” is not an e-mail address"),
        (f"No Address; Two <{B}>", "“No Address” is not an e-mail address"),
        (f"c@example.org <{B}>", "holds two addresses"),
        (f"'{B}", "is not an e-mail address"),
        (f"{B}, Lawyer", "Did you mean “Lawyers”?"),
        (f"Lawyer, {B}", "“Lawyer” is not an e-mail address or one of the occupations"),
        (f"2, {B}", "“2” is not an e-mail address"),
        (f"{B}, c@example.org, Lawyers", "unclear whose “Lawyers” is"),
        (f"{B}, 5, 10", "Either “5” or “10” could be the years"),
        (f"{B}, 5-10", "“5-10” is not a number of years"),
        (f"{B}, about 12", "“about 12” is not a number of years"),
        (f"{B}, 1998", "“1998” is not a number of years from 0 to 80"),
        (f"{A}, 4", "4 years of experience here, and 3 in line 1"),
        ("erased-1@erased.invalid", "stands for a person who was erased"),
    ],
)
def test_a_doubtful_line_is_named_and_never_guessed_at(line, cause):
    with pytest.raises(Refusal) as refusal:
        listed(f"{A}, 3\n\n{line}")
    first = str(refusal.value).splitlines()[0]
    assert (first.startswith("Line 3: "), cause in first) == (True, True), first


def test_every_problem_of_a_table_is_named_with_its_row():
    with pytest.raises(Refusal) as refusal:
        listed(A, f"email,occupation,years\nnope,Lawyers,x\n,Lawyers,\n{B},Nurses,".encode())
    assert str(refusal.value).splitlines() == [
        "Row 2 of the file: “nope” is not an e-mail address.",
        "Row 2 of the file: “x” is not a number of years from 0 to 80.",
        "Row 3 of the file: It has no e-mail address.",
        "Row 4 of the file: No task in this study has the occupation “Nurses”. Did you mean "
        "“Registered Nurses”?",
    ]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (b"PK\x03\x04\0\0", "damaged or cut short"),
        (b"\x01\x02\0\0\0", "not CSV, TSV, xlsx"),
        (b" \n", "empty"),
        (b"a" * (1024**2 + 1), "larger than 1 MB"),
        ("\n".join(f"p{n}@example.org" for n in range(1001)).encode(), "at most 1,000"),
        (f"{A}\nemail\n{B}".encode(), "Line 1: An address stands above the header"),
        (f"email,work email\n{A},{B}".encode(), "each seem to hold e-mail addresses"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_list_is_refused(file, cause):
    with pytest.raises(Refusal, match=cause):
        listed(file=file)


def test_whatever_was_merged_rounded_or_left_unread_is_told():
    found = listed(f"One, {A}", f"email;Phone;years\n{A};555;7,5\n{B};555;10+".encode())
    assert [one.years for one in found.invitees] == [7, 10]
    assert found.notes == [
        "Columns that were not read: “Phone”.",
        f"Listed more than once, and invited once: {A}.",
        "Taken as 1 name, and not kept: “One”.",
        "Years of experience were read as whole years: “7,5” as 7 and “10+” as 10.",
    ]


PIECES = [A, B, f"<{B}>", "Name", "email", "years", "Lawyers", "3", *",;\t\n\"'<>@ \0#"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_an_address_is_invited_or_its_list_is_refused(text):
    try:
        emails = " ".join(one.email for one in listed(text).invitees)
    except Refusal:
        return
    assert all(one in emails for one in (A, B) if one in text)


@pytest.mark.parametrize("form", FORMS)
def test_a_list_reads_the_same_in_every_format(form):
    rows = [
        ["Name", "E-mail address", "Occupations", "Years of experience"],
        ["Zoé", A, f"Lawyers; {SOCIAL}", 12],
        ["Two", B, "", None],
    ]
    assert people(file=FORMS[form](rows)) == [(A, ["Lawyers", SOCIAL], 12), (B, [], None)]


def test_a_workbook_needs_no_header():
    assert people(file=as_xlsx([[A, SOCIAL, 12], [], [B]])) == [(A, [SOCIAL], 12), (B, [], None)]
