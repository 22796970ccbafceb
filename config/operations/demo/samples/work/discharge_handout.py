from config.operations.demo.samples.builders import Look, pdf
from config.operations.demo.samples.task import Notes, SampleTask, Work

PROMPT = """
You are a registered nurse on the cardiac unit of Fictionvale General Hospital. A 74-year-old
patient goes home today after a first admission for heart failure. The patient lives alone, wears
reading glasses, and has told you that medical words are confusing.

From Discharge orders.pdf, write a one-page PDF handout for the refrigerator door. It should cover:

- which medicines to take and which to stop
- what to do every day
- when to call the clinic and when to call 911
- the follow-up visits

Aim for a sixth-grade reading level.
"""
RUBRIC = {
    "The handout is one page, in large type.": 1,
    "Furosemide is 40 mg each morning, marked as a change from 20 mg.": 3,
    "Tells the patient to stop ibuprofen, and what to take instead.": 3,
    "Gives both weight limits: 3 pounds in a day and 5 pounds in a week.": 2,
    "Separates reasons to call the clinic from reasons to call 911.": 2,
    "Lists the blood test and the clinic visit with their dates.": 1,
    "Uses medical terms without explaining them.": -2,
}

ORDERS = """
# Discharge orders
### Fictionvale General Hospital, Cardiac Unit  ·  March 9, 2026  ·  Fictional patient, age 74

**Diagnosis:** new heart failure with reduced ejection fraction (35%). Hypertension. Osteoarthritis
of the knees. No known drug allergies. **Discharge weight:** 168 lb.

## Medication reconciliation
| Medication | Before admission | At discharge |
|---|---|---|
| Furosemide | 20 mg PO every morning | INCREASE to 40 mg PO every morning |
| Lisinopril | 10 mg PO daily | CONTINUE |
| Metoprolol succinate | None | START 25 mg PO daily |
| Ibuprofen | 400 mg PO PRN knee pain | STOP. Avoid all NSAIDs |
| Acetaminophen | None | 650 mg PO q6h PRN pain, max 4 doses a day |

## Instructions
- Daily morning weights. Sodium under 2,000 mg a day. Walk as tolerated.
- Call the clinic (555-0142) for a gain of 3 lb in 24 hours or 5 lb in a week, worsening edema,
  orthopnea or dizziness.
- Call 911 for chest pain, dyspnea at rest, syncope or confusion.

## Follow-up
- Basic metabolic panel: Friday, March 13, 8:30 a.m., outpatient lab.
- Heart failure clinic: Monday, March 16, 10:00 a.m.
"""

BASELINE = """
# Taking care of your heart at home
### Fictionvale General Hospital  ·  Your weight on the day you left: 168 pounds

> **Call 911** if you have chest pain, are short of breath while resting, faint, or feel confused.

## Your medicines
| Medicine | How much | What to know |
|---|---|---|
| **Furosemide** | 40 mg each morning | Water pill. **More than before.** |
| **Lisinopril** | 10 mg once a day | For blood pressure. No change. |
| **Metoprolol** | 25 mg once a day | **New.** Helps your heart rest. |
| **Ibuprofen** | **STOP** | It makes your body hold water. |

For pain, take **acetaminophen** 650 mg. Wait 6 hours between doses. No more than 4 doses a day.

## Every day
- **Weigh yourself** each morning after you use the toilet. Write it down.
- **Eat less salt.** Stay under 2,000 mg of sodium. Check the labels.
- **Take a short walk.** Rest when you are tired.

## Call the clinic at 555-0142 if
- You gain **3 pounds in a day** or **5 pounds in a week**.
- Your feet or legs swell more, or you feel dizzy.
- It is hard to breathe when you lie flat.

## Your next visits
**Blood test:** Friday, March 13, at 8:30 in the morning.

**Heart clinic:** Monday, March 16, at 10:00 in the morning.
"""

LARGE = """
# Heart failure self-management plan
### Fictionvale General Hospital, Cardiac Unit  ·  Discharged March 9, 2026

You have been diagnosed with heart failure with reduced ejection fraction (35%). Adherence to this
regimen will help to prevent fluid retention and readmission.

## Medication schedule
| Medication | Dose | Status | Purpose |
|---|---|---|---|
| **Furosemide** | 40 mg every morning | Increased from 20 mg | Diuretic |
| **Lisinopril** | 10 mg daily | Unchanged | ACE inhibitor |
| **Metoprolol succinate** | 25 mg daily | New | Beta blocker |
| **Acetaminophen** | 650 mg every 6 hours if needed | Up to 4 doses a day | Pain relief |

> **Stop taking ibuprofen** and all other NSAIDs. They promote fluid retention.

## Check your zone every morning
| Zone | What you notice | What to do |
|---|---|---|
| **Green** | Weight near 168 lb, breathing as usual | Continue your plan |
| **Yellow** | Up 3 lb in a day or 5 lb in a week, edema, orthopnea, dizziness | Call 555-0142 |
| **Red** | Chest pain, breathlessness at rest, fainting, confusion | **Call 911** |

## Daily routine
- Record your weight before breakfast, on the same scale and in similar clothing.
- Restrict sodium to under 2,000 mg. Canned soup and deli meat are common sources.
- Walk as tolerated, and increase the distance gradually.

## Follow-up
| Appointment | When | Bring |
|---|---|---|
| Basic metabolic panel | Friday, March 13, 8:30 a.m. | This sheet |
| Heart failure clinic | Monday, March 16, 10:00 a.m. | Weight log and pill bottles |
"""

SMALL = """
# Going home with heart failure
### Patient handout

Heart failure means that your heart does not pump as well as it should. These steps can help you
feel better and stay out of the hospital.

## Medicines
- Furosemide 20 mg every morning
- Lisinopril 10 mg every day
- Metoprolol 25 mg every day
- Acetaminophen 650 mg if you have pain

## Healthy habits
- Weigh yourself every day.
- Eat less salt.
- Stay active and get enough rest.

## When to get help
Call the clinic at 555-0142 if you gain 3 pounds in a day or 5 pounds in a week. Call 911 if you
have chest pain or trouble breathing.

## Appointments
You have a blood test on March 13 and a clinic visit on March 16.

> You can do this! Small steps every day make a big difference.
"""


def build() -> SampleTask:
    return SampleTask(
        task_id="discharge-handout",
        sector="Health Care and Social Assistance",
        occupation="Registered Nurses",
        prompt=PROMPT,
        references={"Discharge orders.pdf": pdf(Look("3E4C59"), ORDERS)},
        rubric=RUBRIC,
        baseline=Work(
            {"Heart handout.pdf": pdf(Look("A12D3A", bold=True), BASELINE, size=12.5)},
            Notes(
                "It uses large type and everyday words, and marks every change of medicine.",
                "It says to write the weight down but leaves no place for it.",
                0.88,
            ),
        ),
        large=Work(
            {"Self_Management_Plan.pdf": pdf(Look("1D4E89"), LARGE, size=10)},
            Notes(
                "Every dose is right, and the three zones make clear whom to call.",
                "Words such as orthopnea and NSAIDs, in small type, will lose this patient.",
                0.68,
            ),
            "The handout covers medications, a daily zone check and both follow-up appointments.",
        ),
        small=Work(
            {"handout.pdf": pdf(Look("2F6B4F", bold=True), SMALL, size=12)},
            Notes(
                "The tone is kind and the page is easy to read.",
                "It gives the old furosemide dose of 20 mg and never says to stop ibuprofen.",
                0.15,
            ),
            "I made a simple one-page handout for the patient.",
        ),
    )
