# Generated from the JSON Schemas. Do not edit.
"""The models of `plans.json`."""

from typing import Literal

from pydantic import ConfigDict
from typing_extensions import TypeAliasType

from nod_protocol.acp.v2.base import AcpModel
from nod_protocol.acp.v2.models.common import Meta


class OtherPlan(AcpModel):
    """A plan of a type that this version does not define."""

    model_config = ConfigDict(extra="allow")
    type: str
    plan_id: str


class PlanMarkdown(AcpModel):
    """A plan as prose."""

    type: Literal["markdown"] = "markdown"
    plan_id: str
    content: str
    path: str | None = None
    """Where the plan is saved, as an absolute path."""
    meta: Meta | None = None


PlanEntryPriority = TypeAliasType("PlanEntryPriority", str)
"""How much a step matters."""


PlanEntryStatus = TypeAliasType("PlanEntryStatus", str)
"""How far a step has come."""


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
    """A plan as a list of steps."""

    type: Literal["items"] = "items"
    plan_id: str
    entries: list[PlanEntry]
    meta: Meta | None = None


PlanUpdateContent = TypeAliasType("PlanUpdateContent", PlanItems | PlanMarkdown | OtherPlan)
"""A plan that has an id."""


class PlanUpdate(AcpModel):
    """Creates the plan with the given id, or replaces it whole."""

    session_update: Literal["plan_update"] = "plan_update"
    plan: PlanUpdateContent
    meta: Meta | None = None
