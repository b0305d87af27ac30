"""Formats a skill's instructions for the model."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from nod.engine import SessionContext
from nod.record import State
from nod.system.boundary import Boundary
from nod.system.no_links import held_folder
from nod.tools.markdown_commands.arguments import fill_arguments, shell_note
from nod.tools.skills.format import SKILL_FILE, Skill
from nod_protocol.record import Reminder
from nod_protocol.tools.skills import SkillResult

_MAX_LISTED_FILES = 100
_FOLDER_PLACEHOLDERS = ("${CLAUDE_SKILL_DIR}", "{baseDir}")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


def skill_result(skill: Skill, typed: str | None, boundary: Boundary) -> SkillResult:
    """`typed` is what followed its slash command, or None if the model loads it."""
    files = list(islice(_other_files(skill.folder, boundary), _MAX_LISTED_FILES))
    body = skill.file.body
    if typed is not None:
        body = fill_arguments(skill.file, typed, numbers_in_prose=False)
    for placeholder in _FOLDER_PLACEHOLDERS:
        body = body.replace(placeholder, str(skill.folder))
    heading = f"The skill {skill.name}. Its paths are relative to {skill.folder}"
    text = f"{heading}\n\n{body}{shell_note(skill.file.body)}"
    return SkillResult(name=skill.name, folder=str(skill.folder), text=text, files=files)


def format_result(result: SkillResult) -> str:
    if not result.files:
        return result.text
    more = ["(There may be more.)"] if len(result.files) == _MAX_LISTED_FILES else []
    heading = "Its files, which `skill` reads when given `file`:"
    return "\n".join([result.text, "", heading, *result.files, *more])


def add_reminder(skill: Skill, session: SessionContext) -> None:
    """Record a reminder to load the skill again, for when a summary drops its text."""
    session.append(Reminder(text=_reminder(skill)))


def was_loaded(skill: Skill, session: SessionContext) -> bool:
    return _reminder(skill) in session.fold(State).reminders


async def expand_command(skill: Skill, session: SessionContext, request: str) -> str:
    """Expands a skill's slash command. `request` is already in the user's own message."""
    add_reminder(skill, session)
    text = format_result(skill_result(skill, request, session.workspace.boundary))
    return f"The user chose a skill for the message above. Follow it.\n\n{text}"


def _reminder(skill: Skill) -> str:
    return (
        f"You had loaded the skill {skill.name}, and its text is no longer here. "
        "If its work is not finished, load it again with `skill` before you go on."
    )


def _other_files(folder: Path, boundary: Boundary) -> Iterator[str]:
    """`fwalk` follows no link that takes a folder's place meanwhile."""
    with suppress(OSError), held_folder(boundary.resolve(folder)) as held:
        for parent, folders, files, _ in os.fwalk(f"{held}/."):
            folders[:] = sorted(
                each for each in folders if each[0] != "." and each not in _SKIPPED_FOLDERS
            )
            paths = (os.path.relpath(Path(parent, each), held) for each in sorted(files))
            yield from (each for each in paths if each.lower() != SKILL_FILE.lower())
