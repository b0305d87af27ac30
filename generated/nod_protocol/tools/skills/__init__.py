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
from nod_protocol.tools.specs import SPECS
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

    spec: ToolSpec[models.SkillArguments, models.SkillResult] = SPECS["skill"]


class SkillCreateTool(Tool[models.SkillCreateArguments, models.SkillCreateResult, Call]):
    """Save reusable instructions as a new skill."""

    spec: ToolSpec[models.SkillCreateArguments, models.SkillCreateResult] = SPECS["skill_create"]


class SkillInstallTool(Tool[models.SkillInstallArguments, models.SkillInstallResult, Call]):
    """Install skills from a folder, a zip or tar, or a URL of an archive, SKILL.md or git repository."""

    spec: ToolSpec[models.SkillInstallArguments, models.SkillInstallResult] = SPECS["skill_install"]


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
