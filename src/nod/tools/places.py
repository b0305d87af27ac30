"""Where a session looks for instructions, skills and commands."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from nod.config.places import PassedOver, Places
from nod.engine import Services, SessionContext
from nod.system.paths import resolve


def places_of(services: Services) -> Places:
    storage = services.storage
    return Places(
        workspace=services.session.workspace,
        user_home=Path(services.environment.variables.get("HOME") or os.path.expanduser("~")),
        nod_home=storage.home,
        is_personal=storage.personal_home is not None,
        read_restriction=services.gate.read_restriction,
    )


@dataclass(eq=False, repr=False)
class SkipWarnings:
    """Tells the user of each file once, however many links lead to it."""

    title: str
    _given: set[tuple[str, str]] = field(default_factory=set)

    def give(self, session: SessionContext, files: Iterable[PassedOver]) -> None:
        for each in files:
            if each.is_fault and (key := (resolve(each.path), each.reason)) not in self._given:
                self._given.add(key)
                session.warn(self.title, f"{each.path}: {each.reason}.")
