"""One change to the way that requests are written."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

from nod.providers.adaptations import Adaptations


@dataclass(frozen=True)
class Change:
    fields: dict[str, Any]
    """Of `Adaptations`. A set is added to the one that is there."""
    how: str = "with a changed request"
    """Completes "nod tries again ..."."""
    warning: str | None = None
    """For the user, if something is lost by it."""

    def applied_to(self, adaptations: Adaptations) -> Adaptations:
        fields: dict[str, Any] = {
            name: getattr(adaptations, name) | value if isinstance(value, Set | dict) else value
            for name, value in self.fields.items()
        }
        return replace(adaptations, **fields)


def leave_out_tools(names: set[str]) -> Change:
    listed = ", ".join(sorted(names))
    warning = f"The provider refuses a schema, so the model is not offered {listed}."
    return Change({"omitted_tools": names}, f"without {listed}", warning)
