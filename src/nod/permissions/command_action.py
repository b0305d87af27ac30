"""A command line, as rules and grants see it. The shell parser is imported when one is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from nod.config.rules import Rule
from nod.permissions.actions import Action, Grant
from nod.permissions.paths import SessionDirs, real_path
from nod.permissions.patterns.wildcards import matches
from nod_protocol.record import CommandAccess

if TYPE_CHECKING:
    from nod.permissions.files.command_files import CommandFiles
    from nod.permissions.patterns.commands import CommandPattern
    from nod.permissions.shell import Analysis, Words


@dataclass(frozen=True)
class CommandAction(Action):
    access: CommandAccess
    dirs: SessionDirs
    find_harmless: Callable[["Analysis", CommandAccess], list[bool]]
    rule_tools = ("bash", "pwsh")

    @cached_property
    def analysis(self) -> "Analysis":
        from nod.permissions.shell import Analysis, analyse

        return analyse(self.access.command) if self.access.shell == "bash" else Analysis()

    @cached_property
    def _by_program(self) -> dict[str, list["Words"]]:
        commands: dict[str, list[Words]] = {}
        for words in self.analysis.reachable:
            commands.setdefault(words[0], []).append(words)
        return commands

    @cached_property
    def folder(self) -> str:
        return real_path(self.access.cwd)

    @property
    def grant(self) -> Grant:
        scope = (self.access.shell, self.access.command, self.folder, str(self.access.confined))
        return Grant(CommandAction, scope, "this exact command", f"running {self.access.command}")

    @property
    def location_note(self) -> str | None:
        leaves = "It leaves the sandbox. " if self.access.leaves_sandbox else ""
        if self.folder == self.dirs.roots[0]:
            return leaves.strip() or None
        outside = "" if self.dirs.is_inside(self.folder) else ", outside the workspace"
        return f"{leaves}Runs in {Path(self.folder)}{outside}."

    @cached_property
    def files(self) -> "CommandFiles":
        from nod.permissions.files.command_files import CommandFiles

        return CommandFiles(self.access.command, self.access.cwd)

    def contains(self, text: str) -> bool:
        return text in self.access.command

    def is_subject_to(self, rule: Rule) -> bool:
        is_own_shell = rule.pattern is not None and rule.tool == self.access.shell
        return is_own_shell or matches(rule.tool, self.tool.lower())

    def restricted_by_pattern(self, pattern: str) -> bool:
        wanted = _pattern(pattern)
        as_text = wanted.restricts_text(self.access.command)
        return as_text or any(map(wanted.restricts, wanted.candidates(self._by_program)))

    def might_be_restricted_by(self, rule: Rule) -> bool:
        if not self.is_subject_to(rule) or rule.pattern is None:
            return rule.tool in self.rule_tools and not self.analysis.is_complete
        wanted = _pattern(rule.pattern)
        return any(map(wanted.might_restrict, wanted.candidates(self._by_program)))

    def allowed_by_patterns(self, patterns: Sequence[str]) -> list[str]:
        """Patterns hold only inside the roots, since `make test` differs in another project."""
        if not self.dirs.is_inside(self.folder):
            return []
        used = [each for each in self._covering(patterns) if each] if patterns else []
        return used if used and not self.uncovered(patterns) else []

    def uncovered(self, patterns: Sequence[str]) -> list["Words"]:
        """The commands of the line that do more than read, and that no pattern allows."""
        pairs = enumerate(zip(self.analysis.parts, self._covering(patterns), strict=True))
        return [part.words for at, (part, found) in pairs if not (found or self._harmless[at])]

    @property
    def only_reads(self) -> bool:
        is_judged = bool(self.analysis.parts) and not self.access.leaves_sandbox
        return is_judged and all(self._harmless)

    @cached_property
    def _harmless(self) -> list[bool]:
        return self.find_harmless(self.analysis, self.access)

    def _covering(self, patterns: Sequence[str]) -> list[str | None]:
        """For each part, the first pattern that allows it."""
        wanted = {each: _pattern(each) for each in patterns}
        return [
            next((each for each in wanted if wanted[each].allows(part.words)), None)
            for part in self.analysis.parts
        ]


def _pattern(text: str) -> "CommandPattern":
    from nod.permissions.patterns.commands import CommandPattern

    return CommandPattern(text)
