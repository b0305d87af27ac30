"""`nod.SessionContext`: all that a tool or a watcher can do with its session."""

from collections.abc import Callable, Collection
from typing import Any, Literal, TypeVar

from nod.config import Workspace
from nod.record import Fold, Record
from nod.record.redaction import redact_entry
from nod_protocol import Model
from nod_protocol.record import Entry, Notice, TextPart, UserMessage
from nod_protocol.settings import Settings

F = TypeVar("F", bound=Fold)


class SessionContext:
    def __init__(
        self,
        record: Record,
        workspace: Workspace,
        settings: Settings,
        secrets: Collection[str],
        deps: Callable[[], Any] = lambda: None,
    ) -> None:
        self._record = record
        self._secrets = secrets
        self._deps = deps
        self.id = record.start.session_id
        self.workspace = workspace
        self.settings = settings

    @property
    def deps(self) -> Any:
        """The `deps` of the handle that started the turn. They are never recorded."""
        return self._deps()

    def fold(self, shape: type[F]) -> F:
        """The session's entries so far, folded into `shape`."""
        return self._record.fold(shape)

    def append(self, data: Model) -> Entry[Model]:
        """Queue an entry. The fields that `record/redaction.py` lists lose their secrets."""
        return self._record.append(redact_entry(data, self._secrets))

    async def flush(self) -> None:
        """Wait until the store has all that was appended."""
        await self._record.flush()

    def tell(self, text: str, source: Literal["context", "goal"] = "context") -> None:
        """Add a message from nod. The model reads it in its next request."""
        self.append(UserMessage(source=source, content=[TextPart(text=text)]))

    def warn(self, title: str, detail: str | None = None) -> None:
        """Let the user know of a problem that does not stop the work."""
        self.append(Notice(severity="warning", title=title, detail=detail))
