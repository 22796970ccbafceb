"""What must be said wherever a log's figures are shown."""

from blindgrade.tables.problems import counted
from tasks.adoption.figures import CHATS_PER_MILLION, Adoption
from tasks.adoption.models import ChatLog

MODEL_LABELLED = (
    "Adoption is model-labelled and rough: no person checked it, and a chat is often mapped to "
    "the wrong occupation."
)


def method_of(log: ChatLog) -> str:
    decided: dict[str, str] = {
        ChatLog.Filter.EXAMPLES: "by their likeness to built-in examples",
        ChatLog.Filter.MODEL: f"by the system {log.filter_system}",
        ChatLog.Filter.NONE: "with no filter",
    }
    return (
        f"Of {counted(log.judged_chats, 'chat')} in “{log}”, {log.work_chats:,} counted as work, "
        f"{decided[log.work_filter]}. {log.embedding_model} mapped each to its nearest O*NET tasks."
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


def warnings_of(adoption: Adoption) -> list[str]:
    return [*limits_on(adoption), *gaps_in(adoption.log)]


def limits_on(adoption: Adoption) -> list[str]:
    """Those that make a whole figure unusable."""
    limits = {
        "No chat counted as work, so there are no shares.": not adoption.log.work_chats,
        depth_warning(adoption): True,
        "Representation needs BLS’s wage workbook: add it with `blindgrade import occupations`.": (
            not adoption.employment
        ),
    }
    return [limit for limit, applies in limits.items() if limit and applies]


def gaps_in(log: ChatLog) -> list[str]:
    gaps = {
        f"Not in English, it seems: {counted(log.not_english, 'chat')}. Unless the embedding "
        "model reads other languages, their mapping is noise.": log.not_english,
        f"Left out: {counted(log.undecided, 'chat')} that {log.filter_system} would not judge.": (
            log.undecided
        ),
        f"Left out: {counted(log.bad_lines, 'line')} with no readable chat.": log.bad_lines,
    }
    return [gap for gap, count in gaps.items() if count]
