"""How the scripted agent behaves before the first prompt: capabilities, sign-in and options."""

from dataclasses import dataclass, field
from typing import Literal

from nod_conformance.core.transcript import Json

SIGN_IN_ARGS = ["--nod-sign-in", "two words"]
SIGN_IN_VARIABLE = "NOD_SIGN_IN"
SIGN_IN_VALUE = "from the method"


@dataclass(frozen=True)
class AgentProfile:
    capabilities: Json = field(default_factory=dict)
    version: int = 1
    delay: float = 0
    """Seconds before `initialize` is answered."""
    sign_in: Literal["agent", "terminal"] | None = None
    options: tuple[Json, ...] = ()
    """Config options. A boolean one goes only to a client that advertises them."""
    early_updates: tuple[Json, ...] = ()
    """Sent before the answer to `session/new`."""
    idle_updates: tuple[Json, ...] = ()
    """Sent right after the answer to `session/new`."""


def select_option(id_: str, category: str | None, *values: str) -> Json:
    return {
        "id": id_,
        "name": id_.capitalize(),
        "type": "select",
        "currentValue": values[0],
        "options": [{"value": value, "name": value.capitalize()} for value in values],
        **({"category": category} if category else {}),
    }


MODES = ("careful", "bold")  # Not the ids of any real agent, which a client might assume.
CONFIG_OPTIONS = (
    select_option("mode", "mode", *MODES),
    select_option("model", "model", "scripted-small", "scripted-large"),
    {"id": "verbose", "name": "Verbose", "type": "boolean", "currentValue": False},
)
