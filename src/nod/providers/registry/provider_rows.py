"""The built-in provider rows, and how the user's settings are merged into them."""

import re
from collections.abc import Mapping
from typing import Any

from nod.providers.registry.base_urls import url_from_environment
from nod.providers.registry.local_servers import LOCAL_SERVERS
from nod_protocol.settings import ProviderRow, Settings

CUSTOM = "custom"
DATAMIND = "datamind"

_EFFORTS = ["low", "medium", "high", "xhigh", "max"]
_CLAUDE = {
    "efforts": _EFFORTS,
    "window": 1_000_000,
    "max_output_tokens": 64_000,
    "options": {"thinking": {"type": "adaptive", "display": "summarized"}},
}
_GPT = {
    "efforts": _EFFORTS,
    "window": 922_000,
    "options": {"reasoning": {"summary": "auto"}, "include": ["reasoning.encrypted_content"]},
}
_GEMINI = {"window": 1_048_576}
_DEEPSEEK = {"window": 1_000_000, "efforts": ["low", "high", "max"]}

# A row's first model is its default.
_BUILT_IN: dict[str, dict[str, Any]] = {
    "anthropic": {
        "format": "anthropic",
        "base_url": "https://api.anthropic.com/v1",
        "key_variable": "ANTHROPIC_API_KEY",
        "models": dict.fromkeys(
            ["claude-sonnet-5-5", "claude-opus-5-5", "claude-haiku-5-5"], _CLAUDE
        ),
    },
    "openai": {
        "format": "responses",
        "base_url": "https://api.openai.com/v1",
        "key_variable": "OPENAI_API_KEY",
        "models": dict.fromkeys(["gpt-6.2-sol", "gpt-6.2-astra", "gpt-6-luna"], _GPT),
    },
    "gemini": {
        "base_url": "https://generativelanguage.googleapis.com/v1beta/openai",
        "key_variable": "GEMINI_API_KEY",
        "models": dict.fromkeys(["gemini-flash-latest", "gemini-pro-latest"], _GEMINI),
    },
    "openrouter": {
        "base_url": "https://openrouter.ai/api/v1",
        "key_variable": "OPENROUTER_API_KEY",
        "models": {"openrouter/auto": {}},
    },
    "deepseek": {
        "base_url": "https://api.deepseek.com/v1",
        "key_variable": "DEEPSEEK_API_KEY",
        "models": {
            "deepseek-flash": _DEEPSEEK,
            "deepseek-v4-pro": _DEEPSEEK | {"vision": False},
        },
    },
    **{name: {} for name in LOCAL_SERVERS},
    DATAMIND: {"key_variable": "DATAMIND_API_KEY"},
    # Servers with one model take any name, and the others answer that they do not know this one.
    CUSTOM: {"key_variable": "NOD_API_KEY", "default_model": "default"},
}
VENDOR_URLS: dict[str, str] = {
    name: row["base_url"] for name, row in _BUILT_IN.items() if "base_url" in row
}
BUILT_IN_MODELS: dict[str, dict[str, Any]] = {
    name: row.get("models", {}) for name, row in _BUILT_IN.items()
}

# These vendors also publish weights, under ids that start with their name: openai/gpt-oss-20b.
_NEVER_LOCAL = re.compile(r"anthropic/.*|openai/(gpt-|o)\d.*|gemini/gemini-.*|openrouter/.*")


def is_at_vendor(row: ProviderRow) -> bool:
    """Whether it is a built-in hosted provider at its own address."""
    return (row.base_url or "").rstrip("/") in VENDOR_URLS.values()


def has_usual_format(name: str, row: ProviderRow) -> bool:
    """Whether the row speaks the wire format that nod gives this provider."""
    return row.format == _BUILT_IN.get(name, {}).get("format", row.format)


def could_be_local(model_id: str) -> bool:
    """Whether an id with a vendor's prefix could also name open weights on a local server."""
    return model_id.partition("/")[0] in VENDOR_URLS and not _NEVER_LOCAL.fullmatch(model_id)


def effective_rows(settings: Settings, environ: Mapping[str, str]) -> dict[str, ProviderRow]:
    """The built-in rows, overridden by the environment and the settings, then the user's own.

    A row's `models` hold only what the user set. `model_row` adds nod's defaults.
    """
    rows = {}
    for name in dict.fromkeys([*_BUILT_IN, *settings.providers]):
        fields = dict(_BUILT_IN.get(name, {}))
        if url := url_from_environment(name, environ):
            fields["base_url"] = url
        own = settings.providers.get(name, ProviderRow()).model_dump(exclude_unset=True)
        models = {model: {} for model in fields.get("models", {})} | own.get("models", {})
        rows[name] = ProviderRow.model_validate(fields | own | {"models": models})
    if url := environ.get("NOD_BASE_URL", "").strip():
        rows[CUSTOM] = rows[CUSTOM].model_copy(update={"base_url": url})
    return rows
