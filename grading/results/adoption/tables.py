"""The columns are public: add to the end, and never rename."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from grading.results.adoption.comparing import Beside, beside
from grading.results.exports.columns import Cell, Columns, Sheet, constant, probability, sheet
from grading.results.exports.shared import standing, with_rates
from grading.results.loading import Results
from tasks.adoption.figures import Adoption, Use
from tasks.adoption.wording import depth_warning
from tasks.occupations.models import OnetOccupation

_USE: Columns[Use] = {
    "chat_weight": attrgetter("weight"),
    "chat_share": lambda use: probability(use.share),
    "employment_share": lambda use: probability(use.employment_share),
    "representation": attrgetter("representation"),
    "representation_low": attrgetter("representation_low"),
    "representation_high": attrgetter("representation_high"),
    "representation_by_chance": attrgetter("representation_by_chance"),
    "onet_tasks": attrgetter("tasks"),
    "onet_tasks_in_use": attrgetter("tasks_in_use"),
    "depth": attrgetter("depth"),
}


def major_groups(adoption: Adoption) -> Sheet:
    columns: Columns[Use] = {
        "soc_code": attrgetter("code"),
        "major_group": attrgetter("title"),
        **_USE,
        "occupations": lambda use: len(use.members),
        "reaching_25": lambda use: use.reaching[0],
        "reaching_50": lambda use: use.reaching[1],
        "reaching_75": lambda use: use.reaching[2],
        **_ending(adoption),
    }
    return sheet(columns, [*adoption.major_groups, adoption.overall])


def occupations(adoption: Adoption) -> Sheet:
    columns: Columns[Use] = {"soc_code": attrgetter("code"), "occupation": attrgetter("title")}
    return sheet({**columns, **_USE, **_ending(adoption)}, adoption.occupations.values())


def onet_tasks(adoption: Adoption) -> Sheet:
    titles = dict(OnetOccupation.objects.values_list("code", "title"))
    columns: Columns[Any] = {
        "onet_task_id": attrgetter("onet_task.number"),
        "onet_code": attrgetter("onet_code"),
        "occupation": lambda use: titles.get(use.onet_code),
        "statement": attrgetter("onet_task.statement"),
        "chats": attrgetter("chats"),
        "chat_weight": attrgetter("weight"),
        "in_use": lambda use: use.chats >= adoption.threshold,
        **_ending(adoption),
    }
    uses = adoption.log.uses.select_related("onet_task")
    return sheet(columns, list(uses.order_by("-chats", "onet_task__number")))


LOG_TABLES: dict[str, Callable[[Adoption], Sheet]] = {
    "major-groups": major_groups,
    "occupations": occupations,
    "onet-tasks": onet_tasks,
}


def beside_win_rates(results: Results, adoption: Adoption) -> Sheet:
    def if_known(cell: Callable[[Use], Cell]) -> Callable[[Beside], Cell]:
        return lambda row: cell(row.use) if row.use else None

    def of_group(cell: Callable[[Use], Cell]) -> Callable[[Beside], Cell]:
        return lambda row: cell(row.major_group) if row.major_group else None

    columns: Columns[Beside] = {
        "system": attrgetter("record.system"),
        "baseline": attrgetter("record.baseline"),
        "occupation": attrgetter("record.group"),
        "soc_code": if_known(attrgetter("code")),
        "soc_title": if_known(attrgetter("title")),
        "tasks": attrgetter("record.rates.win.tasks"),
        "grades": attrgetter("record.rates.win.grades"),
        **with_rates("", attrgetter("record.rates")),
        **{name: if_known(cell) for name, cell in _USE.items()},
        "major_group": of_group(attrgetter("title")),
        **{f"group_{name}": of_group(_USE[name]) for name in _USE if "representation" in name},
        **_ending(adoption),
        **standing(results),
        "note": attrgetter("record.note"),
    }
    return sheet(columns, beside(results, adoption))


def _ending(adoption: Adoption) -> Columns[Any]:
    log = adoption.log
    about: dict[str, Cell] = {
        "chat_log": log.name,
        "log_chats": log.judged_chats,
        "log_work_chats": log.work_chats,
        "log_unmapped": log.unmapped,
        "log_undecided": log.undecided,
        "log_not_english": log.not_english,
        "log_repeats": log.repeats,
        "log_bad_lines": log.bad_lines,
        "depth_threshold": adoption.threshold,
        "depth_by_chance": probability(adoption.depth_by_chance),
        "log_is_small_for_depth": bool(depth_warning(adoption)),
        "mapping": "model-labelled",
        "method": log.method,
        "embedding_model": log.embedding_model,
        "any_language": log.any_language,
        "work_filter": log.work_filter,
        "filter_system": log.filter_system,
        "onet_release": log.onet_release,
        "wage_source": adoption.wage_source,
    }
    return {name: constant(value) for name, value in about.items()}
