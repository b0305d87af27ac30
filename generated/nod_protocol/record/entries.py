# Generated from the JSON Schemas. Do not edit.
"""The kinds of entry."""

from abc import ABC
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from nod_protocol.base import Model
from nod_protocol.record import models

Data = TypeVar("Data", bound=Model, covariant=True)


@dataclass(frozen=True, slots=True)
class Entry(Generic[Data]):
    """An `Envelope` whose data has been read as its kind."""

    seq: int
    time: str
    kind: str
    data: Data
    ignorable: bool = False
    version: int = 1
    """The version of the kind that `data` is in, after any upgrade."""


@dataclass(frozen=True)
class Kind:
    """A kind of entry, and the model of its data."""

    name: str
    data: type[Model]
    ignorable: bool = False
    """Whether a version that does not know the kind may pass over it."""
    forked: bool = False
    """Whether a fork of the session starts with these entries."""
    version: int = 1
    """The version in which entries are written. An older one is read through an `Upgrade`."""


class Upgrade(ABC):
    """Turns the data of older entries of one kind into that of its present version.

    A generated subclass declares `from_v1`, `from_v2` and so on, each of which goes one version
    up. They run whenever such an entry is read, in a worker thread, so they only compute.
    """

    kind: ClassVar[str]


KINDS: tuple[Kind, ...] = (
    Kind("tool/call", models.ToolCall),
    Kind("inner/request", models.InnerRequest),
    Kind("inner/call", models.InnerCall),
    Kind("inner/result", models.InnerResult),
    Kind("child/start", models.ChildStart),
    Kind("child/end", models.ChildEnd),
    Kind("workflow/answer", models.WorkflowAnswer),
    Kind("workflow/end", models.WorkflowEnd),
    Kind("job/start", models.JobStart),
    Kind("user/message", models.UserMessage),
    Kind("assistant/message", models.AssistantMessage),
    Kind("tool/result", models.ToolResult),
    Kind("summary/reminder", models.Reminder, ignorable=True, forked=True),
    Kind("file/seen", models.FileSeen, forked=True),
    Kind("session/guards", models.OwnGuards),
    Kind("instructions/loaded", models.Instructions),
    Kind("permission/deferral", models.Deferral, ignorable=True),
    Kind("permission/decision", models.Decision),
    Kind("todo/list", models.TodoList),
    Kind("goal/state", models.Goal),
    Kind("session/preset", models.PresetChoice),
    Kind("turn/files", models.TurnFiles, ignorable=True),
    Kind("session/rewind", models.Rewind),
    Kind("session/start", models.SessionStart),
    Kind("session/folder", models.FolderMove, ignorable=True),
    Kind("session/model", models.ModelChoice),
    Kind("session/mode", models.ModeChoice),
    Kind("session/title", models.Title, ignorable=True),
    Kind("session/directories", models.Directories),
    Kind("session/system_prompt", models.SystemPrompt),
    Kind("session/notice", models.Notice, ignorable=True),
    Kind("request/opening", models.Opening),
    Kind("session/planning", models.PlanningChoice),
    Kind("session/sandbox", models.SandboxChoice),
    Kind("team/member", models.Teammate),
    Kind("team/mail", models.Mail),
    Kind("team/task", models.Task),
    Kind("turn/start", models.TurnStart),
    Kind("turn/end", models.TurnEnd),
    Kind("turn/wait", models.TurnWait, ignorable=True),
    Kind("turn/resume", models.TurnResume, ignorable=True),
    Kind("step/start", models.StepStart),
    Kind("step/end", models.StepEnd),
    Kind("summary/start", models.SummaryStart),
    Kind("summary/end", models.SummaryEnd),
    Kind("usage/side", models.SideUsage, ignorable=True),
    Kind("session/effort", models.EffortChoice, ignorable=True),
)
