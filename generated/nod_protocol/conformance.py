# Generated from the JSON Schemas. Do not edit.
"""What the conformance kit requires of a client, and what it reports."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from typing_extensions import TypeAliasType

from nod_protocol.base import Model


class ExpectedFailures(Model):
    """The failures that a project knows of and accepts for now."""

    model_config = ConfigDict(extra="forbid")
    failures: dict[str, str]
    """The reason for each, by requirement id."""


Status = TypeAliasType(
    "Status", Literal["pass", "fail", "not_exercised", "not_applicable", "not_observable"]
)
"""`pass` and `fail` were observed. `not_exercised`: the client never got into the situation. `not_applicable`: it does not advertise the feature. `not_observable`: no agent can see it."""


class WireLine(Model):
    """A line as it crossed the wire, or the kit's note of an event."""

    sender: Literal["client", "agent", "kit"]
    text: str
    """Without its newline. A byte that is not UTF-8 is written as a hexadecimal escape."""
    omitted_bytes: int | None = None
    """How much of a long line is left out at the end."""


class ScenarioRun(Model):
    """One start of the client."""

    name: str
    seconds: float
    ending: str
    """How the client ended."""
    output: str
    """The end of what the client printed."""


Tier = TypeAliasType("Tier", Literal["must", "should", "described", "robustness"])
"""`must` and `should` are the protocol's keywords. `described` is what it describes without one. `robustness` is what it leaves open and real agents do. Only `must` and `described` decide a verdict."""


class Grade(Model):
    """How the client did on one requirement."""

    id: str
    tier: Tier
    status: Status
    text: str
    """What is expected of the client."""
    url: str
    """The protocol's page."""
    detail: str | None = None
    """What happened instead, or why there is no grade."""
    scenario: str | None = None
    """Where it was seen."""
    wire: list[WireLine] | None = None
    """The evidence of a failure."""
    repeat: str | None = None
    """The command that repeats a failure."""
    reach: str | None = None
    """How to get it exercised, if it was not."""
    failed_by: Literal["baseline", "strict"] | None = None
    """The option under which this grade fails the verdict."""
    expected_failure: str | None = None
    """The reason that the project gave for accepting this failure."""


class Requirement(Model):
    """One thing that a client does, or never does."""

    model_config = ConfigDict(extra="forbid")
    id: Annotated[str, Field(pattern="^[a-z]+(-[a-z0-9]+)+$")]
    """Starts with its area, and never changes."""
    tier: Tier
    page: str
    """The name of the protocol's page that it comes from."""
    definition: str | None = None
    """The definition of the official schema that it comes from, where the page lags."""
    text: str
    partly: str | None = None
    """What the kit can see, if that is not all."""
    reach: str | None = None
    """What a client does to get it exercised, if that is more than one prompt."""
    unobservable: str | None = None
    """Why the kit cannot see it, if it cannot."""


class Report(Model):
    """The grades of one client."""

    verdict: Literal["pass", "fail", "error"]
    """The exit code is 0, 1 or 2, in this order."""
    error: str | None = None
    """Why the run could not be made."""
    client: str
    """The name and version that the client gave, or else its command."""
    command: str
    """Repeats the whole run."""
    kit_version: str
    protocol: int | None = None
    """The version of ACP. Without it, 1."""
    seed: int | None = None
    """Decides the agent's ids, order and pauses, and the generated traffic."""
    seconds: float
    requirements: list[Grade]
    """Every requirement of the catalog."""
    stale: list[str]
    """Expected failures that pass now, or that a whole run no longer reaches."""
    scenarios: list[ScenarioRun]
