from config.operations.demo.samples.builders import (
    Chart,
    Column,
    Look,
    Sheet,
    SheetChart,
    pdf,
    word_document,
    workbook,
)
from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are a buyer at Hypothetical Pumps. We are awarding a two-year contract for a cast pump housing,
at 24,000 units a year. Three foundries have quoted, and their terms are in Quotes.pdf. The plant
manager likes the lowest unit price. Production needs a lead time of eight weeks or less.

Prepare an Excel workbook that compares the total cost of each quote over the contract, with
formulas and a chart. Add a recommendation of at most one page that the plant manager can sign off.
"""
RUBRIC = {
    "Costs cover the whole contract of 48,000 units.": 2,
    "Includes freight, tooling and the 6% duty on Notional Foundry's price.": 3,
    "Recommends Mockford Metals, at $894,600.": 3,
    "Notes that Notional Foundry's 11 weeks fail the lead-time limit.": 2,
    "Explains why the lowest unit price is not the lowest cost.": 1,
    "The workbook uses formulas and has a chart.": 1,
}

QUOTES = """
# Quotes received: pump housing PH-220
### Hypothetical Pumps, Purchasing  ·  All prices are firm for two years

| Term | Placeholder Castings | Notional Foundry | Mockford Metals |
|---|--:|--:|--:|
| Unit price | $18.40 | $16.10 | $17.60 |
| Freight per unit | $0.35 | $1.45 | $0.60 |
| Tooling, paid once | $12,000 | $38,000 | $21,000 |
| Lead time | 4 weeks | 11 weeks | 6 weeks |
| Origin | Domestic | Imported | Domestic |

## Conditions
- All three samples passed first-article inspection.
- The buyer pays an import duty of 6% of the unit price on imported castings.
- Payment is due in 45 days. The tooling becomes the buyer's property.
"""
SUPPLIERS = {  # unit price, freight, duty, tooling
    "Placeholder Castings": (18.40, 0.35, 0, 12_000),
    "Notional Foundry": (16.10, 1.45, 0.06, 38_000),
    "Mockford Metals": (17.60, 0.60, 0, 21_000),
}

BASELINE = """
# PH-220 award
### To: Plant Manager  ·  From: Purchasing

I recommend **Mockford Metals**. On 24,000 units it comes in $4,200 under Placeholder Castings, and
its six weeks are within what Production needs.

| Supplier | Landed cost | Lead time |
|---|--:|--:|
| **Mockford Metals** | **$457,800** | **6 weeks** |
| Placeholder Castings | $462,000 | 4 weeks |
| Notional Foundry | $482,384 | 11 weeks |

Notional has the lowest unit price, but it is the dearest once freight, duty and tooling are in, and
it cannot meet the lead time. The gap between the other two is under 1%, so I would keep Placeholder
qualified as a second source.

Approved: ........................................ Date: ....................
"""

LARGE_OPENING = """
# Award the PH-220 to Mockford Metals
### Recommendation to the Plant Manager  ·  Two years, 48,000 units

> Mockford Metals has the lowest total cost, **$894,600**, and delivers in six weeks. That is
> **$17,400** less than the next quote and **$32,168** less than the lowest unit price.

| Supplier | Unit price | Cost per unit | Total cost | Lead time |
|---|--:|--:|--:|--:|
| **Mockford Metals** | $17.60 | **$18.64** | **$894,600** | 6 weeks |
| Placeholder Castings | $18.40 | $19.00 | $912,000 | 4 weeks |
| Notional Foundry | $16.10 | $19.31 | $926,768 | 11 weeks |

## Why the lowest price costs the most
Notional Foundry's parts are $72,000 cheaper than Mockford's, but it adds $104,168 more in other
costs. Its 11 weeks also fail Production's limit of eight.
"""
LARGE_CLOSING = """
## What could change the answer
- **Volume.** Mockford stays cheapest unless we buy fewer than about 16,400 units in all.
- **Duty.** Without it Notional would be cheapest, by $14,200, but still too slow.

