"""Resolves a model id to a provider and a `LanguageModel`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nod.base.errors import SettingsError
from nod.config.credentials import CredentialFile
from nod.providers.auth.datamind import DataMindProvider
from nod.providers.auth.model_list import fetch_models, require_listed
from nod.providers.auth.provider import Provider
from nod.providers.model import LanguageModel, ModelError
from nod.providers.registry.local_servers import HOW_TO_START
from nod.providers.registry.provider_rows import CUSTOM, DATAMIND, could_be_local, effective_rows
from nod.providers.remote.model import RemoteModel
from nod.providers.script import ScriptedModel
from nod.providers.transport.address import Address
from nod.providers.transport.connections import Connections
from nod_protocol.record import Code
from nod_protocol.settings import Credential, Settings

_SCRIPT = "script/"


@dataclass(frozen=True)
class Choice:
    """A model, as the selector shows it."""

    id: str
    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Catalog:
    """The models that a session can use. Only the `async` methods touch the network."""

    settings: Settings
    home: Path | None
    environ: Mapping[str, str]
    connections: Connections

    @cached_property
    def providers(self) -> Mapping[str, Provider]:
        shared = self.environ, CredentialFile(self.home), self.connections
        return {
            name: (DataMindProvider if name == DATAMIND else Provider)(name, row, *shared)
            for name, row in effective_rows(self.settings, self.environ).items()
        }

    def default(self) -> str | None:
        """The model of a new session, if anything selects one."""
        if self.settings.model:
            return self.settings.model
        saved = self._saved()
        return self._default_of(self._selected(saved), saved)

    def choices(self, *current: str | None) -> list[Choice]:
        """What the selector offers: `current`, the settings' models, and those with a key."""
        saved = self._saved()
        selected = self._selected(saved)
        ids = [*current, self.default(), *self.settings.models]
        for name, each in self.providers.items():
            is_open = name in self.settings.providers and not each.row.key_variable
            if name in saved or name == selected or each.key_in_environment or is_open:
                ids += [f"{name}/{model}" for model in each.row.models]
                ids += [] if name == CUSTOM else [self._default_of(name, saved)]
        by_model: dict[tuple[str | None, str], str] = {}
        for id_ in filter(None, ids):
            by_model.setdefault(self._split(id_, selected), id_)
        return [Choice(id_, _label(id_)) for id_ in by_model.values()]

    async def served(self, model_id: str | None) -> list[str]:
        """The full ids that this model's server lists. Empty if it is down, or has no list."""
        name = self._split(self.full_id(model_id or ""), None)[0]
        return [f"{name}/{each}" for each in await self._listed_by(name)]

    async def require_served(self, model_id: str) -> None:
        """Raise `ModelError` if its server lists its models, and this is not one."""
        provider, name = self._split(self.full_id(model_id), None)
        if provider is not None:
            require_listed(provider, name, await self._listed_by(provider))

    def open(self, model_id: str | None) -> LanguageModel:
        """The model of this id, or the default. Raises `ModelError` if none is selected."""
        model_id = model_id or self.default()
        if model_id and model_id.startswith(_SCRIPT):
            return ScriptedModel(Path(model_id.removeprefix(_SCRIPT)).absolute())
        provider, name = self._split(model_id or "", self._selected(self._saved()))
        if model_id and name and provider and provider in self.providers:
            return RemoteModel(model_id, name, self.providers[provider])
        raise ModelError(Code.NO_CREDENTIALS, self._missing_model_message(provider, name))

    def full_id(self, model_id: str) -> str:
        """The id as `provider/model`, which does not depend on the selected provider."""
        provider, name = self._split(model_id, self._selected(self._saved()))
        return f"{provider}/{name}" if provider and not model_id.startswith(_SCRIPT) else model_id

    def selector_id(self, full_id: str) -> str:
        """The inverse of `full_id`: the selector's id for a saved model, if it has one."""
        ids = (each.id for each in self.choices())
        return next((each for each in ids if self.full_id(each) == full_id), full_id)

    def key_variables(self) -> set[str]:
        """The environment variables that commands must not inherit."""
        variables = {each.row.key_variable for each in self.providers.values()}
        return {"NOD_API_KEY", *filter(None, variables)}

    def secrets(self) -> set[str]:
        """Every key and token that is known now."""
        saved = self._saved().values()
        found: set[str | None] = {
            self.environ.get(name, "").strip() for name in self.key_variables()
        }
        found |= {each.key for each in saved} | {each.refresh_token for each in saved}
        urls = [each.row.base_url for each in self.providers.values()]
        for url in filter(None, [*urls, *(each.base_url for each in saved)]):
            with suppress(SettingsError):
                found |= Address.parse(url).secrets
        return set(filter(None, found))

    async def _listed_by(self, name: str | None) -> list[str]:
        with suppress(ModelError):
            if provider := self.providers.get(name or ""):
                endpoint = provider.endpoint()
                return await fetch_models(provider, endpoint.address, endpoint.key)
        return []

    def _saved(self) -> dict[str, Credential]:
        """The saved credentials. A damaged file is reported only when a key is needed from it."""
        try:
            return CredentialFile(self.home).read()
        except SettingsError:
            return {}

    def _selected(self, saved: Mapping[str, Credential]) -> str | None:
        """The provider for ids without one. With two keys in the environment, there is none."""
        if self.environ.get("NOD_BASE_URL", "").strip():
            return CUSTOM
        if self.settings.provider:
            return self.settings.provider
        if signed_in := [name for name in saved if name in self.providers]:
            return signed_in[-1]
        return keyed[0] if len(keyed := self._providers_with_keys()) == 1 else None

    def _providers_with_keys(self) -> list[str]:
        providers = self.providers.items()
        return [name for name, each in providers if each.key_in_environment and each.row.base_url]

    def _default_of(self, provider: str | None, saved: Mapping[str, Credential]) -> str | None:
        if provider is None or provider not in self.providers:
            return None
        row = self.providers[provider].row
        chosen = saved[provider].model if provider in saved else None
        model = chosen or row.default_model or next(iter(row.models), None)
        return model and f"{provider}/{model}"

    def _split(self, model_id: str, selected: str | None) -> tuple[str | None, str]:
        first, slash, rest = model_id.partition("/")
        if slash and first in self.providers and not self._is_for_base_url(model_id):
            return first, rest
        return selected, model_id

    def _is_for_base_url(self, model_id: str) -> bool:
        """Whether an id goes whole to `NOD_BASE_URL`, though it starts with a provider's name."""
        provider, _, name = model_id.partition("/")
        if provider == CUSTOM or not self.environ.get("NOD_BASE_URL", "").strip():
            return False
        if model_id == self.environ.get("NOD_MODEL"):
            return True
        own = self.settings.providers.get(provider)
        is_theirs = name in self.providers[provider].row.models or bool(own and own.base_url)
        return could_be_local(model_id) and not is_theirs

    def _missing_model_message(self, provider: str | None, model: str) -> str:
        known = ", ".join(self.providers)
        if provider in self.providers:
            return f"No model of {provider} is selected. Set NOD_MODEL to {provider}/ID."
        if provider:
            return f"The setting `provider` names {provider!r}, which is not one of: {known}."
        if model:
            return (
                f"The model {model!r} names no provider. Write it as PROVIDER/ID (with one of: "
                f"{known}), set NOD_BASE_URL, or run `nod login`."
            )
        try:
            CredentialFile(self.home).read()
        except SettingsError as error:
            return str(error)
        if keyed := self._providers_with_keys():
            return (
                f"There are keys for {' and '.join(keyed)}, and nothing says which to use. "
                f"Set NOD_MODEL, such as {self._default_of(keyed[0], {})}, or run `nod login`."
            )
        return (
            "No model is selected. Run `nod login`, set a key such as ANTHROPIC_API_KEY or "
            f"OPENAI_API_KEY, or set NOD_BASE_URL and NOD_MODEL.\n{HOW_TO_START}"
        )


def _label(model_id: str) -> str:
    is_script = model_id.startswith(_SCRIPT)
    return f"Scripted replies ({Path(model_id).name})" if is_script else model_id
