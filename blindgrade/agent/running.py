"""The agent: a model, a request and a sandbox, turn by turn."""

from collections.abc import Sequence

from pydantic_ai.models import ModelRequestParameters

from blindgrade.agent import prompts
from blindgrade.agent.cleaning import storable
from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.conversation import Conversation
from blindgrade.agent.events import ContextShortened, Ended, Event, Prompted, Responded, ToolRan
from blindgrade.agent.failures import InfrastructureFailure, RequestTooLarge, RequestTooLong
from blindgrade.agent.journal import Journal, Retaining
from blindgrade.agent.materials import Picture, ReferenceFile
from blindgrade.agent.outcome import Ending, Outcome, ending_of, outcome_of
from blindgrade.agent.providers import context_size
from blindgrade.agent.scaffold import Scaffold
from blindgrade.agent.sending import Request, send
from blindgrade.agent.text_only import answer_in_text
from blindgrade.agent.tools import CUT_OFF, Tools, not_run
from blindgrade.errors import Refusal
from blindgrade.sandbox import Sandbox, SandboxError, WorkLimits, describe_sandbox

MOST_CUT_REPLIES_IN_A_ROW = 3


def run_agent(
    *,
    request: str,
    references: Sequence[ReferenceFile] = (),
    configuration: ModelConfiguration,
    scaffold: Scaffold,
    sandbox: Sandbox | None,
    journal: Journal,
) -> Outcome:
    """Have the model do the request, or go on from where the journal's events end.

    The sandbox must be open and fresh, made with `work_limits(scaffold)`, and may be None if the
    scaffold has no tools. This writes the reference files into it; the caller collects
    deliverable_files/ afterwards. Whatever is returned is the model's own result. Otherwise this
    raises Stopped, FatalFailure or InfrastructureFailure.
    """
    if not scaffold.tools:
        return answer_in_text(request, references, configuration, scaffold, journal)
    if sandbox is None:
        raise Refusal("A model with tools needs a sandbox. Without one, turn its tools off.")
    try:
        for file in references:
            with file.open() as content:
                sandbox.write(f"reference_files/{file.name}", content)
        return _Run(configuration, scaffold, sandbox, journal).to_the_end(request, references)
    except SandboxError as error:
        raise InfrastructureFailure(str(error)) from error


def work_limits(scaffold: Scaffold) -> WorkLimits:
    """A sandbox's limits that leave room for the scaffold's."""
    return WorkLimits(
        command_seconds=scaffold.max_command_seconds,
        output_bytes=scaffold.max_tool_output_characters * 4,
    )


class _Run:
    """Each step follows from the events so far, so a run can be cut off after any of them."""

    def __init__(
        self,
        configuration: ModelConfiguration,
        scaffold: Scaffold,
        sandbox: Sandbox,
        journal: Journal,
    ) -> None:
        self.configuration, self.scaffold, self.sandbox = configuration, scaffold, sandbox
        self.journal = Retaining(journal)
        self.tools = Tools(sandbox, scaffold, self.journal, sees_images=configuration.sees_images)
        self.conversation = Conversation()

    def to_the_end(self, request: str, references: Sequence[ReferenceFile]) -> Outcome:
        for event in self.journal.recorded():
            picture = self.tools.repeat(event) if isinstance(event, ToolRan) else None
            self.conversation.add(event, picture)
        if ended := next((e for e in self.journal.events if isinstance(e, Ended)), None):
            if (files := self._count_files()) < ended.files:
                raise InfrastructureFailure(
                    f"The work folder could not be rebuilt: the recorded commands made {files} of "
                    f"the {ended.files} files that they had made before."
                )
        else:
            self._open(request, references)
            while not (ending := self._step()):
                pass
            self._record(Ended(ending.value, self._count_files()))
        return outcome_of(self.journal.events)

    def _open(self, request: str, references: Sequence[ReferenceFile]) -> None:
        said = {event.role for event in self.journal.events if isinstance(event, Prompted)}
        if "system" not in said:
            text = prompts.system_with_tools(
                self.scaffold, describe_sandbox(), sees_images=self.configuration.sees_images
            )
            self._record(Prompted("system", storable(text)))
        if "user" not in said:
            text = prompts.request_with_tools(request, references, self.scaffold)
            self._record(Prompted("user", storable(text)))

    def _step(self) -> Ending | None:
        conversation, responses = self.conversation, self.conversation.responses
        last = responses[-1] if responses else None
        if last and _is_final(last):
            return ending_of(last, has_files=self._count_files() > 0)
        seconds_left = self.scaffold.max_seconds - conversation.seconds
        if seconds_left <= 0:
            return Ending.TIME_LIMIT
        if last and conversation.waiting:
            call = conversation.waiting[0]
            # Half a call may parse, and half a script may do harm.
            if last.finish == "length" and len(conversation.waiting) == 1:
                self._record(*not_run(call, CUT_OFF))
            else:
                seconds = min(self.scaffold.max_command_seconds, seconds_left)
                self._record(*self.tools.use(call, seconds))
            return None
        recent = [response.finish for response in responses[-MOST_CUT_REPLIES_IN_A_ROW:]]
        if recent.count("length") == MOST_CUT_REPLIES_IN_A_ROW:
            return Ending.OUTPUT_CUT
        if len(responses) >= self.scaffold.max_turns:
            return Ending.TURN_LIMIT
        if last and last.finish == "context_full" and not self._since_response(ContextShortened):
            return self._make_room("The reply reached the end of the context.")
        if last and last.finish == "malformed" and not self._since_response(Prompted):
            self._record(Prompted("user", prompts.MALFORMED_CALL))
        return self._ask()

    def _ask(self) -> Ending | None:
        conversation = self.conversation
        while fewer := conversation.fewer_pictures():
            self._record(fewer)
        if size := context_size(self.configuration):
            room = size - min(self.configuration.max_output_tokens or size // 8, size // 2)
            # This is a guess, so only the server's word ends a run.
            while conversation.tokens() > room and (
                shorter := conversation.shorter("The context was nearly full.")
            ):
                self._record(shorter)
        request = Request(
            conversation.messages(),
            ModelRequestParameters(function_tools=self.tools.definitions),
            conversation.tokens(),
            is_follow_up=bool(conversation.responses),
        )
        try:
            conversation.add(send(request, self.configuration, self.journal))
        except RequestTooLong as error:
            ending = self._make_room(str(error))
            if ending and isinstance(error, RequestTooLarge):
                raise
            return ending
        return None

    def _make_room(self, cause: str) -> Ending | None:
        if not (shorter := self.conversation.shorter(cause)):
            return Ending.CONTEXT_FULL
        self._record(shorter)
        return None

    def _since_response(self, kind: type[Event]) -> bool:
        latest = next(e for e in reversed(self.journal.events) if isinstance(e, (kind, Responded)))
        return isinstance(latest, kind)

    def _record(self, event: Event, picture: Picture | None = None) -> None:
        self.journal.record(event)
        self.conversation.add(event, picture)

    def _count_files(self) -> int:
        return len(self.sandbox.collect().files)


def _is_final(response: Responded) -> bool:
    if response.finish == "length":
        return not response.tool_calls
    return response.finish in ("stop", "refusal")
