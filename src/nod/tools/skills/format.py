"""`SKILL.md`: YAML front matter, then Markdown.

The writer follows the specification strictly. The parser is as lenient as other agents' are.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

SKILL_FILE = "SKILL.md"
MAX_FILE_BYTES = 1024 * 1024

_MAX_FRONT_MATTER_CHARACTERS = 32_000
_MAX_BRACKETS = 200  # Nested, they cost the YAML scanner seconds.
_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_BARE_VALUE = re.compile(r"""^([\w-]+:)[ \t]+([^\s"'|>].*(?:\n[ \t]+\S.*)*)""", re.MULTILINE)
_NAME = re.compile(r"\w[\w-]{0,63}")


@dataclass(frozen=True)
class Skill:
    name: str
    """Safe as a folder's name and as a slash command."""
    description: str
    """On one line."""
    body: str
    folder: Path
    is_model_invocable: bool
    """False if its author wants only the user to start it."""


def read_skill(folder: Path) -> Skill:
    """Raises `ValueError` or `OSError`, with what is wrong."""
    before, *parts = _FENCE.split(read_text(folder / SKILL_FILE), maxsplit=2)
    if before.strip() or len(parts) != 2:
        raise ValueError("it must start with front matter, between two lines of ---")
    fields = _parse_front_matter(parts[0])
    for key in ("name", "description"):
        if not isinstance(fields.get(key), str) or not fields[key].strip():
            raise ValueError(f"its front matter needs a {key}")
    names = [each for each in (fields["name"], folder.name) if _NAME.fullmatch(each)]
    if not names:
        raise ValueError("its name must be at most 64 letters, digits and hyphens")
    return Skill(
        name=names[0],
        description=" ".join(fields["description"].encode(errors="replace").decode().split()),
        body=parts[1].strip(),
        folder=folder,
        is_model_invocable=fields.get("disable-model-invocation") != "true",
    )


def is_skill_text(head: bytes) -> bool:
    """Judged by a file's first bytes."""
    return head.decode("utf-8-sig", errors="ignore").lstrip().startswith("---")


def format_skill(name: str, description: str, body: str) -> str:
    import yaml

    fields = {"name": name, "description": " ".join(description.split())}
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=float("inf"))
    return f"---\n{front}---\n\n{body.strip()}\n"


def read_text(path: Path) -> str:
    if not path.is_file():
        raise ValueError("there is no such regular file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES:,} bytes")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None


@lru_cache(maxsize=1024)  # The folders are scanned again at every turn.
def _parse_front_matter(text: str) -> dict[str, Any]:
    import yaml

    if len(text) > _MAX_FRONT_MATTER_CHARACTERS:
        raise ValueError(f"its front matter is over {_MAX_FRONT_MATTER_CHARACTERS:,} characters")
    if text.count("[") + text.count("{") > _MAX_BRACKETS:
        raise ValueError(f"its front matter opens over {_MAX_BRACKETS} brackets")
    # Many authors write `description: Use when: ...`, which is YAML only once it is quoted.
    quoted = _BARE_VALUE.sub(lambda m: f"{m[1]} {json.dumps(m[2], ensure_ascii=False)}", text)
    positions = []
    for attempt in (text, quoted):
        try:
            fields = yaml.load(attempt, yaml.BaseLoader)  # Builds only texts, lists and maps.
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            positions.append(f" at line {mark.line + 1}" if mark else "")
        else:
            return fields if isinstance(fields, dict) else {}
    raise ValueError(f"its front matter is not valid YAML{positions[0]}")
