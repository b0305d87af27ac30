"""What a call would do, in the terms of rules and grants. Each kind of access has a class."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from nod.config.rules import Rule
from nod.permissions.command_files import CommandFiles
from nod.permissions.command_patterns import CommandPattern
from nod.permissions.path_patterns import PathPattern
from nod.permissions.places import Places, Target, real
from nod.permissions.shell import Analysis, Words, analyse
from nod.permissions.url_patterns import Address, url_matches
from nod.permissions.wildcards import matches
from nod_protocol.record import CommandAccess

_LONGEST_SUBJECT_SHOWN = 60


@dataclass(frozen=True)
class Grant:
    """What one "Allow for this session" covers."""

    kind: type["Act"]
    scope: tuple[str, ...]
    words: str


@dataclass(frozen=True)
class Act(ABC):
    tool: str
    kin: ClassVar[tuple[str, ...]] = ()
    """The tools whose patterns bind this kind of act, whichever tool does it."""

    @property
    @abstractmethod
    def grant(self) -> Grant: ...

    @abstractmethod
    def restricted_by_pattern(self, pattern: str) -> bool: ...

    @abstractmethod
    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        """Those that together cover all of the act, or else none."""

    @property
    def whereabouts(self) -> str | None:
        """Where it happens, if that is not where the user would think."""
        return None

    def is_covered_by(self, grant: Grant) -> bool:
        return grant == self.grant

    def is_bound_by(self, rule: Rule) -> bool:
        is_kin = rule.pattern is not None and rule.tool in self.kin
        return is_kin or matches(rule.tool, self.tool.lower())

    def is_restricted_by(self, rule: Rule) -> bool:
        """Whether a deny or ask rule holds for certain."""
        pattern = rule.pattern
        return self.is_bound_by(rule) and (pattern is None or self.restricted_by_pattern(pattern))

    def might_be_restricted_by(self, rule: Rule) -> bool:
        return False


@dataclass(frozen=True)
class FileAct(Act):
    target: Target
    places: Places
    verb: ClassVar[str]

    @property
    def grant(self) -> Grant:
        path = Path(self.target.real)
        folder = path if os.path.isdir(path) else path.parent
        # One file in the user's own folder, or above it, must not open up all that they have.
        scope = path if real(os.path.expanduser("~")).startswith(real(folder)) else folder
        return Grant(type(self), (real(scope),), f"{self.verb} {scope}")

    @property
    def whereabouts(self) -> str | None:
        given, end = self.target.given, self.target.real
        if given == end or self.places.is_inside(end):
            return None
        return f"{Path(given)} leads to {Path(end)}, outside the workspace."

    def is_covered_by(self, grant: Grant) -> bool:
        covers = (self.places.covers(folder, self.target.real) for folder in grant.scope)
        return grant.kind is type(self) and any(covers)

    def restricted_by_pattern(self, pattern: str) -> bool:
        return PathPattern.of(pattern, self.places).restricts(self.target)

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if PathPattern.of(each, self.places).allows(self.target)]


class Reading(FileAct):
    kin = ("read",)
    verb = "reading"


class ReadingSecret(Reading):
    """No grant for its folder covers it, and its own covers nothing else."""

    @property
    def grant(self) -> Grant:
        return Grant(ReadingSecret, (self.target.real,), f"reading {Path(self.target.real)}")


class Editing(FileAct):
    kin = ("edit", "write")
    verb = "editing"

    @property
    def grant(self) -> Grant:
        if self.places.is_inside(self.target.real):
            return Grant(Editing, self.places.roots, "editing files in the workspace")
        return super().grant


@dataclass(frozen=True)
class Running(Act):
    access: CommandAccess
    places: Places
    kin = ("bash", "pwsh")

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.access.command) if self.access.shell == "bash" else Analysis()

    @cached_property
    def _by_program(self) -> dict[str, list[Words]]:
        commands: dict[str, list[Words]] = {}
        for words in self.analysis.reached:
            commands.setdefault(words[0], []).append(words)
        return commands

    @cached_property
    def folder(self) -> str:
        return real(self.access.cwd)

    @property
    def grant(self) -> Grant:
        scope = (self.access.shell, self.access.command, self.folder)
        return Grant(Running, scope, "this exact command")

    @property
    def whereabouts(self) -> str | None:
        if self.folder == self.places.roots[0]:
            return None
        outside = "" if self.places.is_inside(self.folder) else ", outside the workspace"
        return f"Runs in {Path(self.folder)}{outside}."

    @cached_property
    def files(self) -> CommandFiles:
        return CommandFiles(self.access.command, self.access.cwd)

    def holds(self, text: str) -> bool:
        return text in self.access.command

    def is_bound_by(self, rule: Rule) -> bool:
        is_own_shell = rule.pattern is not None and rule.tool == self.access.shell
        return is_own_shell or matches(rule.tool, self.tool.lower())

    def restricted_by_pattern(self, pattern: str) -> bool:
        wanted = CommandPattern(pattern)
        as_text = wanted.restricts_text(self.access.command)
        return as_text or any(map(wanted.restricts, wanted.candidates(self._by_program)))

    def might_be_restricted_by(self, rule: Rule) -> bool:
        if not self.is_bound_by(rule) or rule.pattern is None:
            return rule.tool in self.kin and not self.analysis.is_complete
        wanted = CommandPattern(rule.pattern)
        return any(map(wanted.might_restrict, wanted.candidates(self._by_program)))

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        """`make test` is another act in another project, so patterns hold only in the roots."""
        if not self.places.is_inside(self.folder):
            return []
        wanted = {each: CommandPattern(each) for each in patterns}
        parts = self.analysis.parts if patterns else ()
        covering = [[each for each in wanted if wanted[each].allows(part)] for part in parts]
        return [found[0] for found in covering] if all(covering) else []


@dataclass(frozen=True)
class Fetching(Act):
    address: Address
    kin = ("web_fetch",)

    @property
    def grant(self) -> Grant:
        return Grant(Fetching, (self.address.site,), f"fetching from {self.address.site}")

    def restricted_by_pattern(self, pattern: str) -> bool:
        return url_matches(pattern, self.address, widely=True)

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if url_matches(each, self.address, widely=False)]


@dataclass(frozen=True)
class Calling(Act):
    subject: str | None
    arguments: Mapping[str, Any]

    @property
    def grant(self) -> Grant:
        words = f"{self.tool} on {self.subject}" if self.subject else f"every call of {self.tool}"
        if len(self.subject or "") > _LONGEST_SUBJECT_SHOWN:
            words = f"this exact call of {self.tool}"
        return Grant(Calling, (self.tool, self.subject or ""), words)

    def holds(self, text: str) -> bool:
        return text in str(self.arguments)

    def restricted_by_pattern(self, pattern: str) -> bool:
        """Any of the arguments may be the one that is meant."""
        texts = [self.subject or "", *self.arguments.values()]
        return any(matches(pattern, text) for text in texts if isinstance(text, str))

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if matches(each, self.subject or "")]
