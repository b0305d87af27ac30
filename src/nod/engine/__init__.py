"""The turn loop and the tool pipeline. Nothing here knows ACP, or any particular tool."""

from nod.engine.context import Answers, Command, Editor, ParentLink, Part, SessionContext, User
from nod.engine.locations import Location
from nod.engine.tool import Call, Outcome, Tool, Watcher

__all__ = [
    "Answers",
    "Call",
    "Command",
    "Editor",
    "Location",
    "Outcome",
    "ParentLink",
    "Part",
    "SessionContext",
    "Tool",
    "User",
    "Watcher",
]
