"""Mapping a log in steps. Each adds to the totals, so an import that stops can go on."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from django.db import IntegrityError, transaction

from accounts import audit
from accounts.models import Person
from accounts.names import clean_name
from blindgrade.embedding.chat_logs import Chat, Survey, read_log
from blindgrade.embedding.encoder import Encoder
from blindgrade.embedding.model_files import DEFAULT_MODEL, find_model
from blindgrade.embedding.work_filter import WorkFilter, examples
from blindgrade.errors import Refusal
from tasks.adoption.logs import find_log
from tasks.adoption.mapping import Catalogue, Mapper, Shares, vectors_folder
from tasks.adoption.models import ChatLog, TaskUse
from tasks.inference.batches import create_batch, resume_batch
from tasks.inference.caps import Caps
from tasks.inference.models import Configuration

CHATS_A_STEP = 160
Stage = Callable[[str, int, str], AbstractContextManager[Callable[[int], object]]]
"""Shows progress. It takes a stage's name, its total and their unit."""


@dataclass(frozen=True)
class Judge:
    """A language model that tells work from the rest. Every chat is sent to its provider."""

    name: str
    configuration: Configuration
    caps: Caps


def check_name(name: str) -> ChatLog | None:
    """The unfinished log of this name, if there is one."""
    log = find_log(clean_name(name, of="chat log"))
    if log and log.is_finished:
        raise Refusal(
            f"There is already a chat log named “{log}”. Choose another name, or delete it with "
            "`blindgrade chats delete`."
        )
    return log


def import_chats(
    *,
    path: Path,
    survey: Survey,
    name: str,
    field: str = "",
    model: str = DEFAULT_MODEL,
    threads: int = 0,
    all_work: bool = False,
    judge: Judge | None = None,
    stage: Stage = lambda *_: nullcontext(lambda _: None),
    actor: Person | None = None,
) -> ChatLog:
    """`survey` is `survey_log`'s, of the same file and field."""
    unfinished, catalogue = check_name(name), Catalogue.current()
    encoder = Encoder(find_model(model), threads=threads)
    kind = ChatLog.Filter("model" if judge else "none" if all_work else "examples")
    decider = judge.configuration.pk if judge else kind if all_work else examples()
    method = [survey.digest, encoder.digest, decider, catalogue.ids, catalogue.statements]
    recipe = hashlib.sha256(json.dumps(method).encode()).hexdigest()
    if unfinished and unfinished.recipe != recipe:
        raise Refusal(
            f"“{unfinished}” was begun with other chats, another model or filter, or other O*NET "
            "tasks. Give the same ones to go on, or delete it with `blindgrade chats delete`."
        )
    with stage("Embedding O*NET’s tasks", len(catalogue.ids), "task") as advance:
        mapper = Mapper(catalogue, encoder, advance)
    rule = WorkFilter(encoder, cache=vectors_folder()) if kind == ChatLog.Filter.EXAMPLES else None
    log = unfinished or ChatLog(
        name=clean_name(name, of="chat log"),
        method=1,
        embedding_model=encoder.name,
        embedding_digest=encoder.digest,
        work_filter=kind,
        filter_system=judge.name if judge else "",
        task_counts=dict(Counter(catalogue.codes)),
        chats=survey.chats,
        not_english=survey.not_english,
        bad_lines=survey.bad_lines,
        recipe=recipe,
    )
    _begin(log, judge, actor)
    with stage("Mapping chats", log.chats - log.chats_done, "chat") as advance:
        for chats in _steps(path, field, log):
            verdicts = _ask(judge, log, chats) if judge else [True] * len(chats)
            kept = [chat for chat, is_work in zip(chats, verdicts, strict=True) if is_work]
            vectors = encoder.encode([chat.text for chat in kept])
            shares = mapper.shares_of(vectors, lines=[chat.line for chat in kept])
            if rule:
                shares = [one for one, ok in zip(shares, rule.is_work(vectors), strict=True) if ok]
            _add(log, chats, shares, undecided=verdicts.count(None), actor=actor)
            advance(len(chats))
    return log


def _begin(log: ChatLog, judge: Judge | None, actor: Person | None) -> None:
    try:
        with transaction.atomic():
            if judge and log.batch_id:
                resume_batch(batch_id=log.batch_id, caps=judge.caps)
            elif judge:
                judge.caps.check_can_hold([judge.configuration])
                log.batch = create_batch(caps=judge.caps)
            if not log.pk:
                log.save()
            host = judge.configuration.host if judge else None
            audit.record("chats.import-started", actor=actor, name=log.name, host=host)
    except IntegrityError:
        raise Refusal(f"Another import has just begun a chat log named “{log}”.") from None


def _steps(path: Path, field: str, log: ChatLog) -> Iterator[list[Chat]]:
    """Chats that were added to the file since its survey are left out."""
    lines = read_log(path, field=field, after_line=log.last_line)
    chats = (one for one in lines if isinstance(one, Chat))
    while left := log.chats - log.chats_done:
        if not (step := list(islice(chats, min(CHATS_A_STEP, left)))):
            raise Refusal(f"{path} changed while it was read. Delete “{log}”, and import a copy.")
        yield step


def _ask(judge: Judge, log: ChatLog, chats: Sequence[Chat]) -> Sequence[bool | None]:
    # The providers' libraries take seconds to load.
    from tasks.adoption.model_filter import verdicts_on  # noqa: PLC0415

    assert log.batch
    return verdicts_on([chat.text for chat in chats], judge.configuration, log.batch)


@transaction.atomic
def _add(
    log: ChatLog,
    chats: Sequence[Chat],
    shares: Sequence[Shares],
    *,
    undecided: int,
    actor: Person | None,
) -> None:
    as_left = ChatLog.objects.select_for_update().filter(pk=log.pk, last_line=log.last_line)
    if not as_left.first():
        raise Refusal(f"“{log}” was deleted, or another import is mapping it. This one stops.")
    weights = defaultdict(list)
    for chat in shares:
        for task_id, weight in chat.items():
            weights[task_id].append(weight)
    earlier = {use.onet_task_id: use for use in log.uses.filter(onet_task__in=list(weights))}
    uses = []
    for task_id in sorted(weights):  # the rows' order must not show which came from one chat
        before = earlier.get(task_id) or TaskUse(chats=0, weight=0)
        count, weight = before.chats + len(weights[task_id]), before.weight + sum(weights[task_id])
        uses.append(TaskUse(log=log, onet_task_id=task_id, chats=count, weight=weight))
    TaskUse.objects.bulk_create(
        uses,
        update_conflicts=True,
        unique_fields=["log", "onet_task"],
        update_fields=["chats", "weight"],
    )
    log.last_line = chats[-1].line
    log.chats_done += len(chats)
    log.work_chats += len(shares)
    log.undecided += undecided
    if log.is_finished:
        log.recipe = ""
        audit.record("chats.imported", actor=actor, name=log.name, chats=log.chats)
    log.save(update_fields=["last_line", "chats_done", "work_chats", "undecided", "recipe"])
