"""What holds for a session now: the latest of each fact that a later one replaces."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from nod.record.conversation import counted
from nod_protocol import Model
from nod_protocol.record import (
    AssistantMessage,
    Directories,
    Entry,
    FolderMove,
    Mode,
    ModeChoice,
    ModelChoice,
    Opening,
    PresetChoice,
    Reminder,
    SessionStart,
    SideUsage,
    SystemPrompt,
    TextPart,
    Title,
    TurnStart,
    Usage,
    UserMessage,
)

_KEPT_USER_CHARACTERS = 40_000  # At each end. A review reads no more than this in all.


class UserWords:
    """The text of each message from the user in person. Of a great many, the first and the last."""

    def __init__(self) -> None:
        self._first: list[str] = []
        self._last: deque[str] = deque()
        self._first_size = self._last_size = 0

    def __iter__(self) -> Iterator[str]:
        yield from self._first
        yield from self._last

    def add(self, text: str) -> None:
        if self._first_size < _KEPT_USER_CHARACTERS:
            self._first.append(text)
            self._first_size += len(text)
            return
        self._last.append(text)
        self._last_size += len(text)
        while self._last_size - len(self._last[0]) >= _KEPT_USER_CHARACTERS:
            self._last_size -= len(self._last.popleft())


@dataclass
class State:
    folder: SessionStart | FolderMove | None = None
    model: str | None = None
    mode: Mode | None = None
    preset: PresetChoice | None = None
    title: str | None = None
    directories: list[str] = field(default_factory=list)
    system_prompt: SystemPrompt | None = None
    opening: Opening | None = None
    replies: int = 0
    window_used: float | None = None
    """The share of the window that the last reply with a count of tokens took."""
    reminders: dict[str, int] = field(default_factory=dict)
    """The text of each, with the `seq` at which it first came."""
    _user_words: UserWords = field(default_factory=UserWords)
    asked: list[tuple[int, str]] = field(default_factory=list)
    """The `seq` and the text of each message that the latest turn began with."""
    _is_beginning: bool = False

    @property
    def user_words(self) -> list[str]:
        return list(self._user_words)

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case AssistantMessage() as reply:
                self._count(reply)
            case TurnStart():
                self.asked, self._is_beginning = [], True
            case UserMessage(supersedes=None) as message:
                self._hear(entry.seq, message)
            case Reminder(text=text):
                self.reminders.setdefault(text, entry.seq)
            case Opening() as opening:
                self.opening = opening
            case choice if entry.kind.startswith("session/"):
                self._choose(choice)

    def _count(self, reply: AssistantMessage) -> None:
        if tokens := counted(reply.usage):
            self.window_used = tokens / reply.context_window if reply.context_window else None
        if not reply.discarded:
            self.replies += 1
            self._is_beginning = False

    def _choose(self, data: Model) -> None:
        match data:
            case ModelChoice(model=model):
                self.model = model
            case ModeChoice(mode=mode):
                self.mode = mode
            case PresetChoice() as preset:
                self.preset = preset
            case Title(title=title):
                self.title = title
            case Directories(paths=paths):
                self.directories = paths
            case SystemPrompt() as system_prompt:
                self.system_prompt = system_prompt
            case SessionStart() | FolderMove():
                self.folder = data

    def _hear(self, seq: int, message: UserMessage) -> None:
        text = "\n".join(part.text for part in message.content if isinstance(part, TextPart))
        if message.source == "user":
            self._user_words.add(text)
        if self._is_beginning:
            self.asked.append((seq, text))


def total_usage(entries: Iterable[Entry[Model]]) -> Usage:
    """The tokens spent in `entries`: on replies, and on summaries, reviews and children."""
    spent = [
        each.data.usage for each in entries if isinstance(each.data, AssistantMessage | SideUsage)
    ]
    return Usage(
        **{name: sum(getattr(usage, name) for usage in spent) for name in Usage.model_fields}
    )


def last_words(entries: Sequence[Entry[Model]]) -> str:
    """The last text that the model wrote in `entries`."""
    return next(filter(str.strip, _texts_from_last(entries)), "")


def final_words(entries: Sequence[Entry[Model]]) -> str:
    """The text of the last reply in `entries`, even if it has none."""
    return next(_texts_from_last(entries), "")


def _texts_from_last(entries: Sequence[Entry[Model]]) -> Iterator[str]:
    for entry in reversed(entries):
        if isinstance(entry.data, AssistantMessage) and not entry.data.discarded:
            yield entry.data.text
