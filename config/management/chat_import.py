"""`import chats`."""

from pathlib import Path
from shlex import quote
from typing import Any

from blindgrade.embedding.chat_logs import Survey, survey_log
from blindgrade.embedding.model_files import find_model, require_extra
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from config.management.base import say
from config.management.cap_options import caps_in
from config.management.generation_report import describe_caps, describe_spend
from config.management.stage_progress import stage_progress
from config.management.study_actions.waiting import is_confirmed
from tasks.adoption.figures import Adoption
from tasks.adoption.importing import Judge, check_name, import_chats
from tasks.adoption.logs import find_log
from tasks.adoption.mapping import Catalogue
from tasks.adoption.wording import MODEL_LABELLED, method_of, repeats_warning, warnings_of
from tasks.inference.caps import Caps, how_caps_can_be_passed
from tasks.inference.configurations import lacks_key
from tasks.inference.spend import spend_of
from tasks.sources.generating.systems import any_system_named, configuration_of


def run_chat_import(path: Path, *, dry_run: bool, options: dict[str, Any]) -> None:
    if not 0 <= options["threads"] <= 1024:
        raise Refusal("--threads is from 1 to 1,024.")
    unfinished = check_name(options["name"])
    caps = caps_in(options, unfinished=unfinished.batch if unfinished else None)
    judge = _judge(options["system"], caps)
    if not dry_run:
        require_extra()
        Catalogue.current()  # or its refusal, before a long file is read
    say(f"Reading {path}…")
    survey = survey_log(path, field=options["field"])
    _describe(survey, any_language=options["any_language"])
    if dry_run:
        return
    model = find_model(options["embedding_model"], say=say)
    if unfinished:
        say(f"“{unfinished}” is unfinished, with {counted(unfinished.chats_done, 'chat')} done.")
    if judge:
        _confirm(judge, is_sure=options["yes"])
    try:
        log = import_chats(
            path=path,
            survey=survey,
            name=options["name"],
            field=options["field"],
            model=model,
            any_language=options["any_language"],
            threads=options["threads"],
            all_work=options["all_work"],
            judge=judge,
            stage=stage_progress,
        )
    except KeyboardInterrupt:
        say("\nStopped. The same command goes on from here.")
        raise
    finally:
        if judge and (begun := find_log(options["name"])) and begun.batch:
            say(describe_spend(spend_of(begun.batch.calls.all())))
    say(f"{method_of(log)} {MODEL_LABELLED} No chat was kept.")
    for warning in warnings_of(Adoption(log)):
        say(f"Warning: {warning}")
    say(f"For the figures: blindgrade chats export {quote(log.name)} major-groups")


def _describe(survey: Survey, *, any_language: bool) -> None:
    say(f"It has {counted(survey.chats, 'chat')} and {counted(survey.bad_lines, 'bad line')}.")
    for fault in survey.faults:
        say(f"  {fault}")
    fields = (f"“{name}” in {counted(count, 'line')}" for name, count in survey.fields.items())
    say(f"The user’s words are read from the field {', '.join(fields)}.")
    if survey.not_english:
        fate = "mapped all the same" if any_language else "left out without --any-language"
        say(f"Not in English, it seems, and {fate}: {counted(survey.not_english, 'chat')}.")
    if warning := repeats_warning(survey.repeats, among=survey.chats):
        say(warning)


def _judge(name: str | None, caps: Caps) -> Judge | None:
    if not name:
        if caps != Caps():
            raise Refusal("A cap is for the model filter. Name its model with --system NAME.")
        return None
    system = any_system_named(name)
    configuration = configuration_of(system)
    caps.check_can_hold([configuration])
    if lacks_key(configuration.unpriced):
        raise Refusal(
            f"The variable {configuration.unpriced.key_variable} is not set. Chats never go to a "
            "worker, so this command calls the model itself: set it here."
        )
    return Judge(system.name, configuration, caps)


def _confirm(judge: Judge, *, is_sure: bool) -> None:
    say(
        f"What users wrote in every chat, work or not, will be sent to {judge.configuration.host}. "
        "Blindgrade keeps none of it, but that provider may."
    )
    say(describe_caps(judge.caps, each="request"))
    if judge.caps != Caps() and (gap := how_caps_can_be_passed(judge.configuration)):
        say(gap)
    if not (is_sure or is_confirmed("Send them?")):
        raise Refusal("Nothing was sent.")
