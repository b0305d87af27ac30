"""Which model a root session uses, and at what effort."""

import anyio

from nod.base.errors import SettingsError
from nod.engine.budget import require_price
from nod.engine.effort import Effort
from nod.providers import Catalog, Choice, LanguageModel, ModelError
from nod.record import Record, State
from nod_protocol import Model
from nod_protocol.record import Code, EffortChoice, Entry, ModelChoice


class ModelSelection:
    """The agent's own model wins over the saved choice, until the user makes another."""

    def __init__(self, record: Record, catalog: Catalog, given: str | LanguageModel | None) -> None:
        self._record = record
        self._catalog = catalog
        self._own = given if isinstance(given, LanguageModel) else None
        self._given_id = given.id if isinstance(given, LanguageModel) else given
        self._opened: tuple[str, LanguageModel] | None = None
        saved = record.fold(State).model
        self._first_id = self._given_id or (
            catalog.selector_id(saved) if saved else catalog.default()
        )
        self._chosen: list[tuple[Entry[Model], str]] = []

    @property
    def id(self) -> str | None:
        """A choice that could not be written does not count."""
        kept = (model_id for entry, model_id in reversed(self._chosen) if self._record.holds(entry))
        return next(kept, self._first_id)

    @property
    def choices(self) -> list[Choice]:
        return self._catalog.choices(self.id, self._given_id, self._record.fold(State).model)

    @property
    def efforts(self) -> tuple[str, ...]:
        try:
            return tuple(self.open(self.id).efforts)
        except ModelError:
            return ()

    @property
    def effort(self) -> str | None:
        chosen = self._record.fold(Effort)
        return chosen.level and chosen.among(self.efforts)

    def choose_effort(self, level: str | None) -> None:
        if level is not None and level not in (levels := self.efforts):
            advice = f"Choose from: {', '.join(levels)}." if levels else "It has no levels."
            raise SettingsError(f"The model has no effort {level!r}. {advice}")
        if level != self._record.fold(Effort).level:
            self._record.append(EffortChoice(effort=level))

    async def list_models(self) -> list[Choice]:
        choices, is_own = self.choices, self._own and self._own.id == self.id
        known = {self.full_id(each.id) for each in choices}
        served = () if is_own else dict.fromkeys(await self._catalog.served(self.id))
        return [*choices, *(Choice(each, each) for each in served if each not in known)]

    async def check(self, model_id: str) -> None:
        """A model among the `choices` need not be listed by its server: the user has named it."""
        model = self.open(model_id)
        if self.full_id(model_id) not in {self.full_id(each.id) for each in self.choices}:
            await self._catalog.require_served(model_id)
        await model.check()

    def full_id(self, model_id: str) -> str:
        return (
            model_id if self._own and self._own.id == model_id else self._catalog.full_id(model_id)
        )

    def choose(self, model_id: str) -> None:
        entry = self._record.append(ModelChoice(model=self.full_id(model_id)))
        self._chosen.append((entry, model_id))

    def keep_choices(self, before: "ModelSelection") -> None:
        """After a rebuild for another handle's turn, unless that brings another model."""
        if before._given_id == self._given_id:
            self._chosen = before._chosen

    def open(self, model_id: str | None) -> LanguageModel:
        """A model stays open from turn to turn, since it keeps its encoded requests."""
        if self._own and self._own.id == model_id:
            return self._own
        if self._opened and self._opened[0] == model_id:
            return self._opened[1]
        return self._catalog.open(model_id)

    async def for_turn(self) -> LanguageModel:
        model = self.open(self.id)
        if self.id is None:  # The user has signed in since the session was opened.
            self.choose(model.id)
        self._opened = self.id or model.id, model
        limits = self._catalog.settings.limits
        with anyio.move_on_after(limits.seconds) as wait:  # A local server may load it first.
            await model.check()
        if wait.cancelled_caught:
            told = f"{model.id} was not ready within limits.seconds, which is {limits.seconds:g}."
            raise ModelError(Code.PROVIDER_ERROR, told)
        await require_price(model, limits)
        return model
