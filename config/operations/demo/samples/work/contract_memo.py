from config.operations.demo.samples.builders import Look, pdf, word_document
from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are in-house counsel at Madeup Mills. It is February 16, 2026. The head of operations wants to
leave our warehouse provider, Imaginary Freight, when the current term ends, and plans to "send them
an email sometime in March."

Read the attached extract of the agreement and its amendment. Write a one-page Word memo to the head
of operations, who is not a lawyer. Say by when and how notice must be given, what it would cost to
miss the deadline, and what to do next.
"""
RUBRIC = {
    "The memo is a one-page Word document that opens with the answer.": 1,
    "Applies the amendment's 120 days, so that notice must be received by March 2, 2026.": 3,
    "Allows two business days for a courier, so that it must be sent by February 26.": 2,
    "States that email is not valid notice.": 2,
    "Prices a renewal at $504,000, and an exit from it at half of the remaining fees.": 2,
    "Mentions that goods must be removed within 15 days after the term ends.": 1,
    "Gives a deadline later than March 2.": -4,
}

AGREEMENT = """
# Warehouse Services Agreement
### Extract  ·  Imaginary Freight LLC ("Provider") and Madeup Mills Inc. ("Customer")

## 4. Fees
Customer shall pay a fixed fee of $38,000 for each month of the Term.

## 9. Term and renewal
**9.1** The initial Term begins on July 1, 2023 and ends on June 30, 2026.

**9.2** The Term renews for successive periods of twelve months unless either party receives notice
of non-renewal from the other at least ninety (90) days before the last day of the current Term.

**9.3** Customer may terminate during a renewal period by paying fifty percent (50%) of the fixed
fees for the remainder of that period.

**9.4** Customer shall remove its goods within fifteen (15) days after the Term ends.

## 14. Notices
**14.1** A notice must be in writing, addressed to the recipient's General Counsel, and delivered by
hand or by national courier. Electronic mail is not notice.

**14.2** A notice is deemed received on delivery if by hand, and on the second business day after
dispatch if by courier.
"""

AMENDMENT = """
# Amendment No. 1
### To the Warehouse Services Agreement  ·  Effective January 1, 2025

Imaginary Freight LLC and Madeup Mills Inc. agree as follows.

**1. Space.** Provider shall make a further 400 pallet positions available to Customer.

**2. Fees.** The fixed fee in Section 4 is increased to $42,000 for each month.

**3. Conforming changes.** In Section 9.2, "ninety (90)" is replaced by "one hundred twenty (120)".

**4. No other change.** In all other respects the Agreement remains in force.
"""

BASELINE = """
# Memorandum
### To: Head of Operations  ·  From: Legal  ·  February 16, 2026  ·  Privileged

> **An email in March will not end the Imaginary Freight contract.** They must receive a written
> notice by **Monday, March 2**. With your approval, we will have it delivered by hand this week.

## Why March 2
The contract ends on June 30 and renews for a year unless we give notice. The original text required
90 days, but last year's amendment made that **120 days** (section 9.2; amendment, paragraph 3).

## How notice must be given
It must be addressed to their General Counsel. Email does not count (section 14).

| Method | Counts as received | Last day to act |
|---|---|---|
| By hand | On delivery | Monday, March 2 |
| National courier | Two business days after sending | **Thursday, February 26** |

## If we miss it
We would owe another twelve months at $42,000, or **$504,000**. We could buy our way out for half of
the remaining fees, which is **$252,000** at the start of the renewal (section 9.3).

## What to do
- **By Wednesday:** confirm to me that you want to leave and will have other space by July.
- **On Friday:** I will have the notice delivered by hand and get a signed receipt.
- **By July 15:** have all of our goods out of the warehouse (section 9.4).
"""

LARGE = """
# Leaving Imaginary Freight
### Memo to the Head of Operations  ·  From the Legal Department  ·  February 16, 2026

> **Bottom line:** March works, but email does not. Written notice must be received by
> **April 1, 2026**. Send it by courier no later than **March 30**.

## Key terms at a glance
| Question | Answer | Source |
|---|---|---|
| When does the term end? | June 30, 2026 | Section 9.1 |
| How much notice is needed? | 90 days | Section 9.2 |
| How is it delivered? | By hand or national courier | Section 14.1 |
| To whom? | Their General Counsel | Section 14.1 |

## Financial exposure
The amendment raised the monthly fee to $42,000. Missing the deadline would leave two options.

| Option | Calculation | Cost |
|---|---|--:|
| Stay for the renewal year | 12 × $42,000 | $504,000 |
| Terminate at its start | 50% of $504,000 | $252,000 |

## Recommended next steps
- **By March 13:** secure replacement warehouse space.
- **By March 20:** Legal sends the notice by courier, leaving a comfortable margin.
- **By July 15:** Operations removes all goods from the warehouse.
"""

SMALL = """
# Memo
### To: Head of Operations  ·  Re: Warehouse agreement

You asked about ending the Warehouse Services Agreement with Imaginary Freight LLC. I have reviewed
the agreement and Amendment No. 1.

## Notice
Pursuant to Section 9.2, as amended, notice of non-renewal is required at least 120 days before June
30, 2026. The deadline is therefore March 2, 2026. Pursuant to Section 14.1, the notice must be in
writing and delivered by hand or by national courier. Electronic mail is not notice.

## Consequences
If notice is not given, the agreement will renew for twelve months at $42,000 per month. An early
termination fee may also apply under Section 9.3.

## Recommendation
I recommend sending a notice by hand or by courier on or before March 2, 2026. As an AI language
model, I cannot give legal advice, so please confirm this with counsel.
"""


def build() -> SampleTask:
    contract = Look(serif=True)
    return SampleTask(
        task_id="contract-memo",
        sector="Professional, Scientific, and Technical Services",
        occupation="Lawyers",
        prompt=PROMPT,
        references={
            "Agreement extract.docx": word_document(contract, AGREEMENT),
            "Amendment 1.pdf": pdf(contract, AMENDMENT, size=12),
        },
        rubric=RUBRIC,
        baseline=Work(
            {"Notice memo.docx": word_document(Look("1B365D", serif=True), BASELINE)},
            Notes(
                "It catches the amended notice period and allows time for a courier.",
                "It does not attach a draft of the notice.",
                0.9,
            ),
        ),
        large=Work(
            {"Non_Renewal_Memo.docx": word_document(Look("4B3B86", bold=True), LARGE)},
            Notes(
                "It is easy to scan and prices both ways of missing the deadline.",
                "It overlooks the amendment's 120 days, so its April 1 deadline is a month late.",
                0.35,
            ),
            "I drafted a one-page memo with the deadline, the cost of missing it and next steps.",
        ),
        small=Work(
            {"memo.docx": word_document(Look("365F91"), SMALL)},
            Notes(
                "It applies the amendment and reaches the right date of March 2.",
                "A courier sent on March 2, as it allows, would count as two days late.",
                0.52,
            ),
            "The memo is attached.",
        ),
    )