## Sign-off
Plant Manager: ........................................ Date: ....................
"""

SMALL = """
# Supplier recommendation
### Pump housing PH-220

Three suppliers were compared on price, freight and tooling for 48,000 units.

## Results
- Notional Foundry: $880,400
- Mockford Metals: $894,600
- Placeholder Castings: $912,000

## Recommendation
**Notional Foundry** is recommended, because it has both the lowest unit price and the lowest total
cost. It saves $14,200. Its lead time is longer, so orders should be placed early.
"""


def build() -> SampleTask:
    extras = Chart(
        "Freight, duty and tooling over the contract, in dollars",
        list(SUPPLIERS),
        {
            "Cost": [
                48_000 * (freight + price * duty) + tooling
                for price, freight, duty, tooling in SUPPLIERS.values()
            ]
        },
    )
    navy, rust, green = Look("1B365D", bold=True), Look("A4461F", bold=True), Look("2F6B4F")
    return SampleTask(
        task_id="supplier-choice",
        sector="Manufacturing",
        occupation="Buyers and Purchasing Agents",
        prompt=PROMPT,
        references={"Quotes.pdf": pdf(Look("3E4C59"), QUOTES)},
        rubric=RUBRIC,
        baseline=Work(
            {
                "Award note.docx": word_document(navy, BASELINE),
                "Bid tab.xlsx": _comparison(navy, "PH-220 bid tabulation", units=24_000),
            },
            Notes(
                "It counts duty, checks the lead time and picks the right supplier.",
                "It costs one year of a two-year contract, so the saving shows as only $4,200.",
                0.6,
            ),
        ),
        large=Work(
            {
                "Award_Recommendation.pdf": pdf(rust, LARGE_OPENING, extras, LARGE_CLOSING),
                "Cost_Comparison.xlsx": _comparison(rust, "Total cost of each quote", units=48_000),
            },
            Notes(
                "It shows why the lowest price costs the most, and tests volume and duty.",
                "The break-even volume is stated but not worked out in the workbook.",
                0.88,
            ),
            "I compared the three quotes over 48,000 units and recommend Mockford Metals.",
        ),
        small=Work(
            {
                "recommendation.docx": word_document(green, SMALL),
                "suppliers.xlsx": _comparison(green, "Suppliers", units=48_000, with_duty=False),
            },
            Notes(
                "It covers the full two years and is quick to read.",
                "It leaves out the 6% duty and picks a supplier that misses the lead-time limit.",
                0.28,
            ),
            "The comparison and the recommendation are attached.",
        ),
    )


def _comparison(look: Look, title: str, *, units: int, with_duty: bool = True) -> bytes:
    costs = {
        "Parts": "=Quotes!B{row}*Quotes!C{row}",
        "Freight": "=Quotes!B{row}*Quotes!D{row}",
        "Tooling": "=Quotes!E{row}",
        **({"Duty": "=B{row}*Quotes!F{row}"} if with_duty else {}),
    }
    total = f"=SUM(B{{row}}:{'E' if with_duty else 'D'}{{row}})"
    comparison = Sheet(
        "Comparison",
        title,
        f"Hypothetical Pumps  ·  {units:,} units",
        [Column("Supplier", 24), *(Column(name, 14, "$#,##0") for name in (*costs, "Total"))],
        [[name, *costs.values(), total] for name in SUPPLIERS],
        chart=SheetChart("Total cost by supplier", 2, 1 + len(costs)),
    )
    inputs = [
        Column("Supplier", 24),
        Column("Units", 12, "#,##0"),
        Column("Unit price", 12, "$0.00"),
        Column("Freight", 12, "$0.00"),
        Column("Tooling", 12, "$#,##0"),
        *([Column("Duty", 12, "0%")] if with_duty else []),
    ]
    rows = [
        (name, units, price, freight, tooling, duty)[: len(inputs)]
        for name, (price, freight, duty, tooling) in SUPPLIERS.items()
    ]
    return workbook(
        look, comparison, Sheet("Quotes", "Quoted terms", "From Quotes.pdf", inputs, rows)
    )
