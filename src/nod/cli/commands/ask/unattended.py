"""Without a terminal: denies each permission request, and suggests `--allow` rules for it."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from nod.base.errors import SettingsError
from nod.base.terminal_text import escape_invisible, one_line
from nod.cli.flags import Flags
from nod.config import Workspace, load_settings
from nod.config.home import default_home
from nod.permissions import Gate
from nod.system.paths import resolve
from nod_protocol.record import ApprovalRequest, Mode, Unapproved


@dataclass
class Unattended:
    flags: Flags
    cwd: Path = field(default_factory=Path.cwd)
    unapproved: list[Unapproved] = field(default_factory=list)

    async def approve(self, request: ApprovalRequest) -> None:
        rules = await self._rules_for(request)
        self.unapproved.append(Unapproved(tool=request.tool, title=request.card.title, allow=rules))

    def advice(self) -> Iterator[str]:
        for call in self.unapproved:
            flags = " ".join(f"--allow {shlex.quote(rule)}" for rule in call.allow)
            how = f"To let it run: {escape_invisible(flags)}" if flags else _NO_RULE
            yield f"Not run, with no terminal to ask on: {one_line(call.title)}\n  {how}"

    async def _rules_for(self, request: ApprovalRequest) -> list[str]:
        """The narrowest rules that would allow the call, each checked against a real gate."""
        for rules in (_narrow_rules(request, self.cwd), [request.tool]):
            layer = replace(self.flags, allow=(*self.flags.allow, *rules)).settings_layer(self.cwd)
            try:
                settings = load_settings(default_home(), self.cwd, os.environ, layer)
            except SettingsError:
                continue
            workspace = Workspace(self.cwd, tuple(map(Path.absolute, self.flags.directories)))
            gate = Gate(settings, workspace, default_home(), default_home() / "outputs")
            decision = await gate.decide(request, _NoApprover(), sensitive=True)
            if decision is not None and decision.allowed:
                return rules
        return []


_NO_RULE = "No --allow rule would let it run: an ask or deny rule in the settings comes first."


class _NoApprover:
    mode: Mode = "ask"
    user_words = ()

    async def approve(self, request: ApprovalRequest) -> None:
        return None

    async def review(self, system: str, prompt: str) -> str:
        return ""


def _narrow_rules(request: ApprovalRequest, cwd: Path) -> list[str]:
    access = request.access
    match access.type:
        case "command":
            from nod.permissions.shell import analyse

            patterns = [shlex.join(words) for words in analyse(access.command).parts]
        case "read" | "edit":
            path, root = Path(resolve(access.path)), cwd.resolve()
            patterns = [f"./{path.relative_to(root)}" if path.is_relative_to(root) else str(path)]
        case "fetch":
            patterns = [urlsplit(access.url).hostname or ""]
        case "tool":
            patterns = [access.subject or ""]
    return [f"{request.tool}({each})" for each in dict.fromkeys(patterns) if each.isprintable()]
