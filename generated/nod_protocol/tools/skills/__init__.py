# Generated from the JSON Schemas. Do not edit.
"""Skills: one stub for each tool."""

from collections.abc import Iterator
from typing import Any, Generic

from nod_protocol.tools.skills import models
from nod_protocol.tools.skills.models import (
    InstalledSkill,
    SkillArguments,
    SkillCreateArguments,
    SkillCreateResult,
    SkillInstallArguments,
    SkillInstallResult,
    SkillResult,
)
from nod_protocol.tools.tool import Call, Tool, ToolSpec

__all__ = [
    "InstalledSkill",
    "SkillArguments",
    "SkillCreateArguments",
    "SkillCreateResult",
    "SkillCreateTool",
    "SkillInstallArguments",
    "SkillInstallResult",
    "SkillInstallTool",
    "SkillResult",
    "SkillTool",
    "SkillsFamily",
]


class SkillTool(Tool[models.SkillArguments, models.SkillResult, Call]):
    """Load a skill's instructions, or one of its files."""

    spec = ToolSpec(
        name="skill",
        description="Load a skill's instructions, or one of its files.",
        parameters={
            "type": "object",
            "properties": {
                "name": {"type": "string"},
                "file": {"type": "string", "description": "A path inside the skill's folder."},
            },
            "required": ["name"],
            "additionalProperties": False,
        },
        arguments=models.SkillArguments,
        result=models.SkillResult,
        capability="skills",
        kind="read",
        sensitive=False,
        parallel=True,
        title="Skill {name} {file}",
    )


class SkillCreateTool(Tool[models.SkillCreateArguments, models.SkillCreateResult, Call]):
    """Save reusable instructions as a new skill."""

    spec = ToolSpec(
        name="skill_create",
        description="Save reusable instructions as a new skill.",
        parameters={
            "type": "object",
            "properties": {
                "name": {"type": "string", "pattern": "^[a-z0-9]+(-[a-z0-9]+)*$", "maxLength": 64},
                "description": {
                    "type": "string",
                    "minLength": 1,
                    "maxLength": 1024,
                    "description": "What it does, and when to use it.",
                },
                "body": {"type": "string", "description": "Markdown."},
                "scope": {"type": "string", "enum": ["project", "user"], "default": "project"},
            },
            "required": ["name", "description", "body"],
            "additionalProperties": False,
        },
        arguments=models.SkillCreateArguments,
        result=models.SkillCreateResult,
        capability="skills",
        kind="edit",
        sensitive=True,
        parallel=False,
        title="Create the skill {name}",
    )


class SkillInstallTool(Tool[models.SkillInstallArguments, models.SkillInstallResult, Call]):
    """Install skills from a folder, a zip or tar, or a URL of an archive, SKILL.md or git repository."""

    spec = ToolSpec(
        name="skill_install",
        description="Install skills from a folder, a zip or tar, or a URL of an archive, SKILL.md or git repository.",
        parameters={
            "type": "object",
            "properties": {
                "source": {"type": "string", "minLength": 1},
                "name": {"type": "string", "description": "Only this skill. Default: all."},
                "scope": {"type": "string", "enum": ["project", "user"], "default": "project"},
            },
            "required": ["source"],
            "additionalProperties": False,
        },
        arguments=models.SkillInstallArguments,
        result=models.SkillInstallResult,
        capability="skills",
        kind="edit",
        sensitive=True,
        parallel=False,
        title="Install skills from {source}",
    )


class SkillsFamily(Generic[Call]):
    """All the tools of the capability. Leaving one out is a type error."""

    def __init__(
        self,
        *,
        skill: "SkillTool[Call]",
        skill_create: "SkillCreateTool[Call]",
        skill_install: "SkillInstallTool[Call]",
    ) -> None:
        self.skill = skill
        self.skill_create = skill_create
        self.skill_install = skill_install

    def __iter__(self) -> Iterator[Tool[Any, Any, Call]]:
        return iter(vars(self).values())
