from config.operations.demo.samples.builders import (
    Chart,
    Column,
    Look,
    Sheet,
    Slide,
    deck,
    workbook,
)
from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are the sales manager of Exampleton Supply, a wholesaler of restaurant equipment with four
regions. The leadership team meets on Monday and has given you ten minutes to review the third
quarter.

Using Q3 results.xlsx, build a PowerPoint deck of no more than five slides. Show how we did against
target and against last year, explain what is behind the numbers, and end with the actions that you
want approved for the fourth quarter. The chief financial officer will be there and cares more about
gross profit than revenue.
"""
RUBRIC = {
    "The deck has five slides or fewer.": 1,
    "Revenue is given as $4.80 million, about 3% over target and 10% over last year.": 2,
    "Shows that West's gross profit fell although its revenue grew 26%.": 3,
    "Attributes West's lower margin to discounts rising from 7% to 16%.": 2,
    "Explains South's miss by the account lost in July.": 1,
    "Each action has an owner and a date.": 2,
    "Recommends deeper or wider discounts.": -3,
}

REGIONS = ["North", "South", "East", "West"]
REVENUE, TARGET, LAST_YEAR = (
    [1240, 980, 1460, 1120],
    [1200, 1050, 1400, 1000],
    [1150, 1010, 1310, 890],
)
MARGIN, MARGIN_LAST_YEAR = [0.31, 0.29, 0.32, 0.22], [0.31, 0.30, 0.31, 0.30]
DISCOUNT, DISCOUNT_LAST_YEAR = [0.06, 0.07, 0.05, 0.16], [0.06, 0.06, 0.06, 0.07]
AGAINST_TARGET = Chart("Revenue, $ thousand", REGIONS, {"Target": TARGET, "Actual": REVENUE})


def build() -> SampleTask:
    return SampleTask(
        task_id="sales-review",
        sector="Wholesale Trade",
        occupation="Sales Managers",
        prompt=PROMPT,
        references={"Q3 results.xlsx": _results()},
        rubric=RUBRIC,
        baseline=_baseline(),
        large=_large(),
        small=_small(),
    )


def _results() -> bytes:
    amounts = [Column(name, 12, "#,##0") for name in ("Revenue", "Target", "Revenue LY")]
    rates = [Column(name, 13, "0%") for name in ("Margin", "Margin LY", "Discount", "Discount LY")]
    columns = REVENUE, TARGET, LAST_YEAR, MARGIN, MARGIN_LAST_YEAR, DISCOUNT, DISCOUNT_LAST_YEAR
    sheet = Sheet(
        "Q3",
        "Exampleton Supply: third-quarter results",
        "Revenue in $ thousand. Margin is gross margin. LY is the same quarter last year.",
        [Column("Region"), *amounts, *rates],
        list(zip(REGIONS, *columns, strict=True)),
        notes=[
            "South lost the Placeholder Diners account on July 1. It was worth $85,000 a quarter.",
            "West ran a price-match promotion all quarter. East signed two hotel groups.",
        ],
    )
    return workbook(Look("3E4C59"), sheet)


def _baseline() -> Work:
    slides = [
        Slide(
            "Three of four regions beat target",
            """
            Revenue was **$4.80 million**: 3% over target and 10% over last year.

            **East** leads on two new hotel groups.

            **South** is $70,000 short. The account lost in July was worth $85,000.
            """,
            AGAINST_TARGET,
        ),
        Slide(
            "Margin is the concern, and it is in West",
            """
            | Region | Growth | Margin | Last year | Discount |
            |---|--:|--:|--:|--:|
            | North | +8% | 31% | 31% | 6% |
            | South | −3% | 29% | 30% | 7% |
            | East | +11% | 32% | 31% | 5% |
            | **West** | **+26%** | **22%** | **30%** | **16%** |
            """,
        ),
        Slide(
            "Asks for the fourth quarter",
            """
            **End the price match in West.** It bought volume and cost eight points of margin.

            **Send discounts above 10% to me for approval.** Only West averages more than 7%.

            **Give South a named-account list.** Three mid-sized chains would close the gap.
            """,
        ),
    ]
    look = Look("7B2D26", serif=True)
    return Work(
        {"Q3 review.pptx": deck(look, "Third-quarter sales review", "Exampleton Supply", slides)},
        Notes(
            "It spots the margin problem in West and makes three sensible asks.",
            "It never shows gross profit in dollars, and the actions have no dates.",
            0.72,
        ),
    )


def _large() -> Work:
    profit = {
        "Last year": [
            sales * rate for sales, rate in zip(LAST_YEAR, MARGIN_LAST_YEAR, strict=True)
        ],
        "This year": [sales * rate for sales, rate in zip(REVENUE, MARGIN, strict=True)],
    }
    slides = [
        Slide(
            "Revenue grew 10%, but gross profit only 4%",
            """
            **East and North** grew without giving up margin, and added $89,000 of gross profit.

            **West** sold 26% more and earned less, because discounts more than doubled.

            **South** missed target after losing one large account.
            """,
            figures={
                "Revenue": "$4.80M",
                "Against target": "+3.2%",
                "Gross profit, up 3.7%": "$1.38M",
                "Margin, from 30.6%": "28.8%",
            },
        ),
        Slide(
            "South is the only region below target",
            """
            South is **$70,000 short**. The account lost in July was worth $85,000 a quarter.

            Without that loss, all four regions would have been ahead.
            """,
            AGAINST_TARGET,
        ),
        Slide(
            "West sold $230,000 more and earned $21,000 less",
            """
            The price match took West's average discount from **7% to 16%**.

            Its margin fell from **30% to 22%**.

            Each point won back is worth about $11,000 a quarter.
            """,
            Chart("Gross profit, $ thousand", REGIONS, profit),
        ),
        Slide(
            "Three decisions for today",
            """
            | Action | Owner | By | Goal |
            |---|---|---|---|
            | **End West's price match** | West manager | Oct 31 | Margin back to 27% |
            | **Require approval above 10% off** | Finance | Oct 19 | No unplanned discounts |
            | **Take East's hotel offer to South** | South manager | Nov 30 | $85,000 a quarter |
            """,
        ),
    ]
    subtitle = "Exampleton Supply  ·  Third-quarter review for the leadership team"
    return Work(
        {
            "Q3_Leadership_Review.pptx": deck(
                Look("0F5C63", bold=True), "Ahead on sales, behind on margin", subtitle, slides
            )
        },
        Notes(
            "It leads with gross profit, and every action has an owner, a date and a goal.",
            "The goal of a 27% margin in West does not allow for the volume that may leave.",
            0.87,
        ),
        "I built a five-slide deck that leads with gross profit and closes with three decisions.",
    )


def _small() -> Work:
    slides = [
        Slide(
            "Q3 highlights",
            """
            Total revenue was $4.80 million, which is above the target of $4.65 million.

            West was the best region, with growth of 26%.

            Margins remained healthy in all regions.
            """,
        ),
        Slide("Revenue by region", chart=Chart("$ thousand", REGIONS, {"Revenue": REVENUE})),
        Slide(
            "Next steps",
            """
            Roll out West's successful price-match promotion to all regions.

            Improve performance in South.

            Continue to monitor key metrics.
            """,
        ),
    ]
    return Work(
        {
            "presentation.pptx": deck(
                Look("3B5BA9"), "Q3 sales presentation", "Results and next steps", slides
            )
        },
        Notes(
            "It is short, and the revenue figures are right.",
            "It calls margins healthy and would extend the promotion that cut West's to 22%.",
            0.25,
        ),
        "Here is the presentation with the Q3 results and next steps.",
    )
