"""What sends a call to the user whatever the mode, and before any broad allow rule."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from nod.base.redaction import PLACEHOLDER
from nod.config.instructions import project_root
from nod.config.rules import Rule
from nod.permissions.acts import (
    Act,
    Calling,
    Editing,
    FileAct,
    Grant,
    Reading,
    ReadingSecret,
    Running,
)
from nod.permissions.command_files import CommandFiles
from nod.permissions.file_secrets import file_secrets, paths_below
from nod.permissions.other_projects import OtherProjects, ProjectRule
from nod.permissions.path_patterns import PathPattern
from nod.permissions.places import Places, Target, real
from nod.permissions.policy import Policy
from nod.permissions.protected import ProtectedPaths
from nod.permissions.secret_files import SecretFiles, may_be_secret, secret_files_in, spells_secret
from nod.permissions.shell import mentions


@dataclass(frozen=True)
class Question:
    reason: str | None = None
    grantable: bool = True


class Restrictions:
    """For one call: it remembers what it saw on the disk."""

    def __init__(
        self, policy: Policy, places: Places, home: Path | None, grants: Sequence[Grant]
    ) -> None:
        self._policy = policy
        self._places = places
        self._grants = grants
        self._protected = ProtectedPaths(places, home)
        self._secret = SecretFiles(places)
        self._others = OtherProjects(places, home)

    def denial(self, act: Act) -> str | None:
        if rule := self._policy.denying(act):
            return f"The rule {rule} in the settings denies this call."
        denying = (each for each in self.of_other_projects(act) if each.effect == "deny")
        return next((f"The rule {each} denies this call." for each in denying), None)

    def of_other_projects(self, act: Act) -> list[ProjectRule]:
        return self._others.restricting(act) if isinstance(act, FileAct) else []

    def question(self, act: Act, *, sensitive: bool) -> Question | None:
        if asking := self._policy.asking(act) or next(iter(self.of_other_projects(act)), None):
            return Question(f"The rule {asking} asks about this call.", grantable=False)
        if rule := self._policy.in_doubt(act):
            return Question(f"nod cannot tell whether the rule {rule} applies to this command.")
        if isinstance(act, Editing) and self._is_protected(act):
            return Question(_protected(act.target), grantable=False)
        if isinstance(act, ReadingSecret) and not self._is_spelt_out(act):
            return Question(_secret(act.target))
        if isinstance(act, Running) and (reason := next(self._about_files(act), None)):
            return Question(reason)
        if sensitive and isinstance(act, Running | Calling) and act.holds(PLACEHOLDER):
            return Question(f"It holds {PLACEHOLDER}, which may stand for text that was redacted.")
        return None

    def reading(self, tool: str, target: Target) -> Reading:
        kind = ReadingSecret if self._secret.includes(target) else Reading
        return kind(tool, target, self._places)

    def keeps_secret(self, tool: str, target: Target) -> bool:
        """Whether it is a secret file that the user has not let this tool read."""
        act = self.reading(tool, target)
        if not isinstance(act, ReadingSecret):
            return False
        return not (self._is_spelt_out(act) or any(map(act.is_covered_by, self._grants)))

    def unasked_secrets(self, command: str, cwd: Path) -> set[str]:
        """A command that names a secret file has been asked about. `grep -r` has not."""
        files = CommandFiles(command, str(cwd))
        asked = {each.real for each in files.named if each.name in command}
        named = [each.real for each in files.named if os.path.isdir(each.real)]
        tops = dict.fromkeys([real(cwd), *named, *self._places.roots, real(project_root(cwd))])
        paths = chain(
            (path for folder in tops for path in secret_files_in(folder)),
            filter(may_be_secret, paths_below([*named, real(cwd)] if files.is_sweeping else ())),
        )
        return file_secrets(
            path
            for path in paths
            if (target := Target.of(path)).real not in asked and self.keeps_secret("read", target)
        )

    def _is_spelt_out(self, act: Reading) -> bool:
        rules = self._policy.allow
        naming = [
            rule for rule in rules if rule.pattern and spells_secret(rule.pattern, act.target)
        ]
        return bool(self._policy.allowing(act, naming))

    def _is_protected(self, act: Editing) -> bool:
        """Only an allow rule that spells out a protected name lifts the protection."""
        if not self._protected.includes(act.target):
            return False
        naming = [
            rule
            for rule in self._policy.allow
            if rule.pattern and act.is_bound_by(rule)
            if PathPattern.of(rule.pattern, self._places).names_protected
        ]
        return not self._policy.allowing(act, naming)

    def _about_files(self, act: Running) -> Iterator[str]:
        """A command is not a way round what holds for the file tools."""
        files = act.files
        yield from self._restricted(Reading, files.named)
        yield from self._restricted(Editing, files.written)
        covering = self._policy.allowing(act, [rule for rule in self._policy.allow if rule.pattern])
        for target in files.written:
            is_protected = self._is_protected(Editing("write", target, self._places))
            if is_protected and not _spell(covering, target):
                yield _protected(target)
        for target in files.named:
            if self.keeps_secret("read", target) and not _spell(covering, target):
                yield _secret(target)
        yield from self._searched_through(files.searched)

    def _searched_through(self, folders: list[str]) -> Iterator[str]:
        """A secret file's values are redacted instead. Nothing in another file could be."""
        patterns = self._path_patterns(Reading) if folders else {}
        for path in paths_below(folders) if patterns else ():
            target = Target(f"{path}/", f"{path}/")
            for rule, pattern in patterns.items():
                if pattern.restricts(target) and not self._secret.includes(target):
                    yield f"It searches {path}, which the rule {rule} restricts."

    def _restricted(self, kind: type[Reading | Editing], targets: list[Target]) -> Iterator[str]:
        for rule, pattern in self._path_patterns(kind).items() if targets else ():
            yield from (_named(each, rule) for each in filter(pattern.restricts, targets))
        for target in targets:
            rules = self.of_other_projects(kind(kind.kin[0], target, self._places))
            yield from (_named(target, each) for each in rules)

    def _path_patterns(self, kind: type[FileAct]) -> dict[Rule, PathPattern]:
        rules = (rule for rule in self._policy.restricting if rule.tool in kind.kin)
        return {rule: PathPattern.of(rule.pattern, self._places) for rule in rules if rule.pattern}


def _named(target: Target, rule: Rule | ProjectRule) -> str:
    return f"It names {Path(target.given)}, which the rule {rule} restricts."


def _spell(rules: Sequence[Rule], target: Target) -> bool:
    """Whether one of the rules that allow a command has the file's name in it."""
    spelt = (each for rule in rules for each in mentions(rule.pattern or "").fragments)
    return target.name in map(os.path.basename, spelt)


def _protected(target: Target) -> str:
    return f"{Path(target.real)} is protected: it decides what runs, or what nod is told."


def _secret(target: Target) -> str:
    return f"{Path(target.real)} may hold secrets, which would go to the model."
