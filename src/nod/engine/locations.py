"""A path that a call uses, as it was given and with its links resolved."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from nod.base.errors import ToolError
from nod.config import Workspace
from nod.system.boundary import OUTSIDE
from nod.system.paths import resolve
from nod_protocol.record import Code


@dataclass(frozen=True)
class Location:
    """A path as a call gave it, and where it leads."""

    given: Path
    """Absolute, with its links. It is the name for the model, the user and the editor."""
    real: Path
    """What the gate judges, and what is opened."""
    workspace: Workspace

    @classmethod
    def of(cls, given: Path, workspace: Workspace) -> Self:
        if "\0" in str(given):
            raise ToolError("A path cannot hold a NUL character. Correct it.")
        location = cls(given, Path(resolve(given)), workspace)
        if not workspace.boundary.holds(location.real):
            raise ToolError(f"{given} cannot be used: {OUTSIDE}.", code=Code.PERMISSION_DENIED)
        location._require_root()
        return location

    def __str__(self) -> str:
        return str(self.given)

    def require_unmoved(self) -> None:
        """After a wait: refuse to go on if the path no longer leads where it was judged to."""
        self._require_root()
        if any(resolve(path) != str(self.real) for path in {self.given, self.real}):
            raise ToolError(
                f"A link in {self.given} changed while this call waited. Nothing was done. "
                "Check where it leads now."
            )

    def _require_root(self) -> None:
        """A write would otherwise make the folder again, apart from the user's files."""
        for root in self.workspace.roots:
            if not os.path.isdir(root) and self.real.is_relative_to(resolve(root)):
                raise ToolError(f"The folder {root} has been moved or deleted. Tell the user.")
