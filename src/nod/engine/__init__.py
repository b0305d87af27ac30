"""The turn loop and the tool pipeline. Nothing here knows ACP, or any tool but the finder's."""

from nod.engine.context import SessionContext
from nod.engine.locations import Location
from nod.engine.registry import Command, Extension, Registry
from nod.engine.services import Environment, Services, Storage
from nod.engine.session import CurrentTurn
from nod.engine.tool import Call, Outcome, Tool, Watcher
from nod.engine.user import Answers, Editor, User

__all__ = [
    "Answers",
    "Call",
    "Command",
    "CurrentTurn",
    "Editor",
    "Environment",
    "Extension",
    "Location",
    "Outcome",
    "Registry",
    "Services",
    "SessionContext",
    "Storage",
    "Tool",
    "User",
    "Watcher",
]
