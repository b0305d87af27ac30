"""`SKILL.md`: YAML front matter, then Markdown.

The writer follows the specification strictly. The reader is as lenient as other agents' are.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nod.config.markdown_files import MarkdownFile, read_markdown, read_text
from nod.system.boundary import NO_BOUNDARY, Boundary
from nod.tools.markdown_commands.finding import command_name

SKILL_FILE = "SKILL.md"

_MAX_NAME_CHARACTERS = 64
_CODEX_USER_ONLY = re.compile(
    r"^\s+allow_implicit_invocation:\s*false\b", re.MULTILINE | re.IGNORECASE
)


@dataclass(frozen=True)
class Skill:
    name: str
    """Safe as a folder's name and as a slash command."""
    description: str
    """On one line."""
    file: MarkdownFile
    folder: Path
    is_model_invocable: bool
    """False if its author wants only the user to start it."""

    @property
    def is_user_invocable(self) -> bool:
        return self.file.flag("user-invocable", True)


def skill_file(folder: Path) -> Path | None:
    """The folder's `SKILL.md`. Those who write one on macOS may not notice its case."""
    paths = (folder / name for name in (SKILL_FILE, "skill.md", "Skill.md", "SKILL.MD"))
    return next(filter(os.path.lexists, paths), None)


def read_skill(folder: Path, boundary: Boundary = NO_BOUNDARY) -> Skill:
    """Raises `ValueError` or `OSError`, with what is wrong."""
    file = read_markdown(skill_file(folder) or folder / SKILL_FILE, boundary)
    given = file.fields.get("name", "")
    choices = [given] if command_name(given) == given else []
    choices += [command_name(folder.name), command_name(given)]
    names = [each for each in choices if 0 < len(each) <= _MAX_NAME_CHARACTERS]
    if not (name := next(iter(names), command_name(folder.name)[:_MAX_NAME_CHARACTERS])):
        raise ValueError("its name needs a letter or a digit")
    is_user_only = file.flag("disable-model-invocation", False) or _is_user_only_in_codex(folder)
    description = f"{file.description} {file.fields.get('when_to_use', '')}".strip()
    return Skill(name, description, file, folder, not is_user_only)


def is_skill_text(head: bytes) -> bool:
    """Judged by a file's first bytes."""
    return head.decode("utf-8-sig", errors="ignore").lstrip().startswith("---")


def format_skill(name: str, description: str, body: str) -> str:
    import yaml

    fields = {"name": name, "description": " ".join(description.split())}
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=float("inf"))
    return f"---\n{front}---\n\n{body.strip()}\n"


def _is_user_only_in_codex(folder: Path) -> bool:
    with suppress(ValueError, OSError):
        return bool(_CODEX_USER_ONLY.search(read_text(folder / "agents/openai.yaml")))
    return False
