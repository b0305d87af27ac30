"""Reads an entry that was written in an older version of its kind."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from nod.base import json_text
from nod.base.errors import SettingsError
from nod_protocol import Model
from nod_protocol.base import problems
from nod_protocol.record import Kind, Upgrade


class Upgrades:
    """The upgrades that an embedding program gave for its kinds."""

    def __init__(self, upgrades: Iterable[Upgrade], kinds: Mapping[str, Kind]) -> None:
        self._by_kind: dict[str, Upgrade] = {}
        for each in upgrades:
            name = type(each).__name__
            if each.kind not in kinds:
                raise SettingsError(f"{name} is for the kind {each.kind!r}. Pass that in `kinds`.")
            if self._by_kind.setdefault(each.kind, each) is not each:
                raise SettingsError(f"{name} is a second upgrade of {each.kind!r}. Pass only one.")

    def read(self, kind: Kind, version: int, data: dict[str, Any]) -> Model:
        """`data` of that version, as the kind's model. Raises `ValueError` with the cause."""
        upgrade = self._by_kind.get(kind.name)
        if upgrade is None:
            raise ValueError(
                f"it is a {kind.name!r} entry of version {version}, and this program has version "
                f"{kind.version}. Subclass the stub in the generated `upgrades` module, and pass "
                "it to the agent in `upgrades`."
            )
        for number in range(version, kind.version):
            step = f"{type(upgrade).__name__}.from_v{number}"
            try:
                data = json_text.loads(json_text.dumps(getattr(upgrade, f"from_v{number}")(data)))
            except Exception as error:
                raise ValueError(f"{step} failed: {type(error).__name__}: {error}") from error
            if not isinstance(data, dict):
                raise ValueError(f"{step} must return the entry's data, as a dict.")
        try:
            return kind.data.model_validate_json(json_text.dumps(data))
        except ValidationError as error:
            told = f"what {type(upgrade).__name__} made of it does not fit version {kind.version}"
            raise ValueError(f"{told}: {problems(error)}") from None
