"""A team's state, as folds of its records."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from nod_protocol import Model
from nod_protocol.record import ChildEnd, Entry, Mail, StepStart, Task, Teammate, UserMessage

LEAD = "lead"


class NewsItem(NamedTuple):
    """An event that `wait_agent` returns."""

    source: str
    text: str
    target: str | None = None
    """Set for mail, which is news to one member only."""


@dataclass
class Roster:
    """A fold of the lead's record: the teammates, their mail and the team's news."""

    teammates: dict[str, Teammate] = field(default_factory=dict)
    mail: dict[str, list[tuple[int, Mail]]] = field(default_factory=lambda: defaultdict(list))
    """By recipient, each with its `seq`."""
    news: list[NewsItem] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [LEAD, *self.teammates]

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case Teammate() as teammate:
                self.teammates[teammate.name] = teammate
            case Mail() as mail:
                self.mail[mail.target].append((entry.seq, mail))
                self.news.append(NewsItem(mail.sender, f"Mail from {mail.sender}.", mail.target))
            case Task() as task:
                text = f"{task.changed_by} changed {task.id}, which is {task.status}."
                self.news.append(NewsItem(task.changed_by, text))
            case ChildEnd() as end:
                for name, teammate in self.teammates.items():
                    if teammate.session_id == end.session_id:
                        self.news.append(NewsItem(name, f"{name} is idle ({end.stop_reason})."))


@dataclass
class Inbox:
    """A fold of a member's record. Delivery is one append there, so it happens exactly once."""

    delivered: set[int] = field(default_factory=set)
    """The `seq` of each message of its mail that is in its conversation."""
    unread: int = 0
    """How many of those its model has not yet been sent."""

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case UserMessage(mail=int(seq)):
                self.delivered.add(seq)
                self.unread += 1
            case StepStart():
                self.unread = 0
