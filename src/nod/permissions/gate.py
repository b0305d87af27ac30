"""The one gate that every call passes."""

from collections.abc import Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Protocol

import anyio

from nod.config import Workspace
from nod.permissions.acts import Act, Calling, Editing, Fetching, Grant, Reading, Running
from nod.permissions.dead_rules import dead_rules
from nod.permissions.places import Places, Target
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Question, Restrictions
from nod.permissions.review import review
from nod.permissions.searches import Search
from nod.permissions.url_patterns import Address
from nod.system.threads import in_thread
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    CommandAccess,
    Decision,
    EditAccess,
    FetchAccess,
    Mode,
    ReadAccess,
)
from nod_protocol.settings import Settings

SECRET_FILE = "it is a secret file, or a link to one"

_search: ContextVar[Search] = ContextVar("search")
"""A call is decided and run in one task, so what it was allowed to read is kept with that task."""


class PermissionContext(Protocol):
    """What the gate needs from the session in which a call is made."""

    @property
    def mode(self) -> Mode: ...

    @property
    def user_words(self) -> Sequence[str]:
        """The user's own messages in the root session, oldest first."""

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        """Ask the user. None means that there is nobody to ask, or that no valid answer came."""

    async def review(self, system: str, prompt: str) -> str:
        """Make one separate model call. Raises `TurnError` if it fails."""


@dataclass(frozen=True)
class _Ruling:
    allowed: bool
    by: Literal["rule", "grant", "mode", "review", "user", "default"]
    reason: str | None = None


