"""Chat logs that `blindgrade import chats` has mapped. Every mapping is model-labelled."""

from django.http import HttpResponseBase
from rest_framework.serializers import DateTimeField

from config.api.endpoints import BYTES, CSV, JSON, Call, Routes
from config.api.fields import Choice, Flag, Id, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from config.api.resources.results import Judges, results_asked_in
from grading.models import Study
from grading.results.adoption.downloads import FILE_FORMATS, log_file, study_file
from grading.results.adoption.tables import LOG_TABLES
from grading.results.charts import PICTURE_TYPES
from tasks.adoption import models
from tasks.adoption.logs import delete_log

route = Routes("Adoption")
_LOG = "chat-logs/<int:chat_log>/"
_FILES = {
    **CSV,
    JSON: {"type": "array", "items": {"type": "object"}},
    **dict.fromkeys(PICTURE_TYPES.values(), BYTES),
}


class ChatLog(Shape):
    """The totals of a model-labelled mapping. No chat is kept."""

    id = Id()
    name = Text()
    is_finished = Flag(help_text="It has no figures until then.")
    chats = Whole()
    chats_done = Whole()
    work_chats = Whole()
    unmapped = Whole(help_text="Work chats for which the filter's model found no task.")
    undecided = Whole(help_text="Chats that the filter's model would not judge.")
    not_english = Whole()
    any_language = Flag(help_text="Without it, chats that are not in English are left out.")
    repeats = Whole(help_text="Chats that open as an earlier one does.")
    bad_lines = Whole()
    method = Whole(help_text="The version of the mapping. Compare only logs that share it.")
    onet_release = Text()
    embedding_model = Text()
    embedding_digest = Text()
    work_filter = Choice(models.ChatLog.Filter.values)
    filter_system = Text()
    created_at = DateTimeField()


class AdoptionQuery(Judges):
    system_name = Text(required=False, help_text="For a chart. By default the best.")


@route("GET chat-logs/", query=Paging, gives=page_of(ChatLog))
def list_chat_logs(call: Call) -> Page[models.ChatLog]:
    """The chat logs.

    They are added on the command line, since an upload would put the chats on the server's disk.
    """
    return call.page(models.ChatLog.objects.defer("task_counts"))


@route(f"GET {_LOG}", gives=ChatLog)
def get_chat_log(call: Call, chat_log: models.ChatLog) -> models.ChatLog:
    """One chat log."""
    return chat_log


@route(f"DELETE {_LOG}")
def delete_chat_log(call: Call, chat_log: models.ChatLog) -> None:
    """Delete a chat log's mapping."""
    delete_log(log=chat_log, actor=call.actor)


@route(
    f"GET {_LOG}<slug:log_table>.<slug:file_format>",
    downloads=_FILES,
    choices={"log_table": LOG_TABLES, "file_format": FILE_FORMATS},
)
def download_chat_log_table(
    call: Call, chat_log: models.ChatLog, log_table: str, file_format: str
) -> HttpResponseBase:
    """Representation and depth.

    Only `major-groups` also comes as a chart.
    """
    return log_file(chat_log, table=log_table, format=file_format, actor=call.actor).attached()


@route(
    "GET studies/<int:study>/results/adoption/<int:chat_log>.<slug:file_format>",
    query=AdoptionQuery,
    downloads=_FILES,
    choices={"file_format": FILE_FORMATS},
    imported_too=True,
)
def download_adoption(
    call: Call, study: Study, chat_log: models.ChatLog, file_format: str
) -> HttpResponseBase:
    """Each occupation's win rate beside its use, as a table or a chart.

    It is recorded as a look at the results.
    """
    results, system = results_asked_in(call, study), call.query.get("system_name", "")
    made = study_file(results, chat_log, format=file_format, system=system, actor=call.actor)
    return made.attached()
