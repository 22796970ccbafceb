from dataclasses import astuple, dataclass, replace
from datetime import date

from config.operations.demo.samples.builders import (
    Column,
    Look,
    Sheet,
    SheetChart,
    word_document,
    workbook,
)
from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are a senior accountant at Samplewick Dairy, closing June 2026. The auditors have asked for
support for account 1400, Prepaid Expenses, which stands at $131,800 in the general ledger.

Using Prepaid invoices.xlsx and Prepaid policy.docx, prepare an Excel workbook with a monthly
amortization schedule for January to June and a chart of the monthly expense. Reconcile the June 30
balance to the ledger and propose any correcting entry. Use formulas, so that the auditors can trace
every figure.
"""
RUBRIC = {
    "The schedule is driven by formulas, and has a chart of the monthly expense.": 2,
    "The ERP license is amortized over 24 months, at $3,000 a month.": 2,
    "The $1,800 trade journal is expensed, since it is under the policy's threshold.": 2,
    "Amortization for January to June is $69,200, leaving a balance of $130,000.": 3,
    "Proposes an entry that credits account 1400 with $1,800.": 2,
    "Leaves a difference from the ledger unexplained.": -2,
}

POLICY = """
# Accounting policy: prepaid expenses
### Samplewick Dairy  ·  Finance manual, section 6

## What is recorded as prepaid
A payment of **$2,500 or more** for a service that lasts beyond the current month is recorded in
account 1400. Smaller payments are expensed when paid, to account 6900.

## Amortization
Amortize on a straight line over the term of the service. Take a full month in the month in which
the service starts.

## Month end
Reconcile the schedule to the general ledger. Explain and correct any difference above $100 before
the month is closed.
"""


@dataclass(frozen=True)
class Invoice:
    item: str
    amount: int
    start: date
    months: int


ERP = Invoice("ERP license", 72_000, date(2026, 1, 1), 24)
JOURNAL = Invoice("Trade journal", 1_800, date(2026, 2, 1), 12)
OTHERS = [
    Invoice("Property insurance", 54_000, date(2026, 1, 1), 12),
    Invoice("Showroom rental", 9_600, date(2026, 2, 1), 6),
    Invoice("Chiller maintenance", 18_000, date(2026, 3, 1), 12),
    Invoice("Fleet insurance", 31_200, date(2026, 4, 1), 12),
    Invoice("Lab testing retainer", 14_400, date(2026, 5, 1), 12),
]
DOLLARS = '#,##0;(#,##0);"–"'
INVOICE_COLUMNS = [
    Column("Item", 22),
    Column("Amount", 11, DOLLARS),
    Column("Starts", 10, "mmm yyyy"),
    Column("Months", 10, "0"),
]


def build() -> SampleTask:
    invoices = Sheet(
        "Invoices",
        "Invoices posted to account 1400",
        "Samplewick Dairy. There was no opening balance.",
        INVOICE_COLUMNS,
        [astuple(invoice) for invoice in (ERP, *OTHERS, JOURNAL)],
    )
    return SampleTask(
        task_id="prepaid-schedule",
        sector="Professional, Scientific, and Technical Services",
        occupation="Accountants and Auditors",
        prompt=PROMPT,
        references={
            "Prepaid invoices.xlsx": workbook(Look("3E4C59"), invoices),
            "Prepaid policy.docx": word_document(Look("3E4C59"), POLICY),
        },
        rubric=RUBRIC,
        baseline=_baseline(),
        large=_large(),
        small=_small(),
    )


def _schedule(title: str, subtitle: str, invoices: list[Invoice]) -> Sheet:
    months = [Column(date(2026, month, 1), 10, DOLLARS) for month in range(1, 7)]
    monthly = [
        f"=IF(AND({column}$4>=$C{{row}},{column}$4<EDATE($C{{row}},$D{{row}})),$B{{row}}/$D{{row}},0)"
        for column in "EFGHIJ"
    ]
    balance = "=B{row}-SUM(E{row}:J{row})"
    amount, *totals = (f"=SUM({column}5:{column}{4 + len(invoices)})" for column in "BEFGHIJK")
    return Sheet(
        "Schedule",
        title,
        subtitle,
        [*INVOICE_COLUMNS, *months, Column("Balance", 11, DOLLARS)],
        [
            *([*astuple(invoice), *monthly, balance] for invoice in invoices),
            ["Total", amount, None, None, *totals],
        ],
        ends_in_total=True,
        chart=SheetChart("Amortization by month", 5, 10, of_total=True),
    )


def _reconciliation(rows: list[tuple[str, str | int]], notes: list[str]) -> Sheet:
    return Sheet(
        "Reconciliation",
        "Reconciliation to the ledger",
        "Account 1400 at June 30, 2026, in dollars",
        [Column("Line", 58), Column("Amount", 14, DOLLARS)],
        rows,
        ends_in_total=True,
        notes=notes,
    )


def _baseline() -> Work:
    schedule = _schedule(
        "1400 Prepaid expenses",
        "Samplewick Dairy. Straight line, in dollars. Items under $2,500 are left out, per policy.",
        [ERP, *OTHERS],
    )
    reconciliation = _reconciliation(
        [
            ("Balance per ledger", 131_800),
            ("Less trade journal, under the $2,500 threshold", -JOURNAL.amount),
            ("Adjusted ledger balance", "=B5+B6"),
            ("Balance per schedule", "=Schedule!K11"),
            ("Difference", "=B7-B8"),
        ],
        ["Proposed entry: debit 6900 and credit 1400 with $1,800, to expense the journal."],
    )
    return Work(
        {"1400 June rec.xlsx": workbook(Look("2F6B4F"), schedule, reconciliation)},
        Notes(
            "It ties to the ledger and traces the $1,800 difference to the trade journal.",
            "The correcting entry is a note, not laid out for posting.",
            0.85,
        ),
    )


def _large() -> Work:
    schedule = _schedule(
        "Prepaid amortization schedule",
        "Samplewick Dairy  ·  January to June 2026  ·  Change a term and every month updates",
        [ERP, *OTHERS, JOURNAL],
    )
    reconciliation = _reconciliation(
        [
            ("Invoices recorded as prepaid", "=Schedule!B12"),
            ("Amortization to date", "=-SUM(Schedule!E12:J12)"),
            ("Balance per schedule", "=B5+B6"),
            ("Balance per ledger", 131_800),
            ("Ledger over schedule", "=B8-B7"),
        ],
        [
            "The difference is five months of the trade journal that were never amortized.",
            "Proposed entry: debit 6900 and credit 1400 with $750.",
        ],
    )
    return Work(
        {"Prepaid_Schedule.xlsx": workbook(Look("1D4E89", bold=True), schedule, reconciliation)},
        Notes(
            "The formulas are easy to trace, and the roll-forward is clear.",
            "It amortizes the trade journal against policy, so its entry is $750, not $1,800.",
            0.64,
        ),
        "The workbook has a formula-driven schedule, a chart and a reconciliation with an entry.",
    )


def _small() -> Work:
    schedule = _schedule("Prepaid expenses", "2026", [replace(ERP, months=12), *OTHERS, JOURNAL])
    note = "The ledger balance is $131,800. The difference is likely due to timing."
    return Work(
        {"prepaids.xlsx": workbook(Look("9A5B13"), replace(schedule, notes=[note]))},
        Notes(
            "It uses formulas and has the chart that was asked for.",
            "It spreads the two-year ERP license over one year and calls the $18,750 gap timing.",
            0.26,
        ),
        "I created the amortization schedule with a chart.",
    )
