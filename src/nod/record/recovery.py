"""Closes what a crash left open in a record, and in those of its children."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

from nod.base.errors import NodError
from nod.record.cost import Spending, total_cost
from nod.record.progress import TurnProgress
from nod.record.record import Record, RecordWriteError
from nod.record.repair import closing_entries
from nod.record.state import State, total_usage
from nod.system.threads import in_thread
from nod_protocol.record import SideUsage, TurnEnd, TurnStart, Usage


async def recover(record: Record, open_record: Callable[[str], Awaitable[Record]]) -> None:
    """On a full disk this does nothing, and leaves it to a later turn."""
    if not _is_in_turn(record):
        return
    for child_id in list(record.fold(TurnProgress).children):
        with suppress(NodError):
            async with aclosing(await open_record(child_id)) as child:
                await recover(child, open_record)
                if unpaid := await in_thread(_unpaid, record, child):
                    record.append(unpaid)
    with suppress(RecordWriteError):
        for entry in closing_entries(record.fold(TurnProgress)):
            record.append(entry)
        await record.flush()


def _is_in_turn(record: Record) -> bool:
    """Read from the end, so that a record that was closed well needs no fold to be opened."""
    marks = (it.data for it in reversed(record.entries) if isinstance(it.data, TurnStart | TurnEnd))
    return isinstance(next(marks, None), TurnStart)


def _unpaid(parent: Record, child: Record) -> SideUsage | None:
    """The tokens that the child has spent and its parent's record lacks."""
    id_, spent = child.start.session_id, child.fold(Spending)
    paid = [it for it in parent.entries if isinstance(it.data, SideUsage) and it.data.child == id_]
    known = total_usage(paid)
    owed = Usage(**{name: count - getattr(known, name) for name, count in spent.usage})
    if owed == Usage():
        return None
    model = child.fold(State).model or ""
    cost = spent.cost and max(spent.cost - (total_cost(paid) or 0), 0)
    return SideUsage(purpose="child", child=id_, model=model, usage=owed, cost=cost)
