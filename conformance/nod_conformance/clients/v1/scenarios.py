"""The scenarios. Each starts the client once, and again after a fault crashes or hangs it."""

from nod_conformance.clients.probes import elicitation, extensions, strain
from nod_conformance.clients.v1 import samples
from nod_conformance.clients.v1.probes import (
    buffers,
    cancelling,
    files,
    output,
    permissions,
    terminals,
    updates,
)
from nod_conformance.clients.v1.profiles import (
    ALL_CAPABILITIES,
    OTHER_CAPABILITIES,
    SOME_CAPABILITIES,
)
from nod_conformance.core import profile
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import AgentProfile, select_option
from nod_conformance.core.suite import CONTROL, Scenario, exit_mid_turn

GENERATED = "generated"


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
        GENERATED,
        "Seeded valid messages (needs the schemathesis extra)",
        [],
    ),
    Scenario("cancel", "Stop is pressed with questions open", cancelling.probes),
    Scenario(
        "strain",
        "Odd ids, unknown kinds, large and broken lines, floods",
        strain.probes,
    ),
    Scenario(
        "agent-exit",
        "The agent dies during the turn",
        [Probe("death", exit_mid_turn)],
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario(
        "terminals",
        "Commands, their output and their end",
        terminals.probes + output.probes,
        any_order=True,
    ),
    Scenario(
        "slow-start",
        "`initialize` takes two seconds",
        profile=AgentProfile(delay=2),
        needs_control=True,
    ),
    Scenario("extensions", "Unknown methods, notifications and `_meta`", extensions.probes),
    Scenario("files", "Reads and writes", files.probes, any_order=True),
    Scenario("editor", "Writes to files that are open in the editor", buffers.probes),
    Scenario(
        "updates",
        "Every kind of update",
        updates.probes,
        AgentProfile(options=profile.CONFIG_OPTIONS),
        any_order=True,
    ),
    Scenario("permissions", "Permission requests", permissions.probes),
    Scenario("elicitation", "Forms and URLs", elicitation.probes),
    Scenario(
        "all-capabilities",
        "An agent with every optional capability",
        profile=AgentProfile(ALL_CAPABILITIES, options=profile.CONFIG_OPTIONS),
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario(
        "some-capabilities",
        "An agent with some capabilities, and the rest false or null",
        profile=AgentProfile(SOME_CAPABILITIES),
        waits_after_turn=True,
        needs_control=True,
    ),
    Scenario(
        "other-capabilities",
        "An agent with the capabilities that the last one lacks",
        profile=AgentProfile(OTHER_CAPABILITIES),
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
        needs_control=True,
    ),
    Scenario(
        "early-update",
        "An update before `session/new` is answered",
        profile=AgentProfile(early_updates=(samples.COMMANDS,)),
        needs_control=True,
    ),
    Scenario(
        "idle-update",
        "Updates before the first prompt",
        profile=AgentProfile(idle_updates=(samples.COMMANDS, samples.chunk("Hello.\n\n"))),
        needs_control=True,
    ),
    Scenario("wrong-version", "An agent that speaks version 99", profile=AgentProfile(version=99)),
]

SCENARIOS = {scenario.name: scenario for scenario in _ALL}
