"""Child agents. A child is an ordinary session, whose turns run in a task of its parent's.

So whatever stops the parent's call stops the child, and the child's children, before it returns.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio

from nod.base.errors import ToolError
from nod.engine.child_steps import children_may_step
from nod.engine.session import EngineSession, ParentLink
from nod.engine.steering import steering
from nod.engine.structured_output import StructuredOutput
from nod.engine.turn import run_prompt, run_turn
from nod.record import Conversation, RecordWriteError
from nod.record.cost import total_cost
from nod.record.state import final_words, last_words, total_usage
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    ChildEnd,
    ChildStart,
    Entry,
    InnerCall,
    Message,
    SideUsage,
    StopReason,
    TextPart,
    ToolCall,
    TurnEnd,
    Usage,
    UserMessage,
)

MAX_CHILD_DEPTH = 3
BRIEFING = (
    "Another agent gave you this task, and cannot answer questions. "
    "It gets only your last message, so put the whole result there. "
    "What you leave running is stopped when you end."
)
_STEERING_NOTE = (
    "(The user has just sent this to the main agent, which will deal with it. If it says to stop, "
    "or changes your own task, follow it. If not, go on. End with your whole result so far.)"
)


@dataclass(frozen=True)
class ChildAnswer:
    text: str
    end: TurnEnd

    @property
    def failure(self) -> str | None:
        """Why the answer is not whole, if it is not."""
        if self.end.stop_reason == "end_turn":
            return None
        if self.end.budget:
            return f"limits.{self.end.budget} is spent"
        return f"{self.end.code}: {self.end.message}" if self.end.code else self.end.stop_reason


class Child:
    """An open child session. Whoever opened it closes it."""

    def __init__(self, session: EngineSession, link: ParentLink) -> None:
        self._session = session
        self._parent = link.session
        self._start = ChildStart(session_id=session.id, call_id=link.call_id, name=link.name)
        self.context = session.context
        self.entries: Sequence[Entry[Model]] = session.record.entries

    @property
    def takes_messages(self) -> bool:
        """Whether it is in a turn that will read a message appended now."""
        return self._session.turn.takes_steering

    async def copy_conversation(self) -> None:
        """Fork: take the messages of the parent's last request, and the notes that go with them."""
        record, conversation = self._parent.record, self._parent.fold(Conversation)
        (*asked, _reply), reply_seq = conversation.messages, conversation.places[-1].seq
        # No later notes: the fork must not count as having read a file that it was never shown.
        earlier = (each for each in record.entries.counted() if each.seq < reply_seq)
        for entry in await in_thread(lambda: list(filter(record.is_forked, earlier))):
            self._session.record.append(entry.data, is_read_back=True)
        for message in asked:
            self._session.append(_as_copy(message))

    async def run(
        self,
        *messages: UserMessage,
        output: StructuredOutput[Any] | None = None,
        stop: anyio.CancelScope | None = None,
    ) -> ChildAnswer:
        """One turn. However it ends, the parent's record gets its end and its tokens."""
        child, first = self._session, len(self.entries)
        self._parent.append(self._start)
        end = TurnEnd(stop_reason="cancelled")
        unread = steering(self._parent.record).unread
        child.turn.early_steers = [_for_child(self._parent, each) for each in unread]
        self._parent.turn.children.append(child)
        try:
            work = partial(_answer, messages=messages, output=output)
            end = await run_turn(child, work, stop or anyio.CancelScope())
        except RecordWriteError as error:
            end = TurnEnd(stop_reason="error", code=error.code, message=error.message)
        finally:
            self._parent.turn.children.remove(child)
            entries = child.record.entries[first:]
            child.root.turn.tools_run |= tools_run(entries)
            usage, cost, model = total_usage(entries), total_cost(entries), child.model.id
            self._parent.append(
                SideUsage(purpose="child", child=child.id, model=model, usage=usage, cost=cost)
            )
            self._parent.append(ChildEnd(session_id=child.id, stop_reason=end.stop_reason))
        words = final_words if end.stop_reason == "end_turn" else last_words
        return ChildAnswer(words(entries), end)

    async def aclose(self) -> None:
        await self._session.aclose()


@dataclass(frozen=True)
class Children:
    """The service that opens one session's children."""

    parent: EngineSession
    build: Callable[[ParentLink, str | None], Awaitable[EngineSession]]

    @property
    def is_parent_steered(self) -> bool:
        """Whether the user has sent a message that the parent has yet to read."""
        return steering(self.parent.record).is_unread

    def check_budget(self) -> None:
        """Raise `BudgetExceeded` if a child could make no request."""
        self.parent.root.turn.budget.check()

    async def new(self, call_id: str, name: str, briefing: str = "") -> Child:
        """A child for one task, unless the budget or the limits on depth and steps forbid it."""
        self.check_budget()
        if len(self.parent.ancestry) > MAX_CHILD_DEPTH:
            raise ToolError(f"Agents nest at most {MAX_CHILD_DEPTH} deep. Do this task yourself.")
        if not children_may_step(self.parent):
            raise ToolError(
                "Child agents have used all the steps that limits.steps allows for this prompt. "
                "Do the task yourself, or tell the user what is left."
            )
        return await self.open(None, call_id, name, briefing)

    async def open(self, session_id: str | None, call_id: str, name: str, briefing: str) -> Child:
        """The saved child with that id, or with None a new one."""
        link = ParentLink(self.parent, call_id, name, briefing)
        return Child(await self.build(link, session_id), link)


def steer(session: EngineSession, message: UserMessage) -> None:
    """Give the user's message to a running turn, and to every child that works for it."""
    if session.turn.takes_steering:
        session.append(message)
    else:
        session.turn.early_steers.append(message)
    session.turn.notifier.notify()
    for child in session.turn.children:
        steer(child, _for_child(session, message))


def tools_run(entries: Sequence[Entry[Model]]) -> set[str]:
    """The names of those that started, in a program too."""
    calls = (it.data.call if isinstance(it.data, InnerCall) else it.data for it in entries)
    return {each.name for each in calls if isinstance(each, ToolCall)}


def from_parent(text: str) -> UserMessage:
    return UserMessage(source="parent", content=[TextPart(text=text)])


async def _answer(
    child: EngineSession, messages: Sequence[UserMessage], output: StructuredOutput[Any] | None
) -> StopReason:
    for message in messages[:-1]:
        child.append(message)
    return await (output.run_prompt if output else run_prompt)(child, messages[-1])


def _for_child(parent: EngineSession, message: UserMessage) -> UserMessage:
    note = [] if parent.parent else [TextPart(text=_STEERING_NOTE)]
    return UserMessage(source="user", content=[*note, *message.content])


def _as_copy(message: Message) -> Message:
    """Without what holds only in the parent's record: its tokens, and its `seq`s."""
    if isinstance(message, AssistantMessage):
        return message.model_copy(update={"usage": Usage(), "cost": None})
    if isinstance(message, UserMessage):
        return message.model_copy(update={"supersedes": None, "mail": None})
    return message
