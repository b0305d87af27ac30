"""Finds the skills that a session can use."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from nod.config.markdown_files import cause
from nod.config.places import PassedOver, Places, listing
from nod.system.paths import resolve
from nod.tools.markdown_commands.finding import command_name
from nod.tools.skills.format import Skill, read_skill, skill_file

_SHARED_FOLDERS = (".agents/skills", ".claude/skills")
_MAX_GROUP_DEPTH = 3


@dataclass
class FoundSkills:
    skills: dict[str, Skill] = field(default_factory=dict)
    passed_over: list[PassedOver] = field(default_factory=list)


def project_folders(places: Places) -> list[Path]:
    return places.project_search_path(".nod/skills", *_SHARED_FOLDERS)


def personal_folders(places: Places) -> list[Path]:
    return places.personal_search_path("skills", *_SHARED_FOLDERS)


def discover_skills(places: Places) -> FoundSkills:
    """The first folder to have a name wins it."""
    found, personal = FoundSkills(), personal_folders(places)
    for parent in dict.fromkeys(project_folders(places) + personal):
        read: list[tuple[Path, Skill]] = []
        for file in _skill_files(parent, _MAX_GROUP_DEPTH, set()):
            try:
                read.append((file, _read(file, places, is_personal=parent in personal)))
            except (ValueError, OSError) as error:
                found.passed_over.append(PassedOver(file, cause(error)))
        for file, skill in _with_distinct_names(read):
            first = found.skills.setdefault(skill.name, skill).folder
            if first is not skill.folder and resolve(first) != resolve(skill.folder):
                found.passed_over.append(PassedOver(file, f"{first} comes first", False))
    return found


def _skill_files(parent: Path, depth: int, seen: set[str]) -> Iterator[Path]:
    """A folder with no `SKILL.md` may group other skills."""
    for folder in filter(os.path.isdir, listing(parent)):
        if file := skill_file(folder):
            yield file
        elif depth and folder.name != "node_modules" and (real := resolve(folder)) not in seen:
            seen.add(real)
            yield from _skill_files(folder, depth - 1, seen)


def _read(file: Path, places: Places, *, is_personal: bool) -> Skill:
    if restriction := places.read_restriction(file):
        raise ValueError(restriction)
    skill = read_skill(file.parent)
    # Any text passes for a skill, so a project's link could send a private file to the model.
    is_declared = skill.file.fields.keys() >= {"name", "description"}
    if file.is_symlink() and not (is_personal or is_declared or places.is_in_project(file)):
        raise ValueError("it links to a file outside the project, with no name and description")
    return skill


def _with_distinct_names(read: list[tuple[Path, Skill]]) -> Iterator[tuple[Path, Skill]]:
    """A skill that was copied from its neighbour, `name` and all, goes by its folder's name."""
    taken = {skill.name for _, skill in read if skill.name == skill.folder.name}
    for file, skill in read:
        if skill.name != skill.folder.name and skill.name in taken:
            skill = replace(skill, name=command_name(skill.folder.name) or skill.name)
        taken.add(skill.name)
        yield file, skill
