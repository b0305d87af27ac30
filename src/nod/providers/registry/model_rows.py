"""A model's settings: the user's row, merged over nod's defaults for it or a related model."""

import re
from collections.abc import Mapping
from typing import Any

from nod.providers.registry.provider_rows import BUILT_IN_MODELS, has_usual_format
from nod_protocol.settings import ModelRow, ProviderRow

# A whole word, and small: not the size in gpt-oss-20b, a date, or Azure's gpt-35.
_VERSION_WORD = re.compile(r"v?[12]?\d(\.\d+)*")


def model_row(provider: str, row: ProviderRow, model: str) -> ModelRow:
    """The merged row. `window` is only the user's, since the server's wins over the default."""
    default, own = default_row(provider, model), row.models.get(model, ModelRow())
    fields = default.model_dump(exclude={"window"}) | own.model_dump(exclude_unset=True)
    usual = default.options if has_usual_format(provider, row) else {}  # They are that format's.
    options = merge_options(merge_options(usual, row.options), own.options)
    return ModelRow.model_validate(fields | {"options": options})


def default_row(provider: str, model: str) -> ModelRow:
    """nod's defaults for a model. An unlisted one gets those of the closest earlier relative."""
    listed, words = BUILT_IN_MODELS.get(provider, {}), model.split("-")
    if model in listed:
        return ModelRow.model_validate(listed[model])
    siblings = [
        each
        for each in listed
        if each.split("-")[0] == words[0] and _version(each) <= _version(model)
    ]

    def likeness(sibling: str) -> tuple[int, list[int]]:
        shared = sum(word in words for word in sibling.split("-") if word.isalpha())
        return shared, _version(sibling)

    return ModelRow.model_validate(listed[max(siblings, key=likeness)] if siblings else {})


def merge_options(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Deep-merge `over` into `under`. Null removes a key, and another `type` replaces an object."""
    merged = {**under, **over}
    for name, new in over.items():
        old = under.get(name)
        if not (isinstance(old, dict) and isinstance(new, dict)):
            continue
        if new.get("type", old.get("type")) == old.get("type"):
            inner = merge_options(old, new)
            merged[name] = {key: value for key, value in inner.items() if value is not None}
    return merged


def _version(model: str) -> list[int]:
    words = filter(_VERSION_WORD.fullmatch, model.split("-"))
    return [int(number) for word in words for number in word.lstrip("v").split(".")]
