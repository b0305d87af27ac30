import nod
from nod_protocol import Model
from nod_protocol.record import ToolBefore, TurnStopping


class House(nod.Watcher):
    async def on_entry(self, entry: nod.Entry[Model], session: nod.SessionContext) -> None:
        print(entry.seq, entry.kind)

    async def on_tool_before(self, fact: ToolBefore, session: nod.SessionContext) -> ToolBefore:
        if fact.name != "bash":
            return fact
        return fact.model_copy(update={"arguments": {**fact.arguments, "timeout_ms": 5000}})

    async def on_turn_stopping(self, fact: TurnStopping, session: nod.SessionContext) -> None:
        print("Turn", fact.turn, "is over, unless I call session.tell().")


nod.ask("Run the tests", watchers=[House()])
