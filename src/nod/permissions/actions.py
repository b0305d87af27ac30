"""A call's action, as rules and grants see it. Each kind of access has a class."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from nod.config.rules import URL_PATTERN, Rule
from nod.permissions.paths import ResolvedPath, SessionDirs, real_path
from nod.permissions.patterns.paths import PathPattern
from nod.permissions.patterns.urls import Url, url_matches
from nod.permissions.patterns.wildcards import matches
from nod.system.network import is_private

_MAX_SUBJECT_CHARACTERS = 60


class Grant(NamedTuple):
    """What one "Allow for this session" covers."""

    kind: type["Action"]
    scope: tuple[str, ...]
    description: str
    in_full: str | None = None
    """For a list of grants, if the description refers to the call."""


@dataclass(frozen=True)
class Action(ABC):
    """A call, as rules and grants see it."""

    tool: str
    rule_tools: ClassVar[tuple[str, ...]] = ()
    """The tools whose patterns apply to this kind of action, whichever tool performs it."""

    @property
    @abstractmethod
    def grant(self) -> Grant: ...

    @abstractmethod
    def restricted_by_pattern(self, pattern: str) -> bool: ...

    @abstractmethod
    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        """The patterns that together cover the whole action, or else none."""

    @property
    def location_note(self) -> str | None:
        """A note for the approval prompt, if the action happens somewhere unexpected."""
        return None

    def is_covered_by(self, grant: Grant) -> bool:
        return grant == self.grant

    def is_subject_to(self, rule: Rule) -> bool:
        is_related = rule.pattern is not None and rule.tool in self.rule_tools
        return is_related or matches(rule.tool, self.tool.lower())

    def is_restricted_by(self, rule: Rule) -> bool:
        """Whether a deny or ask rule holds for certain."""
        pattern = rule.pattern
        return self.is_subject_to(rule) and (pattern is None or self.restricted_by_pattern(pattern))

    def might_be_restricted_by(self, rule: Rule) -> bool:
        return False

    def contains(self, text: str) -> bool:
        """Whether a command or a tool's arguments hold `text`."""
        return False


@dataclass(frozen=True)
class FileAction(Action):
    """A call on one file or folder."""

    target: ResolvedPath
    dirs: SessionDirs
    verb: ClassVar[str]

    @property
    def grant(self) -> Grant:
        path = Path(self.target.real)
        folder = path if os.path.isdir(path) else path.parent
        # A grant for a file in the user's home, or above it, must not cover the whole home.
        scope = path if real_path(os.path.expanduser("~")).startswith(real_path(folder)) else folder
        return Grant(type(self), (real_path(scope),), f"{self.verb} {scope}")

    @property
    def location_note(self) -> str | None:
        given, end = self.target.given, self.target.real
        if given == end or self.dirs.is_inside(end):
            return None
        return f"{Path(given)} leads to {Path(end)}, outside the workspace."

    def is_covered_by(self, grant: Grant) -> bool:
        covers = (self.dirs.covers(folder, self.target.real) for folder in grant.scope)
        return grant.kind is type(self) and any(covers)

    def restricted_by_pattern(self, pattern: str) -> bool:
        return PathPattern.of(pattern, self.dirs).restricts(self.target)

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if PathPattern.of(each, self.dirs).allows(self.target)]


class ReadAction(FileAction):
    rule_tools = ("read",)
    verb = "reading"


class SecretReadAction(ReadAction):
    """A read of a secret file. Only a grant for that very file covers it."""

    @property
    def grant(self) -> Grant:
        return Grant(SecretReadAction, (self.target.real,), f"reading {Path(self.target.real)}")


class EditAction(FileAction):
    rule_tools = ("edit", "write")
    verb = "editing"

    @property
    def grant(self) -> Grant:
        if self.dirs.is_inside(self.target.real):
            return Grant(EditAction, self.dirs.roots, "editing files in the workspace")
        return super().grant


@dataclass(frozen=True)
class FetchAction(Action):
    """A call that fetches a URL."""

    address: Url
    rule_tools = ("web_fetch",)

    @property
    def grant(self) -> Grant:
        return Grant(FetchAction, (self.address.site,), f"fetching from {self.address.site}")

    def restricted_by_pattern(self, pattern: str) -> bool:
        return url_matches(pattern, self.address, any_scheme=True)

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if url_matches(each, self.address, any_scheme=False)]


class PrivateFetchAction(FetchAction):
    """A fetch from this machine or its own network. No grant for a public address covers it."""

    @property
    def grant(self) -> Grant:
        site = self.address.site
        return Grant(PrivateFetchAction, (site,), f"fetching from {site}, a private address")

    @property
    def reason(self) -> str:
        return f"{self.address.site} is a private address, on this machine or its own network."

    def is_spelt_by(self, pattern: str) -> bool:
        """Whether a rule names it as private. A public name may have been made to lead here."""
        wanted = URL_PATTERN.fullmatch(pattern)
        return bool(wanted and "*" not in wanted["host"] and is_private(self.address.host))


@dataclass(frozen=True)
class ToolAction(Action):
    """A call that is judged by its tool, and by its subject if it has one."""

    subject: str | None
    arguments: Mapping[str, Any]

    @property
    def grant(self) -> Grant:
        words = f"{self.tool} on {self.subject}" if self.subject else f"every call of {self.tool}"
        if len(self.subject or "") > _MAX_SUBJECT_CHARACTERS:
            words = f"this exact call of {self.tool}"
        return Grant(ToolAction, (self.tool, self.subject or ""), words)

    def contains(self, text: str) -> bool:
        return text in str(self.arguments)

    def restricted_by_pattern(self, pattern: str) -> bool:
        """Matches the subject and every string argument."""
        texts = [self.subject or "", *self.arguments.values()]
        return any(matches(pattern, text) for text in texts if isinstance(text, str))

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        return [each for each in patterns if matches(each, self.subject or "")]


class PlanAction(ToolAction):
    """Ending planning, which only the user can do."""
