# Generated from the JSON Schemas. Do not edit.
"""The models of `plans.json`."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from nod_protocol.acp.v1.base import AcpModel
from nod_protocol.acp.v1.models.common import Meta

PlanEntryPriority = TypeAliasType("PlanEntryPriority", Literal["high", "medium", "low"])
"""How much a step matters."""


PlanEntryStatus = TypeAliasType("PlanEntryStatus", Literal["pending", "in_progress", "completed"])
"""How far a step has come."""


class PlanMarkdown(AcpModel):
    """A plan written as a document."""

    type: Literal["markdown"] = "markdown"
    plan_id: str
    content: str
    """The whole plan in Markdown."""
    path: str | None = None
    """The absolute path of the file that the plan is kept in."""
    meta: Meta | None = None


class PlanRemoved(AcpModel):
    """Withdraws the plan with the given id."""

    session_update: Literal["plan_removed"] = "plan_removed"
    plan_id: str
    meta: Meta | None = None


class PlanEntry(AcpModel):
    """One step of a plan."""

    content: str
    """The step, in words for the user."""
    priority: PlanEntryPriority
    status: PlanEntryStatus
    meta: Meta | None = None


class PlanItems(AcpModel):
    """A plan written as a list of steps."""

    type: Literal["items"] = "items"
    plan_id: str
    entries: list[PlanEntry]
    meta: Meta | None = None


class Plan(AcpModel):
    """The agent's whole plan, in place of the one before."""

    session_update: Literal["plan"] = "plan"
    entries: list[PlanEntry]
    meta: Meta | None = None


PlanUpdateContent = TypeAliasType(
    "PlanUpdateContent", Annotated[PlanItems | PlanMarkdown, Field(discriminator="type")]
)
"""A plan that has an id."""


class PlanUpdate(AcpModel):
    """Creates the plan with the given id, or replaces it whole."""

    session_update: Literal["plan_update"] = "plan_update"
    plan: PlanUpdateContent
    meta: Meta | None = None
