"""A skill as the model reads it."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from nod.engine import SessionContext
from nod.tools.skills.format import SKILL_FILE, Skill
from nod_protocol.record import Reminder
from nod_protocol.tools.skills import SkillResult

_MOST_FILES = 100
_NOT_LISTED = ("node_modules", "__pycache__")


def instructions(skill: Skill) -> SkillResult:
    files = list(islice(_other_files(skill.folder), _MOST_FILES))
    text = f"The skill {skill.name}. Its paths are relative to {skill.folder}\n\n{skill.body}"
    return SkillResult(name=skill.name, folder=str(skill.folder), text=text, files=files)


def rendered(result: SkillResult) -> str:
    if not result.files:
        return result.text
    more = ["(There may be more.)"] if len(result.files) == _MOST_FILES else []
    heading = "Its files, which `skill` reads when given `file`:"
    return "\n".join([result.text, "", heading, *result.files, *more])


def remind_of(skill: Skill, session: SessionContext) -> None:
    """A summary drops the skill's text, and must not drop that it was being followed."""
    text = (
        f"You had loaded the skill {skill.name}, and its text is no longer here. "
        "If its work is not finished, load it again with `skill` before you go on."
    )
    session.append(Reminder(text=text))


async def for_command(skill: Skill, session: SessionContext, request: str) -> str:
    """The request is in the user's own message, just before this one."""
    remind_of(skill, session)
    text = rendered(instructions(skill))
    return f"The user chose a skill for the message above. Follow it.\n\n{text}"


def _other_files(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in _NOT_LISTED)
        paths = (os.path.relpath(Path(parent, each), folder) for each in sorted(files))
        yield from (each for each in paths if each != SKILL_FILE)
