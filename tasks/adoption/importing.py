"""Mapping a log in steps. Each adds to the totals, so an import that stops can go on."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path

from django.db import IntegrityError, transaction

from accounts import audit
from accounts.models import Person
from accounts.names import clean_name
from blindgrade.embedding.chat_logs import Chat, Survey, read_log
from blindgrade.embedding.encoder import Encoder, Vectors
from blindgrade.embedding.matching import METHOD, Matcher
from blindgrade.embedding.model_files import ModelFiles
from blindgrade.embedding.work_filter import WorkFilter, examples
from blindgrade.errors import Refusal
from tasks.adoption.filter_prompt import Question
from tasks.adoption.logs import find_log
from tasks.adoption.mapping import Catalogue, vectors_folder
from tasks.adoption.models import ChatLog, TaskUse
from tasks.inference.batches import create_batch, resume_batch
from tasks.inference.caps import Caps
from tasks.inference.models import Configuration
from tasks.occupations.sources import releases

CHATS_A_STEP = 160
Stage = Callable[[str, int, str], AbstractContextManager[Callable[[int], object]]]
"""Shows progress. It takes a stage's name, its total and their unit."""
Places = Sequence[int]
"""A work chat's tasks in the catalogue."""


@dataclass(frozen=True)
class Judge:
    """A language model that picks out the work and its tasks. Every chat goes to its provider."""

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
    model: ModelFiles,
    field: str = "",
    any_language: bool = False,
    threads: int = 0,
    all_work: bool = False,
    judge: Judge | None = None,
    stage: Stage = lambda *_: nullcontext(lambda _: None),
    actor: Person | None = None,
) -> ChatLog:
    """`survey` is `survey_log`'s, of the same file and field."""
    unfinished, catalogue = check_name(name), Catalogue.current()
    if survey.not_english == survey.chats and not any_language:
        raise Refusal(
            "No chat seems to be in English. Give --any-language, and an --embedding-model that "
            "reads their language."
        )
    encoder = Encoder(model, threads=threads)
    kind = ChatLog.Filter("model" if judge else "none" if all_work else "examples")
    decider = judge.configuration.pk if judge else kind if all_work else examples()
    method = [METHOD, survey.digest, encoder.digest, decider, any_language, vars(catalogue)]
    recipe = hashlib.sha256(json.dumps(method).encode()).hexdigest()
    if unfinished and unfinished.recipe != recipe:
        raise Refusal(
            f"“{unfinished}” was begun with other chats, options or O*NET tasks, or by another "
            "version. Give the same ones to go on, or delete it with `blindgrade chats delete`."
        )
    with stage(
        "Embedding O*NET’s tasks", len(catalogue.ids) + len(catalogue.about), "text"
    ) as advance:
        matcher = catalogue.matcher(encoder, advance)
    rule = WorkFilter(encoder, cache=vectors_folder()) if kind == ChatLog.Filter.EXAMPLES else None
    log = unfinished or ChatLog(
        name=clean_name(name, of="chat log"),
        method=METHOD,
        onet_release=releases().onet,
        embedding_model=encoder.name,
        embedding_digest=encoder.digest,
        work_filter=kind,
        filter_system=judge.name if judge else "",
        task_counts=dict(Counter(catalogue.codes)),
        chats=survey.chats,
        not_english=survey.not_english,
        any_language=any_language,
        repeats=survey.repeats,
        bad_lines=survey.bad_lines,
        recipe=recipe,
    )
    _begin(log, judge, actor)
    with stage("Mapping chats", log.chats - log.chats_done, "chat") as advance:
        for chats in _steps(path, field, log):
            kept = [chat for chat in chats if chat.seems_english or any_language]
            vectors = encoder.encode([chat.text for chat in kept])
            if judge:
                work, undecided = _ask(judge, log, kept, vectors, catalogue, matcher)
            else:
                are_work = rule.is_work(vectors) if rule else [True] * len(kept)
                found = compress(zip(kept, vectors, strict=True), are_work)
                work, undecided = [matcher.nearest(_keywords(c), v) for c, v in found], 0
            _add(log, chats, work, catalogue, undecided=undecided, actor=actor)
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


def _keywords(chat: Chat) -> str:
    """A word of another language would match only by accident."""
    return chat.text if chat.seems_english else ""


def _ask(
    judge: Judge,
    log: ChatLog,
    chats: Sequence[Chat],
    vectors: Vectors,
    catalogue: Catalogue,
    matcher: Matcher,
) -> tuple[list[Places], int]:
    """The tasks of each work chat, and how many chats are undecided."""
    # The providers' libraries take seconds to load.
    from tasks.adoption.model_filter import verdicts_on  # noqa: PLC0415

    assert log.batch
    offers = [matcher.candidates(_keywords(c), v) for c, v in zip(chats, vectors, strict=True)]
    questions = [
        Question(chat.text, [catalogue.in_words(place) for place in places])
        for chat, places in zip(chats, offers, strict=True)
    ]
    verdicts = verdicts_on(questions, judge.configuration, log.batch)
    work: list[Places] = [
        [places[number - 1] for number in verdict.chosen]
        for verdict, places in zip(verdicts, offers, strict=True)
        if verdict and verdict.is_work
    ]
    return work, verdicts.count(None)


@transaction.atomic
def _add(
    log: ChatLog,
    chats: Sequence[Chat],
    work: Sequence[Places],
    catalogue: Catalogue,
    *,
    undecided: int,
    actor: Person | None,
) -> None:
    as_left = ChatLog.objects.select_for_update().filter(pk=log.pk, last_line=log.last_line)
    if not as_left.first():
        raise Refusal(f"“{log}” was deleted, or another import is mapping it. This one stops.")
    weights = defaultdict(list)
    for places in work:
        for place, weight in catalogue.shares(places).items():
            weights[place].append(weight)
    ids = [catalogue.ids[place] for place in weights]
    earlier = {use.onet_task_id: use for use in log.uses.filter(onet_task__in=ids)}
    uses = []
    for place in sorted(weights):  # the rows' order must not show which came from one chat
        use = TaskUse(log=log, onet_task_id=catalogue.ids[place], onet_code=catalogue.codes[place])
        before = earlier.get(use.onet_task_id) or TaskUse(chats=0, weight=0)
        use.chats = before.chats + len(weights[place])
        use.weight = before.weight + sum(weights[place])
        uses.append(use)
    TaskUse.objects.bulk_create(
        uses,
        update_conflicts=True,
        unique_fields=["log", "onet_task"],
        update_fields=["chats", "weight"],
    )
    log.last_line = chats[-1].line
    log.chats_done += len(chats)
    log.work_chats += len(work)
    log.unmapped += sum(not places for places in work)
    log.undecided += undecided
    if log.is_finished:
        log.recipe = ""
        audit.record("chats.imported", actor=actor, name=log.name, chats=log.chats)
    log.save(
        update_fields=["last_line", "chats_done", "work_chats", "unmapped", "undecided", "recipe"]
    )
