"""Keeps the folds of an open record up to date.

A fold needs every entry, and the early ones may be in the store only. So nod's own folds are also
kept as they stood at the first held entry, in a checkpoint, and start again from there. A program's
own fold reads the store when it is first asked for, and again after a rewind.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Protocol, TypeVar

from anyio.from_thread import check_cancelled

from nod.record.entries import Entries
from nod.record.rewinds import Rewinds
from nod_protocol import Model
from nod_protocol.record import Entry

_ENTRIES_AT_ONCE = 256


class Fold(Protocol):
    """State that is a function of the entries so far. It starts empty, and does no I/O.

    It is not given what a rewind skips, unless its class has `includes_rewound = True`.
    """

    def apply(self, entry: Entry[Model]) -> None: ...


F = TypeVar("F", bound=Fold)
OwnFolds = Callable[[], Iterable[type[Fold]]]


class Checkpoint:
    """Folds of the entries before `end`."""

    def __init__(self, shapes: Iterable[type[Fold]]) -> None:
        self.folds = {shape: shape() for shape in shapes}
        self.end = 0
        self._skipped: list[range] = []

    def holds_with(self, rewinds: Rewinds) -> bool:
        return rewinds.skipped_before(self.end) == self._skipped

    def advance(self, entries: Entries, end: int, rewinds: Rewinds) -> None:
        new = entries[self.end : end]
        for fold in self.folds.values():
            _apply(fold, new, rewinds)
        self.end, self._skipped = end, rewinds.skipped_before(end)


class Folds:
    def __init__(self, entries: Entries, own: OwnFolds) -> None:
        self._entries = entries
        self._own = own
        self._current: dict[type[Fold], tuple[Fold, int]] = {}
        self._checkpoints: list[Checkpoint] = []

    def get(self, shape: type[F], first: int = 0) -> F:
        entries, end = self._entries, len(self._entries)
        fold, applied = self._current.get(shape) or self._start(shape)
        if applied < end:
            _apply(fold, entries.between(max(applied, first), end), entries.rewinds)
            self._current[shape] = fold, end
        assert isinstance(fold, shape)
        return fold

    def clear(self) -> None:
        """Entries that were applied no longer count."""
        self._current.clear()

    def import_own(self) -> None:
        """For a worker thread, ahead of the first release."""
        self._own()

    def prepare_release(self, end: int) -> None:
        """Apply the entries before `end`, which are about to leave memory."""
        entries = self._entries
        if not entries.first_held:
            self._checkpoints = [Checkpoint(self._own())]
        self._checkpoints = [checkpoint] if (checkpoint := self._find(entries.rewinds)) else []
        if checkpoint:
            checkpoint.advance(entries, end, entries.rewinds)
        for shape in [shape for shape, (_, applied) in self._current.items() if applied < end]:
            try:
                self.get(shape)
            except Exception:  # Whoever asks for it next gets the error.
                del self._current[shape]

    def lacks_checkpoint(self, rewinds: Rewinds) -> bool:
        return self._entries.first_held > 0 and self._find(rewinds) is None

    def add_checkpoint(self, rewinds: Rewinds) -> None:
        """Fold the released entries again, as these rewinds leave them. For a worker thread."""
        entries, checkpoint = self._entries.snapshot(), Checkpoint(self._own())
        while (end := checkpoint.end) < entries.first_held:
            check_cancelled()
            checkpoint.advance(entries, min(end + _ENTRIES_AT_ONCE, entries.first_held), rewinds)
        # The one before it holds again if the rewind cannot be written.
        self._checkpoints = [checkpoint, *filter(None, [self._find(entries.rewinds)])]

    def _find(self, rewinds: Rewinds) -> Checkpoint | None:
        return next((each for each in self._checkpoints if each.holds_with(rewinds)), None)

    def _start(self, shape: type[Fold]) -> tuple[Fold, int]:
        checkpoint = self._find(self._entries.rewinds)
        if checkpoint and shape in checkpoint.folds:
            return deepcopy(checkpoint.folds[shape]), checkpoint.end
        return shape(), 0


def _apply(fold: Fold, entries: Iterable[Entry[Model]], rewinds: Rewinds) -> None:
    if rewinds.spans and not getattr(fold, "includes_rewound", False):
        entries = rewinds.filter(entries)
    apply = fold.apply
    for entry in entries:
        apply(entry)
