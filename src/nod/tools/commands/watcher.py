"""The watcher of a session that has run a job or a confined command."""

from collections.abc import Callable

from nod.engine import Registry, SessionContext, Watcher
from nod.record import TurnProgress
from nod.sandbox import Sandbox
from nod_protocol import Model
from nod_protocol.record import Entry, InnerResult, ToolResult


class CommandWatcher(Watcher):
    """Tells the model of jobs that have ended, and the sandbox of the files that tools wrote."""

    def __init__(self, session: SessionContext, sandbox: Sandbox, registry: Registry) -> None:
        self._session = session
        self._sandbox = sandbox
        self._registry = registry
        self._first_seq: int | None = None
        self._news: list[Callable[[], str | None]] = []

    def start(self) -> None:
        """A watcher costs a copy of each entry, so it is added only once it is needed."""
        if self._first_seq is None:
            self._first_seq = self._session.fold(TurnProgress).turn_seq
            self._registry.register(self)

    def tell(self, news: Callable[[], str | None]) -> None:
        """`news` gives None if the model has learnt of it in another way by then."""
        self._news.append(news)
        self._tell_if_due()

    async def on_entry(self, entry: Entry[Model], session: SessionContext) -> None:
        self._tell_if_due()
        match entry.data:
            case ToolResult(changes=changes) | InnerResult(result=ToolResult(changes=changes)):
                if changes and entry.seq >= (self._first_seq or 0):
                    await self._sandbox.accept([change.path for change in changes])

    def _tell_if_due(self) -> None:
        """Only when a request follows anyway, or between turns: news never prolongs a turn."""
        progress = self._session.fold(TurnProgress)
        if progress.calls or not progress.in_turn or not (progress.in_step or progress.reply):
            news, self._news = self._news, []
            for text in filter(None, (each() for each in news)):
                self._session.tell(text)
