"""Runs a team. Teammates work only while their lead is in a turn, and keep that turn open."""

from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import anyio

from nod.base.errors import ToolError
from nod.engine import Call, CurrentTurn, SessionContext
from nod.engine.children import Child, ChildAnswer, Children
from nod.record import Conversation, TurnProgress
from nod.tools.teams.folds import LEAD, Inbox, Roster
from nod_protocol import record
from nod_protocol.record import Code, Mail, PromptAssemble, Teammate, TextPart, UserMessage

MAX_TEAMMATES = 8
MAX_UNREAD_MESSAGES = 100

State = Literal["working", "waiting", "idle"]

_BRIEFING = """\
You are {name}, one of a team of agents. Its lead is `lead`. Claim a task on the board before you \
work on it, and complete it when it is done. When you have nothing to do, end your turn: your last \
message goes to the lead, and mail wakes you again."""


@dataclass(eq=False, repr=False)
class Member:
    """The lead, or a teammate whose session is open."""

    name: str
    session: SessionContext
    state: State = "idle"
    call_id: str | None = None
    """For a teammate: the lead's call under which its progress is shown."""
    child: Child | None = None
    stop: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    @property
    def takes_messages(self) -> bool:
        """Whether it is in a turn that will read a message appended now."""
        if self.child is None:
            return self.session.fold(TurnProgress).in_turn
        return self.child.takes_messages and not self.stop.cancel_called


class Team(record.Watcher[SessionContext]):
    def __init__(self, lead: SessionContext, children: Children, turn: CurrentTurn) -> None:
        self.lead = lead
        self._children = children
        self._turn_tasks = turn.tasks
        self._open_lock = anyio.Lock(fast_acquire=True)
        self.notifier = turn.notifier
        """Steering wakes those who wait, too."""
        self.news_seen: dict[str, int] = {}
        """By member: how many news items it has seen."""
        self._open = {LEAD: Member(LEAD, lead, "working")}

    @property
    def roster(self) -> Roster:
        return self.lead.fold(Roster)

    def caller(self, call: Call) -> Member:
        for member in self._open.values():
            if member.session is call.session:
                return member
        raise ToolError("Only the lead and its teammates can use the team. You are a subagent.")

    def require_member(self, name: str) -> None:
        if name not in self.roster.names:
            names = ", ".join(self.roster.names)
            raise ToolError(f"There is no agent named {name[:60]!r}. The team is: {names}.")

    def state(self, name: str) -> State:
        return self._open[name].state if name in self._open else "idle"

    def set_state(self, member: Member, state: State) -> None:
        member.state = state
        self.notifier.notify()

    async def spawn(self, name: str, description: str | None, prompt: str, call: Call) -> None:
        if name in self.roster.names:
            raise ToolError(f"The name {name} is taken for good. Mail that agent, or pick another.")
        if len(self.roster.teammates) == MAX_TEAMMATES:
            raise ToolError(f"A team has at most {MAX_TEAMMATES} teammates. Mail an idle one.")
        session = (await self._start(name, call, session_id=None)).session
        self.lead.append(Teammate(name=name, session_id=session.id, description=description))
        self.post(LEAD, name, prompt)

    async def send(self, target: str, text: str, call: Call) -> None:
        self.require_member(target)
        member = await self.wake(target, call)
        if (
            len(self._undelivered(member)) + member.session.fold(Inbox).unread
            >= MAX_UNREAD_MESSAGES
        ):
            raise ToolError(
                f"{target} has {MAX_UNREAD_MESSAGES} unread messages. Wait until it reads them."
            )
        self.post(self.caller(call).name, target, text)

    def post(self, sender: str, target: str, text: str) -> None:
        self.lead.append(Mail(sender=sender, target=target, text=text))
        self._deliver(self._open[target])

    async def wake(self, name: str, call: Call) -> Member:
        """Open a teammate's session for this turn. It starts working if it has undelivered mail."""
        async with self._open_lock:
            if name not in self._open:
                self._deliver(await self._start(name, call, self.roster.teammates[name].session_id))
        return self._open[name]

    async def interrupt(self, name: str) -> None:
        self.require_member(name)
        if self.state(name) != "idle":
            (member := self._open[name]).stop.cancel()
            stop = member.stop
            await self.notifier.until(lambda: member.stop is not stop)

    async def on_prompt_assemble(
        self, fact: PromptAssemble, session: SessionContext
    ) -> PromptAssemble:
        """At the start of the lead's turn, deliver any mail that a crash left undelivered."""
        count = len(self.roster.news)  # A rewind makes it less.
        self.news_seen = {LEAD: count} | {name: min(n, count) for name, n in self.news_seen.items()}
        self._deliver(self._open[LEAD])
        return fact

    async def on_turn_stopping(self, fact: record.TurnStopping, session: SessionContext) -> None:
        self.set_state(lead := self._open[LEAD], "idle")
        try:
            await self.notifier.until(
                lambda: (
                    session.fold(Conversation).unanswered
                    or all(member.state == "idle" for member in self._open.values())
                )
            )
        finally:
            self.set_state(lead, "working")

    async def _start(self, name: str, call: Call, session_id: str | None) -> Member:
        call_id = self.caller(call).call_id or call.id
        child = await self._children.open(session_id, call_id, name, _BRIEFING.format(name=name))
        member = self._open[name] = Member(name, child.context, call_id=call_id, child=child)
        self.news_seen.setdefault(name, len(self.roster.news))
        self._turn_tasks.start(partial(self._run_teammate, member, child))
        return member

    async def _run_teammate(self, member: Member, child: Child) -> None:
        try:
            async with aclosing(child):
                while True:
                    await self.notifier.until(lambda: member.state != "idle")
                    answer = await child.run(*self._undelivered(member), stop=member.stop)
                    member.stop = anyio.CancelScope()
                    has_more_mail = (
                        self._undelivered(member) and answer.end.code != Code.RECORD_FAILED
                    )
                    self.set_state(member, "working" if has_more_mail else "idle")
                    if report := _final_mail(answer):
                        self.post(member.name, LEAD, report)
        finally:
            member.stop = anyio.CancelScope()
            del self._open[member.name]
            self.notifier.notify()

    def _deliver(self, member: Member) -> None:
        """A member in a turn reads its mail at its next step. Any other starts a turn with it."""
        messages = self._undelivered(member)
        if member.takes_messages:
            for message in messages:
                member.session.append(message)
        if messages and member.state == "idle":
            member.state = "working"
        self.notifier.notify()

    def _undelivered(self, member: Member) -> list[UserMessage]:
        delivered = member.session.fold(Inbox).delivered
        return [
            UserMessage(source="parent", content=[TextPart(text=mail.text)], mail=seq)
            if index == 0 and member.name != LEAD
            else UserMessage(
                source="mail",
                content=[TextPart(text=f"[From {mail.sender}] {mail.text}")],
                mail=seq,
            )
            for index, (seq, mail) in enumerate(self.roster.mail[member.name])
            if seq not in delivered
        ]


def _final_mail(answer: ChildAnswer) -> str:
    """The mail to the lead when a teammate's turn ends."""
    if answer.failure:
        return f"I stopped before I was done ({answer.failure}). {answer.text}".strip()
    return answer.text
