"""The entries of an open record. Those behind a summary are in the store only."""

from bisect import bisect_right
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import attrgetter, eq
from typing import Self, overload

from nod.record.pages import MIN_PAGE_BYTES, Page, PageReader
from nod.record.rewinds import Rewinds
from nod.record.store import ReadSlice
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry, TurnStart, UserMessage

_BATCH_ENTRIES = 256


class Entries(Sequence[Entry[Model]]):
    """A sequence of them all, which holds those from `first_held` on. The latest turn is held.

    Reading an earlier one blocks while its page comes from the store. On the event loop, use `get`
    or `batches`. Reading is safe in any thread.
    """

    def __init__(self, reader: PageReader | None) -> None:
        """With no `reader`, every entry stays held."""
        self._reader = reader
        # Only ever appended to or replaced, so a snapshot can share them.
        self._held: tuple[int, list[Entry[Model]]] = 0, []
        self._pages: list[Page] = []
        self._open_page = Page()
        self._last_read: tuple[Page, list[Entry[Model]]] | None = None
        self._snapshot_length: int | None = None
        self._turn_seq = 0
        self._has_new_summary = False
        self._turn_after_summary = -1
        self.rewinds = Rewinds()

    @property
    def first_held(self) -> int:
        return self._held[0]

    @property
    def has_summary(self) -> bool:
        return self._has_new_summary or self._turn_after_summary >= 0

    def __len__(self) -> int:
        first, held = self._held
        return self._snapshot_length or first + len(held)

    @overload
    def __getitem__(self, at: int) -> Entry[Model]: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Entry[Model], ...]: ...
    def __getitem__(self, at: int | slice) -> Entry[Model] | tuple[Entry[Model], ...]:
        seqs = range(len(self))[at]
        if isinstance(seqs, int):
            return self._run(seqs, seqs + 1)[0]
        if seqs.step != 1:
            return tuple(self[seq] for seq in seqs)
        return tuple(self.between(seqs.start, seqs.stop))

    def __iter__(self) -> Iterator[Entry[Model]]:
        return self.between(0, len(self))

    def __reversed__(self) -> Iterator[Entry[Model]]:
        start, held = self._held
        newest = map(held.__getitem__, reversed(range(len(self) - start)))
        return chain(newest, map(self.__getitem__, reversed(range(start))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entries | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(eq, self, other))

    def __reduce__(self) -> tuple[object, ...]:
        """A copy or a pickle is a tuple, which needs no store."""
        return tuple, (list(self),)

    def __repr__(self) -> str:
        return f"<{len(self):,} entries>" if self.first_held else repr(tuple(self))

    def between(self, first: int, end: int) -> Iterator[Entry[Model]]:
        start, held = self._held
        if start <= first <= end:  # As for every fold at every step.
            return iter(held[first - start : end - start])
        return chain.from_iterable(self._runs(first, end))

    def counted(self, first: int = 0) -> Iterator[Entry[Model]]:
        """Those from `first` on that no rewind skips."""
        return self.rewinds.filter(self.between(first, len(self)))

    def counted_backwards(self) -> Iterator[Entry[Model]]:
        return self.rewinds.filter(reversed(self))

    async def get(self, seq: int) -> Entry[Model]:
        last = self._last_read
        if seq >= self.first_held or (last and last[0].first <= seq < last[0].end):
            return self[seq]
        return await in_thread(self.__getitem__, seq)

    async def batches(self, first: int = 0) -> AsyncIterator[list[Entry[Model]]]:
        """Those from `first` on, a few hundred at a time."""
        while first < len(self):
            if first < self.first_held:
                batch = await in_thread(self._run, first, len(self))
            else:
                batch = self._run(first, min(first + _BATCH_ENTRIES, len(self)))
            first += len(batch)
            yield batch

    def snapshot(self) -> Self:
        """The entries so far, which no later change affects. It copies none of them."""
        snapshot = type(self)(None)
        vars(snapshot).update(vars(self))
        snapshot._snapshot_length = len(snapshot)
        return snapshot

    def extend(self, entries: Sequence[Entry[Model]]) -> None:
        held = self._held[1]
        self.rewinds = self.rewinds.after(entries, held[-1] if held else None)
        held += entries

    def take_back(self, first: int) -> None:
        """Drop the entries from `first` on, which the store does not have."""
        self._held = self.first_held, self._held[1][: first - self.first_held]
        self.rewinds = self.rewinds.before(first)

    def note_stored(self, count: int, lines: bytes) -> None:
        """The store has the next `count` entries, as these bytes."""
        page = self._open_page.extended(count, lines)
        for entry in self._run(page.end - count, page.end):
            data = entry.data
            if type(data) is TurnStart:
                self._turn_seq = entry.seq
                if self._has_new_summary:
                    self._turn_after_summary, self._has_new_summary = entry.seq, False
            elif type(data) is UserMessage and data.supersedes:
                self._has_new_summary = True
        if page.size >= MIN_PAGE_BYTES and page.end > page.first:
            self._pages.append(page)
            page = page.following()
        self._open_page = page

    def releasable_end(self) -> int | None:
        """The end of the first held page, if it lies behind both a summary and the latest turn."""
        if self._reader is None or self.first_held > self._turn_after_summary:
            return None
        page = self._page_of(self.first_held)
        return page.end if page and page.end <= self._turn_seq else None

    def read_with(self, lasting: ReadSlice | None) -> None:
        """With None, pages come from the store."""
        self._reader = self._reader and replace(self._reader, lasting=lasting)

    def release(self, end: int) -> None:
        self._held = end, self._held[1][end - self.first_held :]

    def _runs(self, first: int, end: int) -> Iterator[list[Entry[Model]]]:
        while first < end and (run := self._run(first, end)):
            yield run
            first += len(run)

    def _run(self, first: int, end: int) -> list[Entry[Model]]:
        """The entries from `first` towards `end`, as far as they are held or on one page."""
        start, entries = self._held
        if first < start:
            page, last = self._page_of(first), self._last_read
            assert page is not None
            assert self._reader is not None
            if last is None or last[0] is not page:
                self._last_read = last = page, self._reader.read(page)
            start, entries = page.first, last[1]
        return entries[first - start : end - start]

    def _page_of(self, seq: int) -> Page | None:
        at = bisect_right(self._pages, seq, key=attrgetter("end"))
        return self._pages[at] if at < len(self._pages) else None
