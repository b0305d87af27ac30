"""The scenarios. Each starts the client once, and once more after a fault that disables it."""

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
from nod_conformance.core import samples
from nod_conformance.core.probe import Probe
from nod_conformance.core.profile import EVERYTHING, OPTIONS, SOME, Offer, select
from nod_conformance.core.suite import Scenario, greet
from nod_conformance.core.transcript import DIED
from nod_conformance.core.turn import Turn

CONTROL = "minimal"
GENERATED = "generated"


async def _die(turn: Turn) -> None:
    await greet(turn)
    turn.wire.note(DIED)
    await turn.host.die()


_CATEGORIES = (
    select("plain", None, "a", "b"),
    select("custom", "_nod_custom", "a", "b"),
    select("later", "category_of_a_later_version", "a", "b"),
)
UNKNOWN_OPTION = {"id": "heat", "name": "Heat", "type": "_nod_slider", "currentValue": "3"}

# Those that may wait the longest come first, so that their waits overlap the others' work.
_ALL = [
    Scenario(CONTROL, "An agent with no optional capability", lingers=True),
    Scenario(GENERATED, "Seeded valid messages (needs the schemathesis extra)", [], strays=True),
    Scenario("cancel", "Stop is pressed with questions open", cancelling.probes),
    Scenario(
        "strain",
        "Odd ids, unknown kinds, large and broken lines, floods",
        strain.probes,
        strays=True,
    ),
    Scenario(
        "agent-exit",
        "The agent dies during the turn",
        [Probe("death", _die)],
        strays=True,
        lingers=True,
        compared=True,
    ),
    Scenario("terminals", "Commands, their output and their end", terminals.probes + output.probes),
    Scenario("slow-start", "`initialize` takes two seconds", offer=Offer(delay=2), compared=True),
    Scenario("extensions", "Unknown methods, notifications and `_meta`", extensions.probes),
    Scenario("files", "Reads and writes", files.probes),
    Scenario("updates", "Every kind of update", updates.probes, Offer(options=OPTIONS)),
    Scenario("permissions", "Permission requests", permissions.probes),
    Scenario("elicitation", "Forms and URLs", elicitation.probes),
    Scenario(
        "all-capabilities",
        "An agent with every optional capability",
        offer=Offer(EVERYTHING, options=OPTIONS),
        lingers=True,
        compared=True,
    ),
    Scenario(
        "some-capabilities",
        "An agent with some capabilities, and the rest false or null",
        offer=Offer(SOME),
        lingers=True,
        compared=True,
    ),
    Scenario(
        "sign-in",
        "An agent that needs `authenticate`, and has `logout`",
        offer=Offer({"auth": {"logout": {}}}, sign_in="agent"),
        lingers=True,
    ),
    Scenario("terminal-sign-in", "A sign-in of the terminal type", offer=Offer(sign_in="terminal")),
    Scenario(
        "categories",
        "Config options with missing and unknown categories",
        offer=Offer(options=_CATEGORIES),
        compared=True,
    ),
    Scenario(
        "unknown-option",
        "A config option of an unknown type",
        offer=Offer(options=(UNKNOWN_OPTION, *OPTIONS)),
        strays=True,
        compared=True,
    ),
    Scenario(
        "early-update",
        "An update before `session/new` is answered",
        offer=Offer(early_updates=(samples.COMMANDS,)),
        strays=True,
        compared=True,
    ),
    Scenario(
        "idle-update",
        "Updates before the first prompt",
        offer=Offer(idle_updates=(samples.COMMANDS, samples.chunk("Hello.\n\n"))),
        strays=True,
        compared=True,
    ),
    Scenario("wrong-version", "An agent that speaks version 99", offer=Offer(version=99)),
]

SCENARIOS = {scenario.name: scenario for scenario in _ALL}


def choose(names: Sequence[str]) -> list[Scenario]:
    """The named scenarios, with the control if one of them needs it. No names means all."""
    if unknown := [name for name in names if name not in SCENARIOS]:
        raise ValueError(
            f"There is no scenario {unknown[0]!r}. Choose from {', '.join(SCENARIOS)}."
        )
    wanted = set(names or SCENARIOS)
    if any(SCENARIOS[name].compared for name in wanted):
        wanted.add(CONTROL)
    return [scenario for scenario in _ALL if scenario.name in wanted]
