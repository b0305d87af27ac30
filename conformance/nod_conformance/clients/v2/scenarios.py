"""The scenarios. Each starts the client once, and again after a fault crashes or hangs it."""

from dataclasses import replace
from typing import Any

from nod_conformance.clients.probes import elicitation, extensions, strain
from nod_conformance.clients.v1 import scenarios as v1
from nod_conformance.clients.v1.probes import permissions as v1_permissions
from nod_conformance.clients.v1.samples import tool_update, update
from nod_conformance.clients.v2 import profiles, samples
from nod_conformance.clients.v2.agent import config_options
from nod_conformance.clients.v2.probes import (
    cancelling,
    controls,
    permissions,
    states,
    updates,
    withdrawal,
)
from nod_conformance.clients.v2.profiles import V2Profile
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import CONFIG_OPTIONS, select_option
from nod_conformance.core.suite import CONTROL, Scenario, exit_mid_turn

STALE_OPTION = select_option("stale", None, "a", "b")

# Version 2 says what an id may be, and what becomes of unknown kinds and calls.
_ID_PROBES = [probe for probe in strain.probes if probe.name.startswith("jsonrpc-id-")]
_REPLACED = ("update-unknown-tool-call", *(probe.name for probe in _ID_PROBES))
_STRAIN_PROBES = [probe for probe in strain.probes if probe.name not in _REPLACED]
# In version 2, `cancelled` is a valid way to decline.
_PERMISSION_PROBES = [probe for probe in v1_permissions.probes if probe.name != "permission-denial"]

_EARLY = (update("config_option_update", configOptions=config_options([STALE_OPTION])),)
_WHILE_IDLE = (samples.COMMANDS, tool_update("background", title="Index", status="completed"))
_FAILURE = {"stopReason": "error", "error": {"code": -32603, "message": "A scripted failure"}}


def _as_in_v1(name: str, probes: list[Probe] | None = None, **profile: Any) -> Scenario:
    scenario = v1.SCENARIOS[name]
    kept = {key: getattr(scenario.profile, key) for key in ("delay", "sign_in", "options")}
    return replace(scenario, probes=probes or scenario.probes, profile=V2Profile(**kept | profile))


def _compared(name: str, description: str, *probes: Probe, **profile: Any) -> Scenario:
    """A scenario in which the client should get as far as it does in the control."""
    scenario = Scenario(name, description, waits_after_turn=True, needs_control=True)
    return replace(scenario, probes=list(probes) or scenario.probes, profile=V2Profile(**profile))


# The slowest come first, so that their waits overlap with the others.
_ALL = [
    _as_in_v1(CONTROL),
    _as_in_v1(v1.GENERATED),
    Scenario("controls", "Single calls, terminals and subagents", controls.probes, V2Profile()),
    _compared("steer", "A second prompt while busy", Probe("steering", states.second_prompt)),
    _as_in_v1("cancel", cancelling.probes),
    Scenario("withdrawal", "Requests that the agent withdraws", withdrawal.probes, V2Profile()),
    Scenario("states", "States that do not end the work", states.probes, V2Profile()),
    _as_in_v1("strain", _STRAIN_PROBES),
    _as_in_v1("agent-exit"),
    _as_in_v1("slow-start"),
    _as_in_v1("extensions", extensions.probes + _ID_PROBES),
    _as_in_v1("updates", updates.probes),
    _as_in_v1("permissions", _PERMISSION_PROBES + permissions.probes),
    _as_in_v1("elicitation", elicitation.probes),
    _compared(
        "late-echo", "The answer comes before the echo", opening=("running", "answer", "echo")
    ),
    _compared(
        "late-answer",
        "The work ends before the prompt is answered",
        Probe("short-work", states.short_work),
        opening=("echo", "running"),
    ),
    Scenario(
        "held-prompt",
        "The agent's own work ends before it inserts the prompt",
        [Probe("state-earlier-work", states.earlier_work)],
        V2Profile(opening=("running", "idle", "echo", "answer", "running")),
    ),
    _compared("rejected-prompt", "The first prompt gets an error", rejects_first_prompt=True),
    _compared(
        "lost-answer",
        "The agent dies between a prompt's insertion and its answer",
        Probe("death", exit_mid_turn),
        opening=("echo", "running"),
    ),
    _compared("no-stop-reason", "The work ends with no stop reason", ending={}),
    _compared("failed-work", "The work ends with the stop reason `error`", ending=_FAILURE),
    _compared("odd-stop-reason", "A custom stop reason", ending={"stopReason": "_nod_paused"}),
    _compared("replay", "A history of every kind, for a client that resumes", replay="checked"),
    _compared("empty-replay", "A replay with nothing in it", replay="empty"),
    _compared("broken-replay", "A replay that ends in an error", replay="broken"),
    _as_in_v1("all-capabilities", capabilities=profiles.ALL_CAPABILITIES),
    replace(
        _as_in_v1("some-capabilities", capabilities=profiles.SOME_CAPABILITIES),
        description="An agent with some capabilities, and the rest null",
    ),
    _as_in_v1("other-capabilities", capabilities=profiles.OTHER_CAPABILITIES),
    _compared("no-sessions", "An agent that does not advertise `session`", capabilities={}),
    replace(
        _as_in_v1("sign-in", capabilities={"session": {}, "auth": {"status": {}}}),
        description="An agent that needs `auth/login`, and has `auth/status`",
    ),
    _as_in_v1("terminal-sign-in"),
    _as_in_v1("categories"),
    _as_in_v1("unknown-option"),
    _as_in_v1("early-update", early_updates=_EARLY, options=CONFIG_OPTIONS),
    _as_in_v1("idle-update", idle_updates=_WHILE_IDLE),
    Scenario("wrong-version", "An agent that answers with version 0", profile=V2Profile(version=0)),
    Scenario("refused-version", "An agent that has only version 99", profile=V2Profile(version=99)),
]

SCENARIOS = {scenario.name: scenario for scenario in _ALL}