class Gate:
    """Lives as long as a root session is open, and serves its children too."""

    def __init__(
        self, settings: Settings, workspace: Workspace, home: Path | None, outputs: Path
    ) -> None:
        """`outputs` holds the session's own overflowed results, which it may always read."""
        self._places = Places.of(workspace, home, outputs)
        self._home = home
        self._policy = Policy(settings.permissions)
        self._grants: list[Grant] = []
        self._one_question = anyio.Lock()

    async def decide(
        self, request: ApprovalRequest, context: PermissionContext, *, sensitive: bool
    ) -> Decision | None:
        """None lets a call run with nothing to record: it is harmless, and no rule names it."""
        restrictions = self._restrictions()
        act = self._act(request, restrictions)
        judge = partial(self._unasked, act, restrictions, sensitive)
        if isinstance(act, Running):  # A long command under many rules can take seconds.
            outcome = await in_thread(judge, abandon_on_cancel=True)
        else:
            outcome = judge()
        if outcome == "open":
            outcome = await self._by_mode(act, request, context)
        if isinstance(outcome, Question):
            outcome = await self._ask(outcome, act, request, context)
        ruling = outcome if isinstance(outcome, _Ruling) else None
        if isinstance(act, Reading) and (ruling is None or ruling.allowed):
            _search.set(Search.of(act, self._policy, restrictions))
        return Decision(call_id=request.call_id, **vars(ruling)) if ruling else None

    def drop_grants(self) -> None:
        """Forget every "Allow for this session"."""
        self._grants.clear()

    def hides(self, path: Path) -> bool:
        """Whether a search must leave out `path`, which it found below an allowed folder."""
        search = _search.get(None)
        if search is None or search.act.places is not self._places:
            here = Reading("read", Target.of(self._places.roots[0]), self._places)
            _search.set(search := Search.of(here, self._policy, self._restrictions()))
        return search.hides(path)

    def reads_unasked(self, path: Path) -> bool:
        """Whether `read` would give it with no question: nod's home is in no root."""
        return self._places.is_readable(Target.of(path).real) and not self.restricts_read(path)

    def restricts_read(self, path: Path) -> bool:
        """Whether it is a secret file, or a deny or ask rule on reading names it."""
        return self.read_restriction(path) is not None

    def read_restriction(self, path: Path) -> str | None:
        """Why nod may not read `path` of its own accord, if it may not."""
        act, restrictions = Reading("read", Target.of(path), self._places), self._restrictions()
        if self._policy.restricts(act) or restrictions.of_other_projects(act):
            return "a permission rule restricts reading it"
        return SECRET_FILE if restrictions.keeps_secret("read", act.target) else None

    def unasked_secrets(self, command: str, cwd: Path) -> set[str]:
        """The values in the secret files near a command that the user has not let it show."""
        return self._restrictions().unasked_secrets(command, cwd)

    def restricts_fetch(self, tool: str, url: str) -> bool:
        """Whether a deny or ask rule names `url`, to which an allowed fetch is redirected."""
        return self._policy.restricts(Fetching(tool, Address.of(url)))

    def dead_rules(self, tools: Collection[str]) -> list[str]:
        """A warning for each rule that can never match, given the names of all the tools."""
        return list(dead_rules(self._policy, self._places, tools))

    def _act(self, request: ApprovalRequest, restrictions: Restrictions) -> Act:
        match request.access:
            case ReadAccess(path=path, real_path=resolved):
                return restrictions.reading(request.tool, Target.of(path, resolved))
            case EditAccess(path=path, real_path=resolved):
                return Editing(request.tool, Target.of(path, resolved), self._places)
            case CommandAccess() as access:
                return Running(request.tool, access, self._places)
            case FetchAccess(url=url):
                return Fetching(request.tool, Address.of(url))
            case access:
                return Calling(request.tool, access.subject, request.arguments)

    def _restrictions(self) -> Restrictions:
        return Restrictions(self._policy, self._places, self._home, self._grants)

    def _unasked(
        self, act: Act, restrictions: Restrictions, sensitive: bool
    ) -> _Ruling | Question | Literal["free", "open"]:
        """What the rules and grants make of it. What they leave `open` is up to the mode."""
        if denial := restrictions.denial(act):
            return _Ruling(False, "rule", denial)
        if question := restrictions.question(act, sensitive=sensitive):
            return question
        if not sensitive or (type(act) is Reading and self._places.is_readable(act.target.real)):
            return "free"
        if rules := self._policy.allowing(act):
            return _Ruling(True, "rule", ", ".join(map(str, rules)))
        return self._granted(act) or "open"

    def _granted(self, act: Act) -> _Ruling | None:
        grant = next(filter(act.is_covered_by, self._grants), None)
        return _Ruling(True, "grant", grant.words) if grant else None

    async def _by_mode(
        self, act: Act, request: ApprovalRequest, context: PermissionContext
    ) -> _Ruling | Question:
        if context.mode == "ask":
            return Question()
        if isinstance(act, Editing) and self._places.is_inside(act.target.real):
            return _Ruling(True, "mode")
        rules = self._policy.restricting
        verdict = await review(request, context.user_words, self._places, rules, context.review)
        grounds = _sentence(verdict.reason)
        if verdict.decision == "allow":
            return _Ruling(True, "review", grounds)
        if verdict.decision == "deny":
            return _Ruling(False, "review", f"The automatic review denied this call: {grounds}")
        return Question(f"The automatic review did not settle this call: {grounds}")

    async def _ask(
        self, question: Question, act: Act, request: ApprovalRequest, context: PermissionContext
    ) -> _Ruling:
        grant = act.grant if question.grantable else None
        if grant and (ruling := self._granted(act)):
            return ruling
        reason = " ".join(filter(None, (question.reason, act.whereabouts)))
        async with self._one_question:
            if grant and (ruling := self._granted(act)):  # By the answer that this call waited for.
                return ruling
            shown = {"reason": reason or None, "grant": grant.words if grant else None}
            answer = await context.approve(request.model_copy(update=shown))
            if grant and answer and answer.decision == "allow_session":
                self._grants.append(grant)
        if answer is None:
            unanswered = "This call needs the user's approval, and none was given."
            return _Ruling(False, "default", f"{reason} {unanswered}".lstrip())
        return _Ruling(answer.decision != "reject", "user", answer.note)


def _sentence(text: str) -> str:
    return (" ".join(text.split())[:500].rstrip(".") or "It gave no reason") + "."
