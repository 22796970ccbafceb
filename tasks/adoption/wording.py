"""What must be said wherever a log's figures are shown."""

from blindgrade.tables.problems import counted
from tasks.adoption.figures import CHATS_PER_MILLION, Adoption
from tasks.adoption.models import ChatLog

MODEL_LABELLED = (
    "Adoption is model-labelled and rough: no person checked it, and a chat is often mapped to "
    "the wrong occupation."
)
_MUCH_BY_CHANCE = 0.1
_MANY_REPEATS = 0.01


def method_of(log: ChatLog) -> str:
    decided: dict[str, str] = {
        ChatLog.Filter.EXAMPLES: "by their likeness to built-in examples",
        ChatLog.Filter.MODEL: f"by the system {log.filter_system}",
        ChatLog.Filter.NONE: "with no filter",
    }
    checked = ", which that system chose among" if log.work_filter == ChatLog.Filter.MODEL else ""
    return (
        f"Of {counted(log.judged_chats, 'chat')} in “{log}”, {log.work_chats:,} counted as work, "
        f"{decided[log.work_filter]}. Keywords and {log.embedding_model} found the nearest tasks "
        f"in the {log.onet_release}{checked}."
    )


def sources_of(adoption: Adoption) -> str:
    jobs = f" Jobs are from {adoption.wage_source}." if adoption.wage_source else ""
    return method_of(adoption.log) + jobs


def repeats_warning(repeats: int, *, among: int) -> str:
    if repeats <= among * _MANY_REPEATS:
        return ""
    return (
        f"Repeats: {repeats:,} of {counted(among, 'chat')} opened in the same words as an earlier "
        "one. Each counts in full, so a bot, or a line for every request, can skew the figures."
    )


def depth_warning(adoption: Adoption) -> str:
    rule = f"{CHATS_PER_MILLION} chats per million"
    if adoption.threshold == 1:
        return (
            f"The log is too small for depth: below {1_000_000 // CHATS_PER_MILLION + 1:,} chats, "
            f"a single one passes the bar of {rule}, so depth mostly shows the log’s size."
        )
    if adoption.threshold < CHATS_PER_MILLION:
        return (
            f"Depth is rough: in a log of this size the bar of {rule} is only "
            f"{adoption.threshold} chats, which chance can decide."
        )
    return ""


def chance_warning(adoption: Adoption) -> str:
    if adoption.depth_by_chance < _MUCH_BY_CHANCE:
        return ""
    return (
        "Wrongly mapped chats can fill depth: as many chats on tasks drawn at random would give "
        f"a depth of {adoption.depth_by_chance:.0%}."
    )


def warnings_of(adoption: Adoption) -> list[str]:
    return [*limits_on(adoption), *gaps_in(adoption.log)]


def limits_on(adoption: Adoption) -> list[str]:
    """Those that make a whole figure unusable."""
    limits = {
        "No chat was mapped as work, so there are no shares.": not adoption.log.mapped_chats,
        depth_warning(adoption): True,
        chance_warning(adoption): True,
        "Representation needs BLS’s wage workbook: add it with `blindgrade import occupations`.": (
            not adoption.employment
        ),
    }
    return [limit for limit, applies in limits.items() if limit and applies]


def gaps_in(log: ChatLog) -> list[str]:
    foreign = counted(log.not_english, "chat")
    gaps = {
        "The built-in filter drops most bare coding questions, so computing is understated and "
        "the rest overstated.": log.work_filter == ChatLog.Filter.EXAMPLES,
        repeats_warning(log.repeats, among=log.chats): True,
        f"Not in English, it seems: {foreign}. Unless the embedding model reads other languages, "
        "their mapping is noise.": log.not_english and log.any_language,
        f"Left out: {foreign} that seemed not to be in English.": (
            log.not_english and not log.any_language
        ),
        f"Left out: {counted(log.undecided, 'chat')} that {log.filter_system} would not judge.": (
            log.undecided
        ),
        f"In no share: {counted(log.unmapped, 'work chat')} that no task fitted.": log.unmapped,
        f"Left out: {counted(log.bad_lines, 'line')} with no readable chat.": log.bad_lines,
    }
    return [gap for gap, applies in gaps.items() if gap and applies]
