"""A session's events as beats. The same code serves a live turn and a saved history."""

from collections.abc import Iterator

from nod.base.errors import NodError
from nod.base.events import CallOutput, ChildEvent, Event, ReasoningDelta, TextDelta
from nod.cli import beats
from nod.cli.beats import Activity, Beat, Note
from nod.record.calls import as_repaired
from nod_protocol import Model, record
from nod_protocol.record import Code

_OUTPUT_KEPT = 4000
_ENDINGS = {
    "cancelled": "Stopped.",
    "interrupted": "nod died during this turn.",
    "max_tokens": "The reply was cut off at the model's limit on output.",
    "max_turn_requests": "The turn has used all the steps that limits.steps allows.",
    "refusal": "The model refused. This turn will not be sent to it again.",
}


class Narrator:
    """Feed it events in order. An entry that it has had already is passed over."""

    def __init__(self, agent: str | None = None, within: Activity | None = None) -> None:
        self._agent = agent
        self._within = within
        self._seq = -1
        self._streamed = self._summary_was_asked = False
        self._failure: str | None = None
        self._notices: set[str] = set()
        self._calls: dict[str, Activity] = {}
        self._children: dict[str, Narrator] = {}

    @property
    def running(self) -> list[Activity]:
        """The calls at work now, those of child agents included."""
        own = [each for each in self._calls.values() if each.started]
        return own + [each for child in self._children.values() for each in child.running]

    def tell(self, event: Event) -> Iterator[Beat]:
        match event:
            case TextDelta(text=text):
                self._streamed = True
                yield beats.Said(text)
            case ReasoningDelta(text=text):
                self._streamed = True
                yield beats.Thought(text)
            case CallOutput() if activity := self._calls.get(event.call_id):
                activity.output = (activity.output + event.text)[-_OUTPUT_KEPT:]
            case ChildEvent() if child := self._children.get(event.session_id):
                yield from child._deeds(event.event)
            case record.Entry() if event.seq > self._seq:
                self._seq = event.seq
                for part in (self._messages, self._work, self._notes, self._endings):
                    yield from part(event.data)

    def failed(self, error: NodError | OSError) -> Iterator[Beat]:
        """What a turn raised, unless its entries have said so."""
        told, self._failure = self._failure, None
        if str(error) != told:
            yield Note(str(error), "error")

    def _deeds(self, event: Event) -> Iterator[Beat]:
        """A child's words go to its parent, so only what it does is told."""
        for beat in self.tell(event):
            if isinstance(beat, beats.Opened | beats.Finished):
                yield beat
            elif isinstance(beat, Note) and beat.tone != "info":
                yield Note(f"{self._agent}: {beat.text}", beat.tone)

    def _messages(self, data: Model) -> Iterator[Beat]:
        match data:
            case record.UserMessage(source="user" | "parent" | "schedule"):
                yield beats.Prompted(words_of(data))
            case record.UserMessage(source="mail"):
                yield Note(words_of(data))
            case record.AssistantMessage():
                if data.reasoning and not self._streamed:
                    yield beats.Thought(data.reasoning)
                if data.text and not self._streamed:
                    yield beats.Said(data.text)
                self._streamed = False
                yield beats.Replied()
                if data.discarded and data.text:
                    yield Note("That reply broke off, and is discarded.", "warning")
                for call in map(as_repaired, data.calls):
                    self._calls[call.id] = Activity(call, self._within, self._agent)
            case record.TodoList():
                yield beats.Planned(data.todos)

    def _work(self, data: Model) -> Iterator[Beat]:
        match data:
            case record.InnerRequest(call=asked):
                program = self._calls.get(data.parent_id)
                self._calls[asked.id] = Activity(asked, program, self._agent)
                yield from _open(program)
            case (record.ToolCall() as call) | record.InnerCall(call=call):
                if activity := self._calls.get(call.call_id):
                    activity.started = True
            case (record.ToolResult() as result) | record.InnerResult(result=result):
                if activity := self._calls.pop(result.call_id, None):
                    yield beats.Finished(activity, result)
            case record.ChildStart():
                starter = self._calls.get(data.call_id)
                self._children[data.session_id] = Narrator(data.name, starter)
                yield from _open(starter)
            case record.ChildEnd():
                self._children.pop(data.session_id, None)

    def _notes(self, data: Model) -> Iterator[Beat]:
        match data:
            case record.Notice():
                text = "\n".join(filter(None, [data.title, data.detail]))
                if text not in self._notices:  # Each opening of a session repeats its warnings.
                    self._notices.add(text)
                    yield Note(text, data.severity)
            case record.Goal():
                state = f"{data.status.replace('_', ' ')}, round {data.round} of {data.max_rounds}"
                yield Note(f"Goal {state}: {data.reason or data.objective}")
            case record.SummaryStart(reason=reason):
                self._summary_was_asked = reason == "requested"  # Then a notice tells of its end.
                yield Note("Summarising the older part of the conversation…")
            case record.SummaryEnd(status="completed") if not self._summary_was_asked:
                yield Note("Summarised. The record still has all of it.")
            case record.SummaryEnd(status="failed"):
                yield Note(f"Summarising failed: {data.message}", "warning")

    def _endings(self, data: Model) -> Iterator[Beat]:
        match data:
            case record.TurnStart() | record.StepStart():
                self._failure = None
            case record.StepEnd(code=str(code)) if code not in (Code.ABORTED, Code.INTERRUPTED):
                self._failure = f"{code}: {data.message}"
                yield Note(self._failure, "warning")
            case record.TurnEnd(stop_reason="error"):
                told, self._failure = self._failure, f"{data.code}: {data.message}"
                yield Note("The turn failed." if told == self._failure else self._failure, "error")
            case record.TurnEnd(stop_reason=reason) if reason in _ENDINGS:
                yield Note(_ENDINGS[reason], "info" if reason == "cancelled" else "warning")


def words_of(message: record.UserMessage) -> str:
    """Its text, with a mention of each attachment."""
    return "\n".join(
        part.text if part.type == "text" else f"[{part.type} {part.uri or ''}".rstrip() + "]"
        for part in message.content
    )


def _open(activity: Activity | None) -> Iterator[Beat]:
    if activity is not None and not activity.opened:
        activity.opened = True
        yield beats.Opened(activity)
