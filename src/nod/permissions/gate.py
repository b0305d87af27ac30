"""The one gate that every call passes."""

from collections.abc import Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Protocol

import anyio

from nod.config import Workspace
from nod.permissions.actions import (
    Action,
    CommandAction,
    EditAction,
    FetchAction,
    Grant,
    ReadAction,
    ToolAction,
)
from nod.permissions.dead_rules import dead_rules
from nod.permissions.paths import ResolvedPath, SessionDirs
from nod.permissions.patterns.urls import Url
from nod.permissions.policy import Policy
from nod.permissions.restrictions import Escalation, Restrictions
from nod.permissions.review import review
from nod.permissions.search_filter import SearchFilter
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

_search: ContextVar[SearchFilter] = ContextVar("search")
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
    """Decides the calls of a root session and its children, and holds their grants."""

    def __init__(
        self, settings: Settings, workspace: Workspace, home: Path | None, outputs: Path
    ) -> None:
        """`outputs` is the folder of the session's saved tool outputs, which it may always read."""
        self._dirs = SessionDirs.of(workspace, home, outputs)
        self._policy = Policy(settings.permissions)
        self._grants: list[Grant] = []
        self._question_lock = anyio.Lock()

    async def decide(
        self, request: ApprovalRequest, context: PermissionContext, *, sensitive: bool
    ) -> Decision | None:
        """Decide a call. None means that it needs no permission, and nothing is recorded."""
        restrictions = self._restrictions()
        action = self._to_action(request, restrictions)
        judge = partial(self._by_rules, action, restrictions, sensitive)
        if isinstance(action, CommandAction):  # A long command under many rules can take seconds.
            outcome = await in_thread(judge, abandon_on_cancel=True)
        else:
            outcome = judge()
        if outcome == "open":
            outcome = await self._by_mode(action, request, context)
        if isinstance(outcome, Escalation):
            outcome = await self._ask(outcome, action, request, context)
        ruling = outcome if isinstance(outcome, _Ruling) else None
        if isinstance(action, ReadAction) and (ruling is None or ruling.allowed):
            _search.set(SearchFilter.of(action, self._policy, restrictions))
        return Decision(call_id=request.call_id, **vars(ruling)) if ruling else None

    def drop_grants(self) -> None:
        """Forget every "Allow for this session"."""
        self._grants.clear()

    def hides(self, path: Path) -> bool:
        """Whether a search must leave out `path`, which it found below an allowed folder."""
        search = _search.get(None)
        if search is None or search.action.dirs is not self._dirs:
            here = ReadAction("read", ResolvedPath.of(self._dirs.roots[0]), self._dirs)
            _search.set(search := SearchFilter.of(here, self._policy, self._restrictions()))
        return search.hides(path)

    def reads_unasked(self, path: Path) -> bool:
        """Whether `read` could read `path` without approval."""
        return self._dirs.is_readable(ResolvedPath.of(path).real) and not self.restricts_read(path)

    def restricts_read(self, path: Path) -> bool:
        """Whether it is a secret file, or a deny or ask rule on reading names it."""
        return self.read_restriction(path) is not None

    def read_restriction(self, path: Path) -> str | None:
        """Why nod may not read `path` without approval, or None if it may."""
        action = ReadAction("read", ResolvedPath.of(path), self._dirs)
        restrictions = self._restrictions()
        if self._policy.restricts(action) or restrictions.of_other_projects(action):
            return "a permission rule restricts reading it"
        return SECRET_FILE if restrictions.withholds("read", action.target) else None

    def secrets_to_redact(self, command: str, cwd: Path) -> set[str]:
        """The values to redact from a command's output: those of unapproved secret files nearby."""
        return self._restrictions().secrets_to_redact(command, cwd)

    def restricts_fetch(self, tool: str, url: str) -> bool:
        """Whether a deny or ask rule names `url`, to which an allowed fetch is redirected."""
        return self._policy.restricts(FetchAction(tool, Url.of(url)))

    def dead_rules(self, tools: Collection[str]) -> list[str]:
        """A warning for each rule that can never match, given the names of all the tools."""
        return list(dead_rules(self._policy, self._dirs, tools))

    def _to_action(self, request: ApprovalRequest, restrictions: Restrictions) -> Action:
        match request.access:
            case ReadAccess(path=path, real_path=resolved):
                return restrictions.read_action(request.tool, ResolvedPath.of(path, resolved))
            case EditAccess(path=path, real_path=resolved):
                return EditAction(request.tool, ResolvedPath.of(path, resolved), self._dirs)
            case CommandAccess() as access:
                return CommandAction(request.tool, access, self._dirs)
            case FetchAccess(url=url):
                return FetchAction(request.tool, Url.of(url))
            case access:
                return ToolAction(request.tool, access.subject, request.arguments)

    def _restrictions(self) -> Restrictions:
        return Restrictions(self._policy, self._dirs, self._grants)

    def _by_rules(
        self, action: Action, restrictions: Restrictions, sensitive: bool
    ) -> _Ruling | Escalation | Literal["free", "open"]:
        """Apply the rules and grants. "free" needs no permission; "open" is up to the mode."""
        if denial := restrictions.denial(action):
            return _Ruling(False, "rule", denial)
        if escalation := restrictions.escalation(action, sensitive=sensitive):
            return escalation
        is_plain_read = type(action) is ReadAction and self._dirs.is_readable(action.target.real)
        if not sensitive or is_plain_read:
            return "free"
        if rules := self._policy.allowing(action):
            return _Ruling(True, "rule", ", ".join(map(str, rules)))
        return self._granted(action) or "open"

    def _granted(self, action: Action) -> _Ruling | None:
        grant = next(filter(action.is_covered_by, self._grants), None)
        return _Ruling(True, "grant", grant.description) if grant else None

    async def _by_mode(
        self, action: Action, request: ApprovalRequest, context: PermissionContext
    ) -> _Ruling | Escalation:
        if context.mode == "ask":
            return Escalation()
        if isinstance(action, EditAction) and self._dirs.is_inside(action.target.real):
            return _Ruling(True, "mode")
        rules = self._policy.restricting
        verdict = await review(request, context.user_words, self._dirs, rules, context.review)
        reason = _as_sentence(verdict.reason)
        if verdict.decision == "allow":
            return _Ruling(True, "review", reason)
        if verdict.decision == "deny":
            return _Ruling(False, "review", f"The automatic review denied this call: {reason}")
        return Escalation(f"The automatic review did not settle this call: {reason}")

    async def _ask(
        self, why: Escalation, action: Action, request: ApprovalRequest, context: PermissionContext
    ) -> _Ruling:
        grant = action.grant if why.grantable else None
        if grant and (ruling := self._granted(action)):
            return ruling
        reason = " ".join(filter(None, (why.reason, action.location_note)))
        async with self._question_lock:
            if grant and (ruling := self._granted(action)):  # Granted while this call waited.
                return ruling
            shown = {"reason": reason or None, "grant": grant.description if grant else None}
            answer = await context.approve(request.model_copy(update=shown))
            if grant and answer and answer.decision == "allow_session":
                self._grants.append(grant)
        if answer is None:
            unanswered = "This call needs the user's approval, and none was given."
            return _Ruling(False, "default", f"{reason} {unanswered}".lstrip())
        return _Ruling(answer.decision != "reject", "user", answer.note)


def _as_sentence(text: str) -> str:
    return (" ".join(text.split())[:500].rstrip(".") or "It gave no reason") + "."
