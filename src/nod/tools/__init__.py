"""The built-in tools.

Each capability in `schemas/tools` has a module or package of its name here, with a function
`equip(session)` that gives its tools and watchers for one session. It is imported only when the
capability is switched on.
"""

from collections.abc import Iterator
from importlib import import_module

from nod.engine import Part, SessionContext
from nod.tools.small_models import SmallModelHelp
from nod_protocol.tools import CAPABILITIES, Tool

_PER_SESSION = ("commands", "planning")  # A child has its own jobs and goal, and shares the rest.
_READ_ONLY_KINDS = ("read", "search", "think", "fetch")


def equip(session: SessionContext) -> Iterator[Part]:
    settings = session.settings
    # The team first: a lead that stops hears from its teammates before it gets a round of its goal.
    everything = sorted(CAPABILITIES, key=lambda name: name != "teams")
    for capability in _PER_SESSION if session.parent else everything:
        if settings.capabilities.get(capability, True):
            for part in import_module(f"{__name__}.{capability}").equip(session):
                changes_things = isinstance(part, Tool) and part.spec.kind not in _READ_ONLY_KINDS
                if not (settings.read_only and changes_things):
                    yield part
    yield SmallModelHelp()
