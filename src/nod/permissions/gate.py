"""The one gate that every call passes."""

import os
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from nod.config import Workspace
from nod.config.coding import is_coding_agent
from nod.permissions.actions import (
    Action,
    EditAction,
    FetchAction,
    Grant,
    PlanAction,
    PrivateFetchAction,
    ReadAction,
    ToolAction,
)
from nod.permissions.command_action import CommandAction
from nod.permissions.dead_rules import dead_rules
from nod.permissions.judge import Judge
from nod.permissions.paths import ResolvedPath, SessionDirs
from nod.permissions.patterns.urls import Url
from nod.permissions.policy import Policy
from nod.permissions.resolver import PermissionContext, Resolver
from nod.permissions.restrictions import Restrictions
from nod.permissions.review import RememberedAnswers
from nod.permissions.saved_rules import SavedRules
from nod.permissions.search_filter import SearchFilter
from nod.system.boundary import OUTSIDE
from nod_protocol.record import (
    ApprovalRequest,
    CommandAccess,
    Decision,
    EditAccess,
    FetchAccess,
    PlanAccess,
    ReadAccess,
)
from nod_protocol.settings import Settings

if TYPE_CHECKING:
    from nod.permissions.shell import Analysis

SECRET_FILE = "it is a secret file, or a link to one"

_search: ContextVar[SearchFilter] = ContextVar("search")
"""A call is decided and run in one task, so what it was allowed to read is kept with that task."""


class Gate:
    """Decides the calls of a root session and its children, and holds their grants."""

    def __init__(
        self,
        settings: Settings,
        workspace: Workspace,
        home: Path | None,
        outputs: Path,
        *,
        environ: Mapping[str, str] = os.environ,
        personal: bool = False,
    ) -> None:
        """`outputs` is the folder of the session's saved tool outputs, which it may always read.

        Commands run with `environ`. Only a `personal` session has the user's saved rules.
        """
        self._environ = environ
        self._dirs = SessionDirs.of(workspace, home, outputs)
        self._policy = Policy(settings.permissions)
        if not (personal and home):
            self._policy.saved = []
        self.saved = SavedRules(self._policy, home if personal else None, workspace.cwd)
        self._grants: list[Grant] = []
        self._trusts_sandbox = not settings.sandbox.ask
        self._reviewed_roots = self._dirs.roots if is_coding_agent(settings) else ()
        self._reviews = RememberedAnswers()
        self._question_lock = anyio.Lock()

    async def decide(
        self, request: ApprovalRequest, context: PermissionContext, *, sensitive: bool
    ) -> Decision | None:
        """Decide a call. None means that it needs no permission, and nothing is recorded."""
        restrictions = self._restrictions()
        action = self._to_action(request, restrictions)
        resolver = Resolver(
            request=request,
            judge=Judge(action, restrictions, self._trusts_sandbox),
            context=context,
            saved=self.saved,
            reviews=self._reviews,
            reviewed_roots=self._reviewed_roots,
            question_lock=self._question_lock,
        )
        ruling = await resolver.resolve(sensitive=sensitive)
        if isinstance(action, ReadAction) and (ruling is None or ruling.allowed):
            _search.set(SearchFilter.of(action, restrictions))
        return Decision(call_id=request.call_id, **vars(ruling)) if ruling else None

    @property
    def grants(self) -> list[str]:
        """What each "Allow for this session" covers."""
        return [grant.in_full or grant.description for grant in self._grants]

    def drop_grants(self) -> None:
        """Forget every "Allow for this session"."""
        self._grants.clear()

    def hides(self, path: Path) -> bool:
        """Whether a search must leave out `path`, which it found below an allowed folder."""
        search = _search.get(None)
        if search is None or search.action.dirs is not self._dirs:
            here = ReadAction("read", ResolvedPath.of(self._dirs.roots[0]), self._dirs)
            _search.set(search := SearchFilter.of(here, self._restrictions()))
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
        if not self._dirs.boundary.holds(action.target.real):
            return OUTSIDE
        restrictions = self._restrictions()
        if self._policy.restricts(action) or restrictions.other_projects.restricting(action):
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
                find_harmless = partial(self._harmless, restrictions)
                return CommandAction(request.tool, access, self._dirs, find_harmless)
            case FetchAccess(url=url, private=private):
                return (PrivateFetchAction if private else FetchAction)(request.tool, Url.of(url))
            case PlanAccess():
                return PlanAction(request.tool, None, request.arguments)
            case access:
                return ToolAction(request.tool, access.subject, request.arguments)

    def _harmless(
        self, restrictions: Restrictions, line: "Analysis", access: CommandAccess
    ) -> list[bool]:
        from nod.permissions.reading.lines import ReadOnlyCheck

        hides = SearchFilter.unasked(restrictions).hides
        return ReadOnlyCheck(self._environ, self._dirs, hides).harmless(line, access)

    def _restrictions(self) -> Restrictions:
        return Restrictions(self._policy, self._dirs, self._grants)
