"""Finds the Markdown files that are slash commands."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nod.config.markdown_files import MarkdownFile, cause, read_markdown
from nod.config.places import PassedOver, Places, listing
from nod.system.paths import resolve


@dataclass
class FoundCommands:
    files: dict[str, tuple[Path, MarkdownFile]] = field(default_factory=dict)
    """By the command's name."""
    passed_over: list[PassedOver] = field(default_factory=list)


def find_commands(places: Places) -> FoundCommands:
    """The first file to have a name wins it."""
    found = FoundCommands()
    personal = places.personal_search_path("commands", ".claude/commands")
    project = places.project_search_path(".nod/commands", ".claude/commands")
    for folder in dict.fromkeys(project + personal):
        for path in _files(folder, None if folder in personal else places, set()):
            try:
                if folder not in personal and not places.is_in_project(path):
                    raise ValueError("it links to a place outside the project")
                if restriction := places.read_restriction(path):
                    raise ValueError(restriction)
                name = command_name(":".join(path.relative_to(folder).with_suffix("").parts))
                if not name:
                    raise ValueError("its name needs a letter or a digit")
                first, _ = found.files.setdefault(name, (path, read_markdown(path)))
            except (ValueError, OSError) as error:
                found.passed_over.append(PassedOver(path, cause(error)))
            else:
                if resolve(first) != resolve(path):
                    found.passed_over.append(PassedOver(path, f"{first} comes first", False))
    return found


def command_name(text: str) -> str:
    """What can follow a slash. It is also safe as the name of a folder."""
    return re.sub(r"[^\w.:-]+", "-", unicodedata.normalize("NFC", text)).strip(".:-")


def _files(folder: Path, project: Places | None, seen: set[str]) -> Iterator[Path]:
    """A folder that leads out of `project` is given in place of its files."""
    if not os.path.isdir(folder) or (real := resolve(folder)) in seen:
        return
    seen.add(real)
    if project and not project.is_in_project(folder):
        yield folder
        return
    for path in listing(folder):
        if os.path.isdir(path) and path.name != "node_modules":
            yield from _files(path, project, seen)
        elif path.suffix.lower() == ".md":
            yield path
