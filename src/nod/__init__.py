"""A durable, permission-checked coding agent to embed. What the manual shows is public."""

import logging
from typing import TYPE_CHECKING

from nod.base.lazy_imports import lazy_attributes
from nod.base.version import __version__

__all__ = [
    "Agent",
    "AgentOptions",
    "Answers",
    "Approval",
    "ApprovalRequest",
    "Call",
    "CallOutput",
    "CallResult",
    "ChildEvent",
    "Command",
    "Editor",
    "Entry",
    "Event",
    "Job",
    "LanguageModel",
    "Log",
    "McpOauth",
    "MemoryStore",
    "ModelError",
    "NodError",
    "NotPending",
    "PostgresStore",
    "Preset",
    "Price",
    "Process",
    "Questionnaire",
    "ReasoningDelta",
    "RecordError",
    "RemoteServer",
    "Reply",
    "Request",
    "Result",
    "RewindRefused",
    "RewindResult",
    "Sent",
    "Session",
    "SessionBusy",
    "SessionContext",
    "SessionNotFound",
    "SessionOptions",
    "SettingsError",
    "Show",
    "StdioServer",
    "Store",
    "Subscription",
    "SyncAgent",
    "SyncSession",
    "SyncTurn",
    "SyncUserSessions",
    "TextDelta",
    "Tool",
    "ToolError",
    "Turn",
    "TurnError",
    "TurnSummary",
    "UserSessions",
    "Watcher",
    "__version__",
    "ask",
    "event_json",
    "tool",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())

if TYPE_CHECKING:
    from nod.api.agent import Agent, UserSessions
    from nod.api.ask import ask
    from nod.api.event_json import event_json
    from nod.api.function_tool import tool
    from nod.api.options import AgentOptions, SessionOptions
    from nod.api.sending import Sent
    from nod.api.session import Session
    from nod.api.subscription import Subscription
    from nod.api.sync_agent import SyncAgent, SyncUserSessions
    from nod.api.sync_session import SyncSession, SyncTurn
    from nod.api.turn import Result, Turn
    from nod.base.errors import (
        NodError,
        NotPending,
        RecordError,
        RewindRefused,
        SessionBusy,
        SessionNotFound,
        SettingsError,
        ToolError,
        TurnError,
    )
    from nod.base.events import CallOutput, ChildEvent, Event, ReasoningDelta, TextDelta
    from nod.engine import Answers, Call, Command, Editor, SessionContext, Tool, Watcher
    from nod.engine.jobs import Job
    from nod.engine.processes import Process
    from nod.providers import LanguageModel, ModelError, Reply, Request, Show
    from nod.record import Log, MemoryStore, Store
    from nod.record.postgres import PostgresStore
    from nod.record.turns import TurnSummary
    from nod.runtime.rewinds import RewindResult
    from nod.runtime.turn_outcome import CallResult
    from nod_protocol.record import Approval, ApprovalRequest, Entry, Questionnaire
    from nod_protocol.settings import McpOauth, Preset, Price, RemoteServer, StdioServer
else:
    __getattr__ = lazy_attributes(
        __name__,
        {
            "nod.api.agent": "Agent UserSessions",
            "nod.engine": "Answers Call Command Editor SessionContext Tool Watcher",
            "nod.base.errors": "NodError RecordError SessionBusy SessionNotFound SettingsError "
            "NotPending RewindRefused ToolError TurnError",
            "nod.record.postgres": "PostgresStore",
            "nod.record.turns": "TurnSummary",
            "nod.runtime.rewinds": "RewindResult",
            "nod.runtime.turn_outcome": "CallResult",
            "nod.base.events": "CallOutput ChildEvent Event ReasoningDelta TextDelta",
            "nod.api.function_tool": "tool",
            "nod.engine.jobs": "Job",
            "nod.engine.processes": "Process",
            "nod.api.sending": "Sent",
            "nod.api.ask": "ask",
            "nod.api.event_json": "event_json",
            "nod.api.options": "AgentOptions SessionOptions",
            "nod.providers": "LanguageModel ModelError Reply Request Show",
            "nod.record": "Log MemoryStore Store",
            "nod.api.session": "Session",
            "nod.api.subscription": "Subscription",
            "nod.api.sync_agent": "SyncAgent SyncUserSessions",
            "nod.api.sync_session": "SyncSession SyncTurn",
            "nod.api.turn": "Result Turn",
            "nod_protocol.record": "Approval ApprovalRequest Entry Questionnaire",
            "nod_protocol.settings": "McpOauth Preset Price RemoteServer StdioServer",
        },
    )
