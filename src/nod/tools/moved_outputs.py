"""Leads the path of an output that another machine saved to this machine's copy of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nod.engine import Extension, Services, SessionContext
from nod.record.outputs import SuppliesOutputs
from nod_protocol.record import ToolBefore, Watcher

_PATH_ARGUMENTS = {"read": "file_path", "grep": "path"}


def moved_outputs(services: Services) -> Iterator[Extension]:
    if isinstance(services.storage.index.store, SuppliesOutputs):
        yield MovedOutputs(services.root_outputs)


@dataclass(eq=False, repr=False)
class MovedOutputs(Watcher[SessionContext]):
    folder: Path

    async def on_tool_before(self, fact: ToolBefore, session: SessionContext) -> ToolBefore:
        name = _PATH_ARGUMENTS.get(fact.name)
        if name is None or not isinstance(path := fact.arguments.get(name), str):
            return fact
        _, is_output, rest = path.partition(f"/outputs/{self.folder.name}")
        if not is_output:
            return fact
        return fact.model_copy(
            update={"arguments": fact.arguments | {name: f"{self.folder}{rest}"}}
        )
