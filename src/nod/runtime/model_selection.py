"""Which model a root session uses."""

from nod.providers import Catalog, Choice, LanguageModel
from nod.record import Record, State
from nod_protocol import Model
from nod_protocol.record import Entry, ModelChoice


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

    def full_id(self, model_id: str) -> str:
        return (
            model_id if self._own and self._own.id == model_id else self._catalog.full_id(model_id)
        )

    def choose(self, model_id: str) -> None:
        entry = self._record.append(ModelChoice(model=self.full_id(model_id)))
        self._chosen.append((entry, model_id))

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
        await model.check()
        return model
