"""Short replies to customers, which are as good as the number of facts that they give."""

import random
from dataclasses import dataclass

from config.operations.demo.samples.layout import LARGE

SYSTEM, TASKS = LARGE, 72
_MATTERS = {
    "Customer Service Representatives": "delivery",
    "Property Managers": "boiler repair",
    "Travel Agents": "ferry crossing",
}
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_CAUSES = ("a storm", "a missing part", "staff illness", "a booking error")
_PADDING = (
    "We truly value your custom, and we understand how frustrating a change of plan can be. "
    "Our whole team is committed to the highest standards, and we thank you for your patience."
)


@dataclass(frozen=True)
class Reply:
    text: str
    missing: list[str]
    is_padded: bool


@dataclass(frozen=True)
class ReplyTask:
    task_id: str
    occupation: str
    prompt: str
    baseline: Reply
    system: Reply


def reply_tasks() -> list[ReplyTask]:
    """The same every time."""
    return [_task(number) for number in range(1, TASKS + 1)]


def _task(number: int) -> ReplyTask:
    draw = random.Random(number)
    occupation, matter = list(_MATTERS.items())[number % len(_MATTERS)]
    facts = {
        "the cause": f"The cause was {draw.choice(_CAUSES)}.",
        "the new day": f"It is now set for {draw.choice(_DAYS)}.",
        "the refund": f"We have refunded ${draw.randrange(10, 60, 5)}.",
        "the reference": f"Your reference is {draw.randrange(10_000, 99_999)}.",
    }

    def reply(*, slips: float, pads: float) -> Reply:
        missing = [name for name in facts if draw.random() < slips]
        is_padded = draw.random() < pads
        given = " ".join(fact for name, fact in facts.items() if name not in missing)
        text = f"We are sorry that your {matter} is delayed. {given}\n\n{_PADDING * is_padded}"
        return Reply(text.strip(), missing, is_padded)

    listed = "\n".join(f"- {fact}" for fact in facts.values())
    prompt = f"Tell a customer briefly that their {matter} is delayed. Give each fact:\n\n{listed}"
    baseline, system = reply(slips=0.15, pads=0), reply(slips=0.25, pads=0.8)
    return ReplyTask(f"reply-{number:02}", occupation, prompt, baseline, system)
