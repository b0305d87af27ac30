"""`/permissions`: shows the rules and grants in force, and removes a saved rule."""

from collections.abc import Iterator
from functools import partial

from nod.base.errors import SettingsError
from nod.engine.registry import Command
from nod.permissions import Gate
from nod_protocol.settings import Permissions

_USAGE = "To remove a saved rule: /permissions remove NUMBER"


def permissions_command(gate: Gate, permissions: Permissions) -> Command:
    return Command(
        "Show the permission rules, or remove a saved one",
        hint="remove NUMBER",
        run=partial(_run, gate, permissions),
    )


async def _run(gate: Gate, permissions: Permissions, rest: str) -> str:
    verb, _, which = rest.strip().partition(" ")
    if not verb:
        return "\n\n".join(_sections(gate, permissions))
    if verb != "remove" or not (which := which.strip()):
        raise SettingsError(_USAGE)
    rule = _numbered(gate).get(which, which)
    await gate.saved.remove(rule)
    return f"Removed `{rule}`."


def _numbered(gate: Gate) -> dict[str, str]:
    return {str(number): rule for number, rule in enumerate(gate.saved.rules, 1)}


def _sections(gate: Gate, permissions: Permissions) -> Iterator[str]:
    if saved := [f"{number}. `{rule}`" for number, rule in _numbered(gate).items()]:
        yield "\n".join(["Saved for this workspace:", *saved, "", _USAGE])
    else:
        yield "No rule is saved for this workspace."
    others = {
        "Allowed by the settings": permissions.allow,
        "Always asked about": permissions.ask,
        "Denied": permissions.deny,
        "Allowed for this session": gate.grants,
    }
    for title, lines in others.items():
        if lines:
            yield "\n".join([f"{title}:", *(f"- `{' '.join(each.split())}`" for each in lines)])
