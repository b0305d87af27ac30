# Generated from the JSON Schemas. Do not edit.
"""Skills: arguments and results."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from nod_protocol.record import FileChange
from nod_protocol.schema_model import SchemaModel, Schemas

SCHEMAS = Schemas(__package__)


class SkillArguments(SchemaModel):
    """The arguments of `skill`."""

    model_config = ConfigDict(extra="forbid")
    name: str
    file: str | None = None
    """A path inside the skill's folder."""


class SkillResult(SchemaModel):
    """A skill's instructions, or one of its files."""

    name: str
    folder: str
    text: str
    files: list[str]
    """The skill's other files, when its instructions were asked for."""


class SkillCreateArguments(SchemaModel):
    """The arguments of `skill_create`."""

    model_config = ConfigDict(extra="forbid")
    name: Annotated[str, Field(max_length=64, pattern="^[a-z0-9]+(-[a-z0-9]+)*$")]
    description: Annotated[str, Field(max_length=1024, min_length=1)]
    """What it does, and when to use it."""
    body: str
    """Markdown."""
    scope: Literal["project", "user"] = "project"


class SkillCreateResult(SchemaModel):
    """The new skill."""

    name: str
    change: FileChange


class SkillInstallArguments(SchemaModel):
    """The arguments of `skill_install`."""

    model_config = ConfigDict(extra="forbid")
    source: Annotated[str, Field(min_length=1)]
    name: str | None = None
    """Only this skill. Default: all."""
    scope: Literal["project", "user"] = "project"


class InstalledSkill(SchemaModel):
    """One installed skill."""

    name: str
    description: str
    folder: str


class SkillInstallResult(SchemaModel):
    """What was installed."""

    skills: list[InstalledSkill]
    left_out: list[str] = []
    """The source's secret files, which were not copied."""
