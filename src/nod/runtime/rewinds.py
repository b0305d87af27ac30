"""Takes a session back to before a turn.

The plan is saved first, then the entry is written, and only then do files change. So a crash
either changes nothing, or leaves a rewind that the next opening finishes.
"""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anyio

from nod.base.errors import NodError, RewindRefused, SessionBusy, SessionNotFound
from nod.engine.session import EngineSession
from nod.engine.turn import end_wait
from nod.record import Entries, TurnProgress, closing_entries
from nod.record.turns import TurnSummary, summarise_turns
from nod.runtime.live_session import LiveSession
from nod.snapshots.changes import Change, Doubt
from nod.snapshots.patch import quoted, session_patch
from nod.snapshots.restore import RestorePlan, begin_restore, finish_restore, plan_restore
from nod.snapshots.store import SnapshotStore
from nod.system.threads import in_thread
from nod_protocol import Model
from nod_protocol.record import Entry, Rewind, Span, TurnStart

_MAX_NAMED_FILES = 12


@dataclass(frozen=True)
class RewindResult:
    text: str
    """What happened, in words for the user."""
    prompt: str
    """What the user had asked in that turn, if the conversation went back."""
    restored: list[Path]
    """The files that are as they were, with those that were removed for that."""
    left: dict[Path, str]
    """What changed and could not be restored, each with the reason."""


def turns(live: LiveSession) -> list[TurnSummary]:
    """It reads the whole record, so nod calls it in a thread."""
    return summarise_turns(live.record.entries.snapshot().counted())


async def rewind(
    live: LiveSession, turn: int, files: bool, conversation: bool, force: bool
) -> RewindResult:
    if not (files or conversation):
        raise RewindRefused("Choose the files, the conversation or both to go back.")
    async with between_turns(live) as session:
        found = await in_thread(_find_turn, session.record.entries.snapshot(), turn)
        if found is None:
            last = session.fold(TurnProgress).turn
            known = f"The last is {last}." if last else "It has had none."
            raise RewindRefused(f"The session has no turn {turn!r}. {known}")
        what = (
            "Went" if files and conversation else f"The {'files' if files else 'conversation'} went"
        )
        seq, prompt = found
        target, prompt = _Target(seq, turn, files, conversation), prompt if conversation else ""
        return await _go_back(session, target, force, f"{what} back to before turn {turn}.", prompt)


def _find_turn(entries: Entries, turn: int) -> tuple[int, str] | None:
    """The `seq` of its start, and its prompt."""
    end = len(entries)
    for entry in reversed(entries):
        if isinstance(entry.data, TurnStart):
            if entry.data.turn == turn:
                return entry.seq, summarise_turns(entries.between(entry.seq, end))[0].prompt
            end = entry.seq
    return None


def _rewind_to_undo(entries: Entries) -> tuple[int, int] | None:
    """Its `seq`, and the turn that it went back to."""
    for entry in entries.counted_backwards():
        if isinstance(entry.data, TurnStart):
            break
        if isinstance(entry.data, Rewind) and entry.data.turn:
            return entry.seq, entry.data.turn
    return None


async def redo(live: LiveSession, force: bool) -> RewindResult:
    async with between_turns(live) as session:
        if found := await in_thread(_rewind_to_undo, session.record.entries.snapshot()):
            seq, turn = found
            said = f"Undid the rewind to before turn {turn}."
            return await _go_back(session, _Target(seq), force, said)
        raise RewindRefused("There is no rewind to undo. One can be, until the next turn starts.")


async def diff(live: LiveSession) -> str:
    tree, entries = live.session.tree, live.record.entries.snapshot()
    secrets = tree.secrets | tree.provider_secrets()
    return await in_thread(session_patch, tree.snapshots.store, entries, tree.gate, secrets)


@asynccontextmanager
async def between_turns(live: LiveSession) -> AsyncIterator[EngineSession]:
    """A turn that is asked for meanwhile waits. One that is ending is waited for."""
    if live.is_working or live.inbox.is_called_from_turn:
        raise SessionBusy("The session is busy with a turn. Wait for it, or stop it.")
    async with live.inbox.turn_lock:
        if live.is_closing:
            raise SessionNotFound(f"The session {live.session.id} has been closed.")
        for entry in closing_entries(live.record.fold(TurnProgress)):  # Left open on a full disk.
            live.session.append(entry)
        yield live.session


