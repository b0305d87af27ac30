"""The instructions, skills and commands that a session would find, and what it passes over."""

import os
from collections.abc import Iterator
from pathlib import Path

from nod.cli.commands.doctor.check import Check
from nod.cli.display.formatting import format_path, plural
from nod.config import Workspace
from nod.config.instructions import ALL_NAMES
from nod.config.places import PassedOver, Places
from nod.permissions import Gate
from nod.tools.instructions.finding import find_instructions
from nod.tools.markdown_commands.finding import find_commands
from nod.tools.skills.finding import discover_skills
from nod_protocol.settings import Settings

_UNREAD_INSTRUCTIONS = (
    "AGENTS.override.md", "GEMINI.md", ".cursorrules", ".cursor/rules", ".claude/rules",
    ".windsurfrules", ".clinerules", ".github/copilot-instructions.md",
)  # fmt: skip
_UNREAD_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


def check_agent_files(settings: Settings, home: Path, cwd: Path) -> Iterator[Check]:
    workspace = Workspace(cwd)
    gate = Gate(settings, workspace, home, home / "outputs", environ=os.environ)
    places = Places(workspace, Path.home(), home, True, gate.read_restriction)
    for path in filter(os.path.exists, places.project_search_path(*_UNREAD_SETTINGS)):
        reason = "its rules and hooks are another agent's. Write nod's in .nod/settings.json"
        yield from _passed_over("Settings", [PassedOver(path, reason, False)])
    yield from _check_instructions(places, settings.limits.project_instructions)
    yield from _check_skills_and_commands(places, settings.capabilities.get("skills", True))


def _check_instructions(places: Places, budget: int | None) -> Iterator[Check]:
    found, used = find_instructions(places, places.project_folders, personal=True), 0
    for file in found.files:
        origin = f", imported by {_short(file.imported_by[-1])}" if file.imported_by else ""
        used += len(file.text.encode())
        if budget is not None and used > budget:
            fix = f"It is cut: limits.project_instructions allows {budget:,} bytes in all."
            yield Check("warning", "Instructions", f"{_short(file.path)}{origin}\n{fix}")
        else:
            yield Check("fine", "Instructions", f"{_short(file.path)}{origin}")
    if not found.files:
        yield Check("fine", "Instructions", "There are none. /init drafts an AGENTS.md.")
    reason = "it is another agent's. To use its text, import it in AGENTS.md with @"
    found.passed_over += (
        PassedOver(path, reason, False)
        for path in places.project_search_path(*_UNREAD_INSTRUCTIONS)
        if os.path.exists(path) and not any(each.path.is_relative_to(path) for each in found.files)
    )
    found.passed_over += (
        PassedOver(folder / name, "it is above the project", False)
        for folder in places.project_folders[0].parents
        for name in ALL_NAMES
        if folder != places.user_home and os.path.isfile(folder / name)
    )
    yield from _passed_over("Instructions", found.passed_over)


def _check_skills_and_commands(places: Places, has_skills: bool) -> Iterator[Check]:
    taken: dict[str, Path] = {}
    if has_skills:
        skills = discover_skills(places)
        folders = {name: each.folder.parent for name, each in skills.skills.items()}
        yield from _by_folder("Skills", "skill", folders)
        yield from _passed_over("Skills", skills.passed_over)
        taken = {name: it.folder for name, it in skills.skills.items() if it.is_user_invocable}
    else:
        yield Check("unused", "Skills", "They are switched off, in the setting capabilities.")
    commands = find_commands(places)
    for name in sorted(commands.files.keys() & taken.keys()):
        path, _ = commands.files.pop(name)
        commands.passed_over.append(PassedOver(path, f"{taken[name]} comes first", False))
    folders = {name: path.parent for name, (path, _) in commands.files.items()}
    yield from _by_folder("Commands", "command", folders)
    yield from _passed_over("Commands", commands.passed_over)


def _by_folder(topic: str, noun: str, folders: dict[str, Path]) -> Iterator[Check]:
    for folder in dict.fromkeys(folders.values()):
        names = [name for name, each in folders.items() if each == folder]
        yield Check(
            "fine", topic, f"{_short(folder)} has {plural(len(names), noun)}: {', '.join(names)}"
        )
    if not folders:
        yield Check("fine", topic, "There are none.")


def _passed_over(topic: str, files: list[PassedOver]) -> Iterator[Check]:
    for each in files:
        message = f"{_short(each.path)} is passed over: {each.reason}."
        yield Check("warning" if each.is_fault else "unused", topic, message)


def _short(path: Path) -> str:
    return (
        str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else format_path(path)
    )
