"""The index, as the event loop sees it. Its database is loaded on first use, in a thread."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar, runtime_checkable

import anyio
from anyio.from_thread import check_cancelled

from nod.base.background_tasks import BackgroundTasks
from nod.base.errors import NodError, SessionNotFound
from nod.record.codec import Codec
from nod.record.folders import as_text, folder_of
from nod.record.index.results import Page, SearchResults, SessionSummary
from nod.record.owners import owner_key
from nod.record.partial import read_range, read_start
from nod.record.store import Store
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry

if TYPE_CHECKING:
    from nod.record.index.indexer import Indexer

Answer = TypeVar("Answer")

_BATCH_SECONDS = 1
_CLOSING_SECONDS = 0.5  # What is not indexed by then is left to the next question.


class IndexDatabase(Protocol):
    """Where the index's tables are. Its methods are called in a worker thread, one at a time."""

    def use(self, work: Callable[["Indexer"], Answer]) -> Answer: ...

    def forget(self, session_ids: Sequence[str]) -> None:
        """Erase these deleted sessions."""

    def close(self) -> None: ...


@runtime_checkable
class SuppliesIndex(Protocol):
    """A store that keeps the index beside its records."""

    def open_index(self, codec: Codec) -> IndexDatabase: ...


class Index:
    """Knows every record in a store. It follows the open sessions, and can be rebuilt at will.

    Following only spreads the work out. Each question first catches up with the records, and finds
    only those whose owner's key is among its `owners`.
    """

    def __init__(self, store: Store, codec: Codec, path: Path | None) -> None:
        """`path` is where it may keep a file; None keeps it in memory."""
        self.store = store
        self._codec = codec
        self._path = path
        self._is_kept = path is not None or isinstance(store, SuppliesIndex)
        self._cache: IndexDatabase | None = None
        self._one_at_a_time = anyio.Lock(fast_acquire=True)
        self._grown: set[str] = set()
        self._batching: set[str] = set()

    def note_growth(self, session_id: str, tasks: BackgroundTasks) -> None:
        """An open session has written an entry. One of its `tasks` indexes that soon."""
        # An index in memory serves no later process, so it is not built before it is asked.
        if self._cache or self._is_kept:
            self._grown.add(session_id)
            if session_id not in self._batching:
                self._batching.add(session_id)
                tasks.start(partial(self._follow_soon, session_id))

    async def list(
        self, workspace: Path, *, owners: Sequence[str], cwd: Path | None, cursor: str | None
    ) -> Page:
        """Root sessions, newest first: those made in `cwd` if it is given, and otherwise those
        made in `workspace` or by a process started there. A bad cursor is a `SettingsError`."""
        from nod.record.index.queries import page

        question = partial(
            page, place=cwd or workspace, owners=owners, cursor=cursor, or_workspace=cwd is None
        )
        if cursor is None:
            return await self._use(lambda indexer: indexer.fresh_page(question))
        return await self._ask(lambda indexer: question(indexer.db))

    async def find(
        self, session_id: str, *, within: tuple[Path, Sequence[str]] | None
    ) -> SessionSummary:
        """One session, root or child. Outside `within`, a folder and owners, it is not found."""
        from nod.record.index.queries import find

        listing = await self._ask(lambda it: find(it.db, session_id, within), about=session_id)
        if listing is None:
            raise SessionNotFound(f"No readable session {session_id[:200]!r} is saved here.")
        return listing

    async def was_made_in(self, session_id: str, cwd: Path, owners: Sequence[str]) -> bool:
        """From the record's first line alone, so nothing has to be indexed."""
        start = await in_thread(read_start, self.store, session_id)
        return start is not None and owner_key(start.owner) in owners and folder_of(start) == cwd

    async def children(self, session_id: str) -> Sequence[SessionSummary]:
        """The sessions that this one started, oldest first, whether or not it is still saved."""
        from nod.record.index.queries import children

        return await self._ask(lambda indexer: children(indexer.db, session_id))

    async def search(
        self,
        query: str,
        *,
        cwd: Path,
        owners: Sequence[str],
        without: str | None = None,
        offset: int = 0,
    ) -> SearchResults:
        """The sessions made in `cwd` where a message or the title holds every word of `query`,
        each with its best entry. `without` is the id of a session to leave out."""
        from nod.record.index.queries import search_sessions

        def question(indexer: "Indexer") -> SearchResults:
            matching = indexer.text_query(
                as_text(query).strip(), "said"
            )  # `noted` is alike in all.
            return search_sessions(matching, cwd, owners, without, offset)

        return await self._ask(question)

    async def search_entries(
        self,
        session_id: str,
        query: str,
        *,
        kinds: Sequence[str] = (),
        end: int | None = None,
        offset: int = 0,
    ) -> SearchResults:
        """One session's entries that hold every word of `query`: of `kinds`, and before `end`."""
        from nod.record.index.queries import search_entries

        def question(indexer: "Indexer") -> SearchResults:
            matching = indexer.text_query(as_text(query).strip(), "said", "noted")
            return search_entries(matching, session_id, kinds, end, offset)

        return await self._ask(question, about=session_id)

    async def read(self, session_id: str) -> Sequence[Entry[Model]]:
        """A session's whole entries, from its record, even while it is open elsewhere."""
        entries, _ = await in_thread(
            lambda: self._codec.decode(self.store.read(session_id), session_id, 0, check_cancelled)
        )
        return entries

    async def read_range(
        self, session_id: str, first: int, end: int
    ) -> tuple[Sequence[Entry[Model]], int]:
        """Some of a session's entries, and how many it has. The others are not parsed."""
        return await in_thread(read_range, self.store, self._codec, session_id, first, end)

    async def forget(self, *session_ids: str) -> None:
        """These sessions have been deleted from the store. Erase their words."""
        async with self._one_at_a_time:
            self._grown.difference_update(session_ids)
            await in_thread(self._opened().forget, session_ids)

    async def aclose(self) -> None:
        """The agent is closing."""
        with anyio.move_on_after(_CLOSING_SECONDS):
            await self._follow()
        async with self._one_at_a_time:
            if self._cache is not None:
                await in_thread(self._cache.close)

    async def _follow_soon(self, session_id: str) -> None:
        try:
            await anyio.sleep(_BATCH_SECONDS)
        finally:
            self._batching.discard(session_id)
        await self._follow()

    async def _follow(self) -> None:
        if self._grown:
            with suppress(NodError):  # The next question will tell of it.
                await self._use(lambda indexer: None)

    async def _ask(
        self, question: Callable[["Indexer"], Answer], *, about: str | None = None
    ) -> Answer:
        def answer(indexer: "Indexer") -> Answer:
            if about is not None:
                indexer.update([about])
            else:
                indexer.scan_recent()
            return question(indexer)

        return await self._use(answer)

    async def _use(self, work: Callable[["Indexer"], Answer]) -> Answer:
        """Do `work` in a thread, after indexing what the open sessions have added."""

        def catch_up_and_work(indexer: "Indexer") -> Answer:
            indexer.update(grown)
            return work(indexer)

        async with self._one_at_a_time:
            grown, self._grown = self._grown, set()
            try:
                return await in_thread(self._opened().use, catch_up_and_work)
            except anyio.get_cancelled_exc_class():
                self._grown |= grown
                raise

    def _opened(self) -> IndexDatabase:
        from nod.record.index.database import SqliteIndex

        if self._cache is None and isinstance(self.store, SuppliesIndex):
            self._cache = self.store.open_index(self._codec)
        self._cache = self._cache or SqliteIndex(self.store, self._codec, self._path)
        return self._cache
