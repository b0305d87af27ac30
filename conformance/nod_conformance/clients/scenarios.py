"""The scenarios. Each starts the client once, and again after a fault crashes or hangs it."""

from collections.abc import Sequence

from nod_conformance.clients.probes import (
    cancelling,
    elicitation,
    extensions,
    files,
    output,
    permissions,
    strain,
    terminals,
    updates,
)
from nod_conformance.core import profile, samples
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import AgentProfile, select_option
from nod_conformance.core.suite import Scenario, greet
from nod_conformance.core.transcript import Note
from nod_conformance.core.turn import Turn

CONTROL = "minimal"
GENERATED = "generated"


async def _exit_mid_turn(turn: Turn) -> None:
    await greet(turn)
    turn.connection.note(Note.AGENT_EXITED)
    await turn.harness.exit_agent()


_CATEGORY_OPTIONS = (
    select_option("plain", None, "a", "b"),
    select_option("custom", "_nod_custom", "a", "b"),
    select_option("later", "category_of_a_later_version", "a", "b"),
)
UNKNOWN_OPTION = {"id": "heat", "name": "Heat", "type": "_nod_slider", "currentValue": "3"}

# The slowest come first, so that their waits overlap with the others.
_ALL = [
    Scenario(CONTROL, "An agent with no optional capability", waits_after_turn=True),
    Scenario(
        GENERATED, "Seeded valid messages (needs the schemathesis extra)", [], breaks_protocol=True
    ),
    Scenario("cancel", "Stop is pressed with questions open", cancelling.probes),
    Scenario(
        "strain",
        "Odd ids, unknown kinds, large and broken lines, floods",
        strain.probes,
        breaks_protocol=True,
    ),
    Scenario(
        "agent-exit",
        "The agent dies during the turn",
        [Probe("death", _exit_mid_turn)],
        breaks_protocol=True,
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario("terminals", "Commands, their output and their end", terminals.probes + output.probes),
    Scenario(
        "slow-start",
        "`initialize` takes two seconds",
        profile=AgentProfile(delay=2),
        needs_control=True,
    ),
    Scenario("extensions", "Unknown methods, notifications and `_meta`", extensions.probes),
    Scenario("files", "Reads and writes", files.probes),
    Scenario(
        "updates",
        "Every kind of update",
        updates.probes,
        AgentProfile(options=profile.CONFIG_OPTIONS),
    ),
    Scenario("permissions", "Permission requests", permissions.probes),
    Scenario("elicitation", "Forms and URLs", elicitation.probes),
    Scenario(
        "all-capabilities",
        "An agent with every optional capability",
        profile=AgentProfile(profile.ALL_CAPABILITIES, options=profile.CONFIG_OPTIONS),
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario(
        "some-capabilities",
        "An agent with some capabilities, and the rest false or null",
        profile=AgentProfile(profile.SOME_CAPABILITIES),
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario(
        "sign-in",
        "An agent that needs `authenticate`, and has `logout` and `auth/status`",
        profile=AgentProfile({"auth": {"logout": {}, "status": {}}}, sign_in="agent"),
        waits_after_turn=True,
    ),
    Scenario(
        "terminal-sign-in",
        "A sign-in of the terminal type",
        profile=AgentProfile(sign_in="terminal"),
    ),
    Scenario(
        "categories",
        "Config options with missing and unknown categories",
        profile=AgentProfile(options=_CATEGORY_OPTIONS),
        needs_control=True,
    ),
    Scenario(
        "unknown-option",
        "A config option of an unknown type",
        profile=AgentProfile(options=(UNKNOWN_OPTION, *profile.CONFIG_OPTIONS)),
        breaks_protocol=True,
        needs_control=True,
    ),
    Scenario(
        "early-update",
        "An update before `session/new` is answered",
        profile=AgentProfile(early_updates=(samples.COMMANDS,)),
        breaks_protocol=True,
        needs_control=True,
    ),
    Scenario(
        "idle-update",
        "Updates before the first prompt",
        profile=AgentProfile(idle_updates=(samples.COMMANDS, samples.chunk("Hello.\n\n"))),
        breaks_protocol=True,
        needs_control=True,
    ),
    Scenario("wrong-version", "An agent that speaks version 99", profile=AgentProfile(version=99)),
]

SCENARIOS = {scenario.name: scenario for scenario in _ALL}


def select_scenarios(names: Sequence[str]) -> list[Scenario]:
    """The named scenarios, with the control if one of them needs it. No names means all."""
    if unknown := [name for name in names if name not in SCENARIOS]:
        known = ", ".join(SCENARIOS)
        raise ValueError(f"There is no scenario {unknown[0]!r}. Choose from {known}.")
    wanted = set(names or SCENARIOS)
    if any(SCENARIOS[name].needs_control for name in wanted):
        wanted.add(CONTROL)
    return [scenario for scenario in _ALL if scenario.name in wanted]
