"""Where a session looks for instructions, skills and commands."""

import os
from pathlib import Path

from nod.config.places import Places
from nod.engine import Services


def places_of(services: Services) -> Places:
    storage = services.storage
    return Places(
        workspace=services.session.workspace,
        user_home=Path(services.environment.variables.get("HOME") or os.path.expanduser("~")),
        nod_home=storage.home,
        is_personal=storage.personal_home is not None,
        read_restriction=services.gate.read_restriction,
    )
