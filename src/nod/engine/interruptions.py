"""Once the user has spoken, a reply's other calls do not start: the model hears them first."""

from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.engine.session import EngineSession
from nod.engine.steering import steering
from nod.record import Record
from nod_protocol import Model
from nod_protocol.record import Code, Decision, Entry, StepStart

_ADVICE = "so nothing ran. Read it, and make the call again only if it is still wanted."


@dataclass
class RejectionNote:
    is_unread: bool = False
    """Whether the user has rejected a call of this step with a note."""

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case StepStart():
                self.is_unread = False
            case Decision(by="user", allowed=False, reason=str(note)) if note.strip():
                self.is_unread = True


def is_interrupted(record: Record) -> bool:
    return record.fold(RejectionNote).is_unread or steering(record).is_unread


def require_no_note(session: EngineSession) -> None:
    if session.fold(RejectionNote).is_unread:
        told = f"The user rejected an earlier call with a note, {_ADVICE}"
        raise ToolError(told, code=Code.ABORTED_BEFORE_DISPATCH)


def require_uninterrupted(session: EngineSession, *, inner: bool) -> None:
    """A program that has started is not stopped by steering, only by a rejection."""
    require_no_note(session)
    if not inner and steering(session.record).is_unread:
        told = f"The user sent a new message before this call started, {_ADVICE}"
        raise ToolError(told, code=Code.ABORTED_BEFORE_DISPATCH)
