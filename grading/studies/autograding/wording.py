"""A plan in the words that the page and the command share."""

from blindgrade.tables.problems import counted
from grading.autograder.models import Round
from grading.autograder.planning import Plan
from grading.studies.autograding.families import family_warning


def shares_in_words(plan: Plan) -> list[str]:
    total = counted(len(plan.subjects), plan.noun)
    return [
        f"“{share.member.name}” has done {len(share.done):,} of {total}, "
        f"and has {len(share.to_do):,} to do."
        for share in plan.shares
    ]


def why_nothing_to_do(plan: Plan) -> str:
    if plan.subjects:
        return f"Every {plan.noun} is done, so there is nothing to pay for."
    if plan.kind == Round.Kind.SORTING:
        return "No expert has written a critique of work that lost, so there is nothing to sort."
    return "No comparison can be shown yet, so there is nothing to judge."


def warnings_of(plan: Plan) -> list[str]:
    if plan.kind == Round.Kind.SORTING:
        return []
    members = [share.member for share in plan.shares]
    warnings = [
        family_warning(plan.study, name=one.name, configuration=one.configuration)
        for one in members
    ]
    if plan.not_showable:
        warnings.append(
            f"Left out: {counted(plan.not_showable, 'comparison')} excluded, withheld or waiting "
            "for a file. Start again once graders can be given them."
        )
    return list(filter(None, warnings))
