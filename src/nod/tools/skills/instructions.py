"""Formats a skill's instructions for the model."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from nod.engine import SessionContext
from nod.tools.skills.format import SKILL_FILE, Skill
from nod_protocol.record import Reminder
from nod_protocol.tools.skills import SkillResult

_MAX_LISTED_FILES = 100
_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


def skill_result(skill: Skill) -> SkillResult:
    files = list(islice(_other_files(skill.folder), _MAX_LISTED_FILES))
    text = f"The skill {skill.name}. Its paths are relative to {skill.folder}\n\n{skill.body}"
    return SkillResult(name=skill.name, folder=str(skill.folder), text=text, files=files)


def format_result(result: SkillResult) -> str:
    if not result.files:
        return result.text
    more = ["(There may be more.)"] if len(result.files) == _MAX_LISTED_FILES else []
    heading = "Its files, which `skill` reads when given `file`:"
    return "\n".join([result.text, "", heading, *result.files, *more])


def add_reminder(skill: Skill, session: SessionContext) -> None:
    """Record a reminder to load the skill again, for when a summary drops its text."""
    text = (
        f"You had loaded the skill {skill.name}, and its text is no longer here. "
        "If its work is not finished, load it again with `skill` before you go on."
    )
    session.append(Reminder(text=text))


async def expand_command(skill: Skill, session: SessionContext, request: str) -> str:
    """Expands a skill's slash command. `request` is already in the user's own message."""
    add_reminder(skill, session)
    text = format_result(skill_result(skill))
    return f"The user chose a skill for the message above. Follow it.\n\n{text}"


def _other_files(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(
            each for each in folders if each[0] != "." and each not in _SKIPPED_FOLDERS
        )
        paths = (os.path.relpath(Path(parent, each), folder) for each in sorted(files))
        yield from (each for each in paths if each != SKILL_FILE)