@dataclass(frozen=True)
class _Target:
    seq: int
    turn: int | None = None
    files: bool = True
    conversation: bool = True


async def _go_back(
    session: EngineSession, target: _Target, force: bool, said: str, prompt: str = ""
) -> RewindResult:
    store, record = session.tree.snapshots.store, session.record
    if running := [job.id for job in session.tree.jobs.all() if job.running]:
        raise SessionBusy(f"Jobs are still running: {', '.join(running)}. Stop them first.")
    undone = record.entries.between(target.seq, len(record.entries)) if target.files else ()
    plan, missing, snapshot = await in_thread(partial(_prepare, store, undone, force=force))
    end_wait(session)
    span = Span(first=target.seq, last=len(record.entries) - 1) if target.conversation else None
    with anyio.CancelScope(shield=True):
        await record.rewind(Rewind(turn=target.turn, skipped=span, snapshot=snapshot))
        if snapshot and not target.conversation:
            names = _names(store, (path for path, it in plan.changes.items() if it.is_of_file))
            session.tell(f"The user undid your changes from turn {target.turn} on, in: {names}")
        await record.sync()
        try:
            left = plan.left | (
                await in_thread(finish_restore, store, snapshot) if snapshot else {}
            )
        except OSError as error:
            raise NodError(
                f"The rewind stopped half-way: {error}. Mend that, and open the session again."
            ) from error
    restored = [path for path, it in plan.changes.items() if it.is_of_file and path not in left]
    removed = {path for path in restored if _removes_file(plan.changes[path])}
    lines = [said]
    for verb, paths in (("Restored", {*restored} - removed), ("Removed", removed)):
        count = f"{len(paths):,} file{'s' * (len(paths) != 1)}"
        lines.append(f"{verb} {count}: {_names(store, paths)}" if paths else "")
    if unsure := [path for path in restored if plan.doubts.get(path) == Doubt.COMMAND]:
        names = _names(store, unsure)
        lines.append(
            f"Changed while a command ran: {names}. If that was you, /redo brings it back."
        )
    for reason in sorted(set(left.values())):
        names = _names(store, (path for path in left if left[path] == reason))
        lines.append(f"Not restored ({reason}): {names}")
    lines += [f"{_no_snapshot(missing)} What it changed stays."] if missing else []
    text = "\n".join(filter(None, lines))
    return RewindResult(
        text, prompt, [*map(Path, sorted(restored))], {Path(it): left[it] for it in left}
    )


def _removes_file(change: Change) -> bool:
    return change.after is None or change.after.is_folder


def _prepare(
    store: SnapshotStore, undone: Iterable[Entry[Model]], *, force: bool
) -> tuple[RestorePlan, list[int], str | None]:
    try:
        with store.reading():
            net = store.net_changes(list(undone))
            if net.missing and not force:
                raise RewindRefused(
                    f"{_no_snapshot(net.missing)} Snapshots were off, or it has been pruned. "
                    "Nothing was changed. With --force, what is saved is restored. "
                    "With --conversation, only the conversation goes back."
                )
            plan = plan_restore(store, net)
            if not force:
                _require_no_conflict(store, plan)
            return plan, net.missing, begin_restore(store, plan.changes) if plan.changes else None
    except OSError as error:
        raise RewindRefused(f"The files cannot go back: {error}. Nothing was changed.") from error


def _require_no_conflict(store: SnapshotStore, plan: RestorePlan) -> None:
    causes = []
    if plan.conflicts:
        causes.append(f"Someone else has changed {_names(store, plan.conflicts)} since.")
    if unsure := {path for path, doubt in plan.doubts.items() if doubt == Doubt.JOB}:
        causes.append(f"A job or someone else has changed {_names(store, unsure)}.")
    if causes:
        advice = "Nothing was changed. With --force, that is overwritten."
        raise RewindRefused(" ".join([*causes, advice]), sorted(map(Path, plan.conflicts | unsure)))


def _no_snapshot(turns: list[int]) -> str:
    return f"There is no snapshot of turn {', '.join(map(str, turns))}."


def _names(store: SnapshotStore, paths: Iterable[str]) -> str:
    names = sorted(quoted(store.short(path) or os.curdir) for path in paths)
    more = len(names) - _MAX_NAMED_FILES
    return ", ".join(names[:_MAX_NAMED_FILES]) + (f" and {more:,} more" if more > 0 else "")
