"""Translates a session's events into display events, for a live turn or a saved history."""

from collections.abc import Iterator
from itertools import chain

from nod.base.errors import NodError
from nod.base.events import CallOutput, ChildEvent, Event, ReasoningDelta, TextDelta
from nod.cli.display import events
from nod.cli.display.events import DisplayEvent, Note, TrackedCall
from nod.cli.display.formatting import format_attachment
from nod.record.calls import as_repaired
from nod_protocol import Model, record
from nod_protocol.record import Code

_STOP_MESSAGES = {
    "cancelled": "Stopped.",
    "interrupted": "nod died during this turn.",
    "max_tokens": "The reply was cut off at the model's limit on output.",
    "max_turn_requests": "The turn has used all the steps that limits.steps allows.",
    "refusal": "The model refused. This turn will not be sent to it again.",
}


class EventTranslator:
    """Feed it events in order. It skips an entry that it has already seen."""

    def __init__(self, agent: str | None = None, parent: TrackedCall | None = None) -> None:
        self._agent = agent
        self._parent = parent
        self.seq = -1
        """That of the last entry that it has seen."""
        self._steering: list[record.UserMessage] | None = None
        """The user's messages during the open step, which are shown when it ends."""
        self._is_unread = False
        """Whether the user has written since the last request."""
        self._streamed = self._summary_was_asked = False
        self._failure: str | None = None
        self._saved_warnings: list[record.Notice] = []
        self._calls: dict[str, TrackedCall] = {}
        self._children: dict[str, EventTranslator] = {}

    @property
    def running(self) -> list[TrackedCall]:
        """The running calls, those of child agents included."""
        own = [each for each in self._calls.values() if each.started]
        return own + [each for child in self._children.values() for each in child.running]

    def translate(self, event: Event) -> Iterator[DisplayEvent]:
        match event:
            case TextDelta() | ReasoningDelta():
                self._streamed = True
                yield event
            case CallOutput() if tracked := self._calls.get(event.call_id):
                tracked.add_output(event.text)
            case ChildEvent() if child := self._children.get(event.session_id):
                yield from child._child_events(event.event)
            case record.Entry() if event.seq > self.seq:
                self.seq = event.seq
                for part in (
                    self._prompts,
                    self._replies,
                    self._tool_calls,
                    self._notes,
                    self._turn_ends,
                ):
                    yield from part(event.data)

    def translate_saved(self, event: Event) -> Iterator[DisplayEvent]:
        """Each opening of a session repeats its warnings, so a history shows each once."""
        match event:
            case record.Entry(data=record.Notice(severity="warning") as warning):
                if warning in self._saved_warnings:
                    return
                self._saved_warnings.append(warning)
        yield from self.translate(event)

    def translate_error(self, error: NodError | OSError) -> Iterator[DisplayEvent]:
        """Report what a turn raised, unless its entries already have."""
        reported, self._failure = self._failure, None
        if str(error) != reported:
            yield Note(str(error), "error")

    def _child_events(self, event: Event) -> Iterator[DisplayEvent]:
        """A child's replies go to its parent, so only its calls and problems are shown."""
        for each in self.translate(event):
            if isinstance(each, events.NestedCalls | events.CallEnd):
                yield each
            elif isinstance(each, Note) and each.severity != "info":
                yield Note(f"{self._agent}: {each.text}", each.severity)

    def _prompts(self, data: Model) -> Iterator[DisplayEvent]:
        match data:
            case record.UserMessage(source="user") if self._steering is not None:
                self._steering.append(data)
            case record.UserMessage(source="user" | "parent" | "schedule"):
                yield from _prompt(data)
            case record.UserMessage(command=record.CommandResult() as ran):
                yield _user_command(message_text(data), ran)
            case record.UserMessage(source="mail"):
                yield Note(message_text(data))
            case record.StepStart() | record.StepEnd() | record.TurnEnd():
                held = self._steering or ()
                self._steering = [] if isinstance(data, record.StepStart) else None
                yield from chain.from_iterable(map(_prompt, held))

    def _replies(self, data: Model) -> Iterator[DisplayEvent]:
        match data:
            case record.AssistantMessage():
                if data.reasoning and not self._streamed:
                    yield ReasoningDelta(data.reasoning)
                if data.text and not self._streamed:
                    yield TextDelta(data.text)
                self._streamed = False
                yield events.ReplyEnd()
                if data.discarded and data.text:
                    yield Note("That reply broke off, and is discarded.", "warning")
                for call in map(as_repaired, data.calls):
                    self._calls[call.id] = TrackedCall(call, self._parent, self._agent)
            case record.TodoList():
                yield data

    def _tool_calls(self, data: Model) -> Iterator[DisplayEvent]:
        match data:
            case record.InnerRequest(call=requested):
                program = self._calls.get(data.parent_id)
                self._calls[requested.id] = TrackedCall(requested, program, self._agent)
                yield from _start_nested(program)
            case (record.ToolCall() as call) | record.InnerCall(call=call):
                if tracked := self._calls.get(call.call_id):
                    tracked.started = True
            case (record.ToolResult() as result) | record.InnerResult(result=result):
                if tracked := self._calls.pop(result.call_id, None):
                    yield events.CallEnd(tracked, result)
            case record.ChildStart():
                starter = self._calls.get(data.call_id)
                self._children[data.session_id] = EventTranslator(data.name, starter)
                yield from _start_nested(starter)
            case record.ChildEnd():
                self._children.pop(data.session_id, None)

    def _notes(self, data: Model) -> Iterator[DisplayEvent]:
        match data:
            case record.Notice():
                yield Note("\n".join(filter(None, [data.title, data.detail])), data.severity)
            case record.Deferral(request=request):
                yield Note(f"Left to wait for approval: {request.card.title}")
            case record.Goal():
                state = f"{data.status.replace('_', ' ')}, round {data.round} of {data.max_rounds}"
                yield Note(f"Goal {state}: {data.reason or data.objective}")
            case record.SummaryStart(reason=reason):
                self._summary_was_asked = reason == "requested"  # Then a notice reports its end.
                yield Note("Summarising the older part of the conversation…")
            case record.SummaryEnd(status="completed") if not self._summary_was_asked:
                yield Note("Summarised. The record still has all of it.")
            case record.SummaryEnd(status="failed"):
                yield Note(f"Summarising failed: {data.message}", "warning")

    def _turn_ends(self, data: Model) -> Iterator[DisplayEvent]:
        match data:
            case record.TurnStart() | record.StepStart():
                self._failure, self._is_unread = None, False
            case record.UserMessage(source="user"):
                self._is_unread = True
            case record.StepEnd(code=str(code)) if code not in (Code.ABORTED, Code.INTERRUPTED):
                self._failure = f"{code}: {data.message}"
                yield Note(self._failure, "warning")
            case record.TurnEnd(stop_reason="error"):
                seen, self._failure = self._failure, f"{data.code}: {data.message}"
                yield Note("The turn failed." if seen == self._failure else self._failure, "error")
            case record.TurnEnd(code=Code.BUDGET_EXCEEDED, message=str(message)):
                if self._agent is None:  # Every running child ends so too.
                    yield Note(f"{message} Another prompt gets a new budget.", "warning")
            case record.TurnEnd(code=Code.USER_REJECTED, message=str(message)):
                yield Note(message, "warning")
            case record.TurnEnd(stop_reason="cancelled") if self._is_unread:
                yield Note("Stopped. The model gets your last message with your next prompt.")
            case record.TurnEnd(stop_reason=reason) if reason in _STOP_MESSAGES:
                yield Note(_STOP_MESSAGES[reason], "info" if reason == "cancelled" else "warning")


def message_text(message: record.UserMessage) -> str:
    """Its text, with a mention of each attachment."""
    return "\n".join(
        part.text if part.type == "text" else f"[{part.type} {part.uri or ''}".rstrip() + "]"
        for part in message.content
    )


def _prompt(message: record.UserMessage) -> Iterator[DisplayEvent]:
    yield events.UserPrompt("\n".join(part.text for part in message.content if part.type == "text"))
    if attached := [format_attachment(part) for part in message.content if part.type != "text"]:
        yield events.Attached(attached)


def _user_command(told: str, ran: record.CommandResult) -> events.CallEnd:
    """The model is `told` a line of introduction, the command, and then its report."""
    report = told.split("\n", ran.command.count("\n") + 2)[-1]
    details = {"command_result": ran.model_dump()}
    result = record.ToolResult(call_id="user", name="bash", text=report, details=details)
    return events.CallEnd(events.user_call(ran.command), result, by_user=True)


def _start_nested(tracked: TrackedCall | None) -> Iterator[DisplayEvent]:
    if tracked is not None and not tracked.has_nested:
        tracked.has_nested = True
        yield events.NestedCalls(tracked)
