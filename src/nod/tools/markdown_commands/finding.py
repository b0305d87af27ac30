"""Finds the Markdown files that are slash commands."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from nod.config.markdown_files import MarkdownFile, cause, read_markdown
from nod.config.places import PassedOver, Places, walk
from nod.system.paths import resolve

_MAX_SUMMARY_CHARACTERS = 200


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
        check_place = partial(_check_place, places, is_personal=folder in personal)
        for path in walk(folder, places.workspace.boundary, check_place, found.passed_over):
            if path.suffix.lower() != ".md":
                continue
            try:
                check_place(path)
                places.check_readable(path)
                name = command_name(":".join(path.relative_to(folder).with_suffix("").parts))
                if not name:
                    raise ValueError("its name needs a letter or a digit")
                file = read_markdown(path, places.workspace.boundary)
                first, _ = found.files.setdefault(name, (path, file))
            except (ValueError, OSError) as error:
                found.passed_over.append(PassedOver(path, cause(error)))
            else:
                if resolve(first) != resolve(path):
                    found.passed_over.append(PassedOver(path, f"{first} comes first", False))
    return found


def command_name(text: str) -> str:
    """What can follow a slash. It is also safe as the name of a folder."""
    return re.sub(r"[^\w.:-]+", "-", unicodedata.normalize("NFC", text)).strip(".:-")


def menu_text(description: str) -> str:
    return description[:_MAX_SUMMARY_CHARACTERS]


def _check_place(places: Places, path: Path, *, is_personal: bool) -> bool:
    places.check_owner(path)
    if not (is_personal or places.is_in_project(path)):
        raise ValueError("it links to a place outside the project")
    return True
