"""A small synthetic catalogue of tasks, chat logs for it, and mappings with chosen totals."""

import json
from functools import cache

from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.model_files import find_model
from tasks.adoption.models import ChatLog, TaskUse
from tasks.occupations.models import OnetOccupation, OnetTask, Wage

TASKS = {
    ("29-1141.00", "Registered Nurses"): [
        "Chart patients' vital signs and symptoms.",
        "Give medicines to patients and watch for side effects.",
        "Teach patients how to care for wounds after leaving hospital.",
    ],
    ("29-1141.03", "Critical Care Nurses"): ["Adjust ventilators in intensive care."],
    ("13-2011.00", "Accountants and Auditors"): [
        "Prepare corporate tax returns.",
        "Reconcile ledgers with bank statements.",
        "Audit financial statements for errors.",
        "Post journal entries at the close of the month.",
    ],
    ("13-1021.00", "Farm Buyers"): ["Buy grain from farms."],
    ("13-1023.00", "Purchasing Agents"): ["Negotiate prices with suppliers."],
    ("15-1252.00", "Software Developers"): [
        "Find and fix bugs in source code.",
        "Design databases and server software.",
        "Write automated tests for programs.",
    ],
}
"""Their numbers run from 1, in this order."""
JOBS = [
    ("00-0000", "All Occupations", "total", 1000),
    ("13-0000", "Business", "major", 200),
    ("15-0000", "Computing", "major", 50),
    ("29-0000", "Health", "major", 250),
    ("13-1020", "Buyers and Purchasing Agents", "detailed", 20),
    ("13-2011", "Accountants and Auditors", "detailed", 100),
    ("15-1252", "Software Developers", "detailed", None),
    ("29-1141", "Registered Nurses", "detailed", 125),
]


@cache
def encoder():
    """The real default model, which is fetched from the Hub once."""
    return Encoder(find_model(), threads=1)


def add_catalogue():
    for (code, title), statements in TASKS.items():
        occupation = OnetOccupation.objects.create(code=code, title=title)
        for statement in statements:
            number = OnetTask.objects.count() + 1
            OnetTask.objects.create(number=number, occupation=occupation, statement=statement)
    for code, title, level, jobs in JOBS:
        Wage.objects.create(soc_code=code, title=title, level=level, employment=jobs)


def mapped_log(uses=None, *, name="Chats", chats=1000, **fields):
    """`uses` has the chats and the weight of each task, by its number."""
    uses = uses or {}
    log = ChatLog.objects.create(
        name=name,
        method=1,
        onet_release="O*NET 30.1 Database",
        embedding_model="an-embedder",
        embedding_digest="0" * 64,
        task_counts={code: len(statements) for (code, _), statements in TASKS.items()},
        chats=chats,
        work_chats=round(sum(weight for _, weight in uses.values())) + fields.get("unmapped", 0),
        **{"chats_done": chats, "not_english": 0, "bad_lines": 0, "work_filter": "examples"}
        | fields,
    )
    for number, (count, weight) in uses.items():
        task = OnetTask.objects.get(number=number)
        code = task.occupation.code
        TaskUse.objects.create(log=log, onet_task=task, onet_code=code, chats=count, weight=weight)
    return log


def write_log(path, texts):
    lines = (json.dumps({"messages": [{"role": "user", "content": text}]}) for text in texts)
    path.write_text("\n".join(lines))
    return path
