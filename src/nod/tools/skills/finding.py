"""Finds the skills that a session can use."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from nod.config.markdown_files import cause
from nod.config.places import PassedOver, Places, walk
from nod.system.paths import resolve
from nod.tools.markdown_commands.finding import command_name
from nod.tools.skills.format import SKILL_FILE, Skill, read_skill, skill_file

_SHARED_FOLDERS = (".agents/skills", ".claude/skills")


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
        is_group = partial(_is_group, places, parent)
        for path in walk(parent, places.workspace.boundary, is_group, found.passed_over):
            if not (os.path.isdir(path) and (file := skill_file(path))):
                if path.parent == parent and path.suffix == ".md":
                    reason = f"a skill is a folder with a {SKILL_FILE}"
                    found.passed_over.append(PassedOver(path, reason, False))
                continue
            try:
                read.append((file, _read(file, places, is_personal=parent in personal)))
            except (ValueError, OSError) as error:
                found.passed_over.append(PassedOver(file, cause(error)))
        for file, skill in _with_distinct_names(read):
            first = found.skills.setdefault(skill.name, skill).folder
            if first is not skill.folder and resolve(first) != resolve(skill.folder):
                found.passed_over.append(PassedOver(file, f"{first} comes first", False))
    return found


def _is_group(places: Places, top: Path, folder: Path) -> bool:
    """A folder with no `SKILL.md` may hold other skills."""
    places.check_owner(folder)
    return folder == top or not skill_file(folder)


def _read(file: Path, places: Places, *, is_personal: bool) -> Skill:
    places.check_readable(file)
    # Any text passes for a skill, so a project's link could send a private file to the model.
    is_named_as_skill = Path(resolve(file)).name.lower() == SKILL_FILE.lower()
    if not (is_personal or is_named_as_skill or places.is_in_project(file)):
        raise ValueError(f"it links to a file outside the project that is no {SKILL_FILE}")
    return read_skill(file.parent, places.workspace.boundary)


def _with_distinct_names(read: list[tuple[Path, Skill]]) -> Iterator[tuple[Path, Skill]]:
    """A skill that was copied from its neighbour, `name` and all, goes by its folder's name."""
    taken = {skill.name for _, skill in read if skill.name == skill.folder.name}
    for file, skill in read:
        if skill.name != skill.folder.name and skill.name in taken:
            skill = replace(skill, name=command_name(skill.folder.name) or skill.name)
        taken.add(skill.name)
        yield file, skill
