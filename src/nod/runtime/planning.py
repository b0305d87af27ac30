"""Whether a session opens in planning."""

from collections.abc import Mapping
from typing import Any

from nod.engine.session import EngineSession
from nod_protocol.record import PlanningChoice


def start_planning(session: EngineSession, options: Mapping[str, Any]) -> None:
    """An option holds for any session. A file's setting holds for one that has had no turn."""
    is_new = session.state.opening is None
    if session.settings.planning and not session.planning and (is_new or "planning" in options):
        session.append(PlanningChoice(on=True))
