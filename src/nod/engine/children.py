"""Child agents. A child is an ordinary session, whose turns run in its parent's task.

So whatever stops the parent's call stops the child, and the child's children, before it returns.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio

from nod.base.errors import ToolError
from nod.engine.child_steps import children_may_step
from nod.engine.context import ParentLink, SessionContext
from nod.engine.turn import run_turn
from nod.record import Conversation, RecordWriteError
from nod.record.state import final_words, last_words, total_usage
from nod_protocol.record import (
    KINDS,
    AssistantMessage,
    ChildEnd,
    ChildStart,
    Message,
    SideUsage,
    StopReason,
    TextPart,
    TurnEnd,
    Usage,
    UserMessage,
)

MOST_DEPTH = 3
BRIEFING = (
    "Another agent gave you this task, and cannot answer questions. "
    "It gets only your last message, so put the whole result there. "
    "What you leave running is stopped when you end."
)

_FORKED = {kind.name for kind in KINDS if kind.forked}


def new_child(parent: ParentLink) -> SessionContext:
    if len(parent.session.line) > MOST_DEPTH:
        raise ToolError(f"Agents nest at most {MOST_DEPTH} deep. Do this task yourself.")
    if not children_may_step(parent.session):
        raise ToolError(
            "Child agents have used all the steps that limits.steps allows for this prompt. "
            "Do the task yourself, or tell the user what is left."
        )
    return parent.session.open_child(parent)


def fork(parent: SessionContext, child: SessionContext) -> None:
    """Give `child` the messages of `parent`'s last request, and the notes that go with them."""
    conversation = parent.fold(Conversation)
    # No later notes: the fork must not count as having read a file that it was never shown.
    for entry in parent.record.entries[: conversation.places[-1].seq]:
        if entry.kind in _FORKED:
            child.record.append(entry.data, is_read_back=True)
    *asked, _reply = conversation.messages
    for message in asked:
        child.append(_as_copy(message))


def _as_copy(message: Message) -> Message:
    """Without what holds only in the parent's record: its tokens, and its `seq`s."""
    if isinstance(message, AssistantMessage):
        return message.model_copy(update={"usage": Usage()})
    if isinstance(message, UserMessage):
        return message.model_copy(update={"supersedes": None, "mail": None})
    return message


def from_parent(text: str) -> UserMessage:
    return UserMessage(source="parent", content=[TextPart(text=text)])


@dataclass(frozen=True)
class ChildAnswer:
    text: str
    end: TurnEnd

    @property
    def failure(self) -> str | None:
        """Why the answer is not whole, if it is not."""
        if self.end.stop_reason == "end_turn":
            return None
        return f"{self.end.code}: {self.end.message}" if self.end.code else self.end.stop_reason


async def take_turn(
    child: SessionContext,
    work: Callable[[], Awaitable[StopReason]],
    stop: anyio.CancelScope | None = None,
) -> ChildAnswer:
    """One turn of a child. However it ends, the parent's record gets its end and its tokens."""
    assert child.parent is not None
    parent, first = child.parent.session, len(child.record.entries)
    parent.append(
        ChildStart(session_id=child.id, call_id=child.parent.call_id, name=child.parent.name)
    )
    end = TurnEnd(stop_reason="cancelled")
    try:
        end = await run_turn(child, work, stop or anyio.CancelScope())
    except RecordWriteError as error:
        end = TurnEnd(stop_reason="error", code=error.code, message=error.message)
    finally:
        entries = child.record.entries[first:]
        usage = total_usage(entries)
        parent.append(SideUsage(purpose="child", child=child.id, model=child.model.id, usage=usage))
        parent.append(ChildEnd(session_id=child.id, stop_reason=end.stop_reason))
    return ChildAnswer((final_words if end.stop_reason == "end_turn" else last_words)(entries), end)
