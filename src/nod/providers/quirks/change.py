"""A change to a model's `Adaptations`."""

from collections.abc import Set
from dataclasses import dataclass, replace
from typing import Any

from nod.providers.formats.adaptations import Adaptations


@dataclass(frozen=True)
class Change:
    fields: dict[str, Any]
    """New values by field name. A set or a dict is merged into the current one."""
    how: str = "with a changed request"
    """Completes "nod tries again ..."."""
    warning: str | None = None
    """Shown to the user, if the change loses something."""

    def applied_to(self, adaptations: Adaptations) -> Adaptations:
        fields: dict[str, Any] = {
            name: getattr(adaptations, name) | value if isinstance(value, Set | dict) else value
            for name, value in self.fields.items()
        }
        return replace(adaptations, **fields)


def omit_tools(names: set[str]) -> Change:
    listed = ", ".join(sorted(names))
    warning = f"The provider refuses a schema, so the model is not offered {listed}."
    return Change({"omitted_tools": names}, f"without {listed}", warning)
