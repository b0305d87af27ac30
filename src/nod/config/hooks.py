"""The hooks that hold in a folder: the user's, and those of projects, which need approval."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nod.base.terminal_text import escaped_line
from nod.config.settings.editing import editing_settings
from nod.config.settings.layers import SettingsFiles
from nod_protocol.settings import Hook, Hooks, McpApproval, Settings


@dataclass
class HookSource:
    hooks: Hooks
    folder: Path
    """Where its commands run."""
    is_project: bool
    status: Literal["approved", "pending", "rejected"] = "approved"

    def __iter__(self) -> Iterator[tuple[str, Hook]]:
        """Each hook, with the name of its fact."""
        for field, about in Hooks.model_fields.items():
            yield from ((about.alias or field, hook) for hook in getattr(self.hooks, field))

    @property
    def digest(self) -> str:
        given = json.dumps(self.hooks.model_dump(exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(given.encode()).hexdigest()


def hook_sources(files: SettingsFiles, cwd: Path, settings: Settings) -> list[HookSource]:
    """The user's come last, so that they see what a project's have done.

    A confined user's projects have none, since that user could approve them.
    """
    sources = []
    for folder, hooks in () if settings.sandbox.roots else files.project_hooks():
        source = HookSource(hooks, folder, is_project=True, status="pending")
        answer = settings.hook_approvals.get(str(folder))
        if answer is not None and answer.digest == source.digest:
            source.status = "approved" if answer.approved else "rejected"
        sources.append(source)
    sources.append(HookSource(settings.hooks, cwd, is_project=False))
    return [each for each in sources if any(each)]


def save_approvals(home: Path, sources: list[HookSource], *, approved: bool) -> None:
    """Save the user's decision on the projects' hooks. It holds until they change."""
    if projects := [each for each in sources if each.is_project]:
        with editing_settings(home) as settings:
            for source in projects:
                answer = McpApproval(approved=approved, digest=source.digest)
                settings.setdefault("hook_approvals", {})[str(source.folder)] = answer.model_dump()
    for source in projects:
        source.status = "approved" if approved else "rejected"


def describe(sources: list[HookSource]) -> str:
    lines = []
    for source in sources:
        is_own = not source.is_project
        lines.append("Your hooks:" if is_own else f"Hooks of {source.folder} ({source.status}):")
        for fact, hook in source:
            tools = "" if hook.tools == ["*"] else f" of {', '.join(hook.tools)}"
            place = ", outside the sandbox" if hook.unconfined else ""
            lines.append(f"- {fact}{tools}{place}: {hook.command}")
        if source.status == "pending":
            lines.append("To decide, give this command again with approve or reject.")
    return "\n".join(map(escaped_line, lines)) or "There are no hooks."
