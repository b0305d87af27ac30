"""The checks that deny a call or send it to the user, before any mode or broad allow rule."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from nod.base.redaction import PLACEHOLDER
from nod.config.instructions import project_root
from nod.config.rules import Rule
from nod.permissions.actions import (
    Action,
    EditAction,
    FileAction,
    Grant,
    PrivateFetchAction,
    ReadAction,
    SecretReadAction,
)
from nod.permissions.command_action import CommandAction
from nod.permissions.files.protected import ProtectedPaths
from nod.permissions.files.secret_files import (
    SecretFiles,
    may_be_secret,
    names_secret,
    secret_files_in,
)
from nod.permissions.files.secret_values import file_secrets, paths_below
from nod.permissions.other_projects import OtherProjects, ProjectRule
from nod.permissions.paths import ResolvedPath, SessionDirs, real_path
from nod.permissions.patterns.paths import PathPattern
from nod.permissions.policy import Policy
from nod.system.boundary import OUTSIDE

_REDACTED_REASON = f"It holds {PLACEHOLDER}, which may stand for text that was redacted."


@dataclass(frozen=True)
class Escalation:
    reason: str | None = None
    grantable: bool = True


@dataclass
class Restrictions:
    """Made for each call, since it caches what it finds on disk."""

    policy: Policy
    dirs: SessionDirs
    grants: list[Grant]

    def __post_init__(self) -> None:
        self._protected = ProtectedPaths(self.dirs)
        self._secret = SecretFiles(self.dirs)
        self.other_projects = OtherProjects(self.dirs)

    def denial(self, action: Action) -> str | None:
        if self.dirs.boundary and (reason := self._crosses_boundary(action)):
            return f"No approval can allow this call: {reason}."
        if rule := self.policy.denying(action):
            return f"The rule {rule} in the settings denies this call."
        denying = (it for it in self.other_projects.restricting(action) if it.effect == "deny")
        return next((f"The rule {each} denies this call." for each in denying), None)

    def escalation(self, action: Action, *, sensitive: bool) -> Escalation | None:
        others = self.other_projects.restricting(action)
        if asking := self.policy.asking(action) or next(iter(others), None):
            return Escalation(f"The rule {asking} asks about this call.", grantable=False)
        if rule := self.policy.possibly_restricting(action):
            return Escalation(f"nod cannot tell whether the rule {rule} applies to this command.")
        if isinstance(action, EditAction) and self._is_protected(action):
            return Escalation(_protected_reason(action.target), grantable=False)
        if isinstance(action, SecretReadAction) and not self._is_allowed_by_name(action):
            return Escalation(_secret_reason(action.target))
        # The sandbox itself keeps restricted files from a command, and no approval changes that.
        if isinstance(action, CommandAction) and not action.access.confined:
            for reason in self._file_reasons(action):
                return Escalation(reason)
        if sensitive and action.contains(PLACEHOLDER):
            return Escalation(_REDACTED_REASON)
        return None

    def read_action(self, tool: str, target: ResolvedPath) -> ReadAction:
        kind = SecretReadAction if self._secret.includes(target) else ReadAction
        return kind(tool, target, self.dirs)

    def withholds(self, tool: str, target: ResolvedPath) -> bool:
        """Whether it is a secret file that the user has not let this tool read."""
        action = self.read_action(tool, target)
        if not isinstance(action, SecretReadAction):
            return False
        is_granted = any(map(action.is_covered_by, self.grants))
        return not (is_granted or self._is_allowed_by_name(action))

    def secrets_to_redact(self, command: str, cwd: Path) -> set[str]:
        """The values of nearby secret files, except those that the command names for approval."""
        from nod.permissions.files.command_files import CommandFiles

        files = CommandFiles(command, str(cwd))
        asked = {each.real for each in files.named if each.name in command}
        holds = self.dirs.boundary.holds  # Or what is redacted would confirm a guess.
        named = [each.real for each in files.named if holds(each.real) and os.path.isdir(each.real)]
        here, project = real_path(cwd), real_path(project_root(cwd))
        tops = dict.fromkeys([here, *named, *self.dirs.roots, project])
        below = paths_below([*named, here] if files.is_recursive else ())
        paths = chain(*map(secret_files_in, tops), filter(may_be_secret, below))
        targets = ((path, ResolvedPath.of(path)) for path in paths)
        return file_secrets(
            path
            for path, it in targets
            if holds(it.real) and it.real not in asked and self.withholds("read", it)
        )

    def _crosses_boundary(self, action: Action) -> str | None:
        match action:
            case FileAction() if not self.dirs.boundary.holds(action.target.real):
                return OUTSIDE
            case CommandAction() if not action.access.confined:
                return "this user's commands always run in the sandbox"
            case PrivateFetchAction() if not self.policy.allowing(action, action.is_spelt_by):
                return "the address is on the server or its own network"
        return None

    def _is_allowed_by_name(self, action: ReadAction) -> bool:
        return bool(self.policy.allowing(action, lambda each: names_secret(each, action.target)))

    def _is_protected(self, action: EditAction) -> bool:
        """Only an allow rule that spells out a protected name lifts the protection."""
        return self._protected.includes(action.target) and not self.policy.allowing(
            action, lambda pattern: PathPattern.of(pattern, self.dirs).names_protected
        )

    def _file_reasons(self, action: CommandAction) -> Iterator[str]:
        """Reasons to ask about a command, so that it cannot bypass the rules on files."""
        files = action.files
        yield from self._rule_reasons(ReadAction, files.named)
        yield from self._rule_reasons(EditAction, files.written)
        covering = self.policy.allowing(action, only=bool)  # Not a rule for the whole tool.
        for target in files.written:
            is_protected = self._is_protected(EditAction("write", target, self.dirs))
            if is_protected and not _rules_name(covering, target):
                yield _protected_reason(target)
        for target in files.named:
            if self.withholds("read", target) and not _rules_name(covering, target):
                yield _secret_reason(target)
        # The check of a line that only reads is finer: it follows filters and ignore files.
        yield from (each for each in self._search_reasons(files.searched) if not action.only_reads)

    def _search_reasons(self, folders: list[str]) -> Iterator[str]:
        """Restricted files that a recursive search would read. Secret ones are redacted instead."""
        patterns = self.path_patterns(ReadAction) if folders else {}
        for path in paths_below(folders) if patterns else ():
            target = ResolvedPath(f"{path}/", f"{path}/")
            for rule, pattern in patterns.items():
                if pattern.restricts(target) and not self._secret.includes(target):
                    yield f"It searches {path}, which the rule {rule} restricts."

    def _rule_reasons(self, kind: type[FileAction], targets: list[ResolvedPath]) -> Iterator[str]:
        for rule, pattern in self.path_patterns(kind).items() if targets else ():
            yield from (_rule_reason(each, rule) for each in filter(pattern.restricts, targets))
        for target in targets:
            rules = self.other_projects.restricting(kind(kind.rule_tools[0], target, self.dirs))
            yield from (_rule_reason(target, each) for each in rules)

    def path_patterns(self, kind: type[FileAction]) -> dict[Rule, PathPattern]:
        """Those of the deny and ask rules on reading, or on editing."""
        rules = (rule for rule in self.policy.restricting if rule.tool in kind.rule_tools)
        return {rule: PathPattern.of(rule.pattern, self.dirs) for rule in rules if rule.pattern}


def _rule_reason(target: ResolvedPath, rule: Rule | ProjectRule) -> str:
    return f"It names {Path(target.given)}, which the rule {rule} restricts."


def _rules_name(rules: Sequence[Rule], target: ResolvedPath) -> bool:
    """Whether one of the rules that allow a command has the file's name in it."""
    from nod.permissions.shell import scan_paths

    spelt = (each for rule in rules for each in scan_paths(rule.pattern or "").fragments)
    return target.name in map(os.path.basename, spelt)


def _protected_reason(target: ResolvedPath) -> str:
    return f"{Path(target.real)} is protected: it decides what runs, or what nod is told."


def _secret_reason(target: ResolvedPath) -> str:
    return f"{Path(target.real)} may hold secrets, which would go to the model."
