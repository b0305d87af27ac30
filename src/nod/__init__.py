"""A durable, permission-checked coding agent to embed. What is not named here is private."""

import logging
from typing import TYPE_CHECKING

from nod.lazy import lazy_names
from nod.version import __version__

__all__ = [
    "Agent",
    "AgentOptions",
    "Answers",
    "Approval",
    "ApprovalRequest",
    "Call",
    "CallOutput",
    "ChildEvent",
    "Editor",
    "Entry",
    "Event",
    "LanguageModel",
    "Log",
    "MemoryStore",
    "ModelError",
    "NodError",
    "Preset",
    "Questionnaire",
    "ReasoningDelta",
    "RecordError",
    "RemoteServer",
    "Reply",
    "Request",
    "Result",
    "Session",
    "SessionBusy",
    "SessionContext",
    "SessionNotFound",
    "SessionOptions",
    "SettingsError",
    "Show",
    "StdioServer",
    "Store",
    "TextDelta",
    "Tool",
    "ToolError",
    "Turn",
    "TurnError",
    "UserSessions",
    "Watcher",
    "__version__",
    "ask",
    "tool",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())

if TYPE_CHECKING:
    from nod.agent import Agent, UserSessions
    from nod.engine import Answers, Call, Editor, SessionContext, Tool, Watcher
    from nod.errors import (
        NodError,
        RecordError,
        SessionBusy,
        SessionNotFound,
        SettingsError,
        ToolError,
        TurnError,
    )
    from nod.events import CallOutput, ChildEvent, Event, ReasoningDelta, TextDelta
    from nod.function_tool import tool
    from nod.one_shot import ask
    from nod.options import AgentOptions, SessionOptions
    from nod.providers import LanguageModel, ModelError, Reply, Request, Show
    from nod.record import Log, MemoryStore, Store
    from nod.session import Session
    from nod.turn import Result, Turn
    from nod_protocol.record import Approval, ApprovalRequest, Entry, Questionnaire
    from nod_protocol.settings import Preset, RemoteServer, StdioServer
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "nod.agent": "Agent UserSessions",
            "nod.engine": "Answers Call Editor SessionContext Tool Watcher",
            "nod.errors": "NodError RecordError SessionBusy SessionNotFound SettingsError "
            "ToolError TurnError",
            "nod.events": "CallOutput ChildEvent Event ReasoningDelta TextDelta",
            "nod.function_tool": "tool",
            "nod.one_shot": "ask",
            "nod.options": "AgentOptions SessionOptions",
            "nod.providers": "LanguageModel ModelError Reply Request Show",
            "nod.record": "Log MemoryStore Store",
            "nod.session": "Session",
            "nod.turn": "Result Turn",
            "nod_protocol.record": "Approval ApprovalRequest Entry Questionnaire",
            "nod_protocol.settings": "Preset RemoteServer StdioServer",
        },
    )
