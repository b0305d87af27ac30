"""A provider is a row of data. These are the built-in ones, and the way that settings join them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from nod_protocol.settings import ProviderRow, Settings

CUSTOM = "custom"
DATAMIND = "datamind"

_CLAUDE = {
    "window": 1_000_000,
    "max_output_tokens": 64_000,
    "options": {"thinking": {"type": "adaptive", "display": "summarized"}},
}
_GPT = {
    "window": 922_000,
    "options": {"reasoning": {"summary": "auto"}, "include": ["reasoning.encrypted_content"]},
}
_GEMINI = {"window": 1_048_576}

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
            "deepseek-flash": {"window": 1_000_000},
            "deepseek-v4-pro": {"window": 1_000_000, "vision": False},
        },
    },
    "ollama": {"base_url": "http://127.0.0.1:11434/v1"},
    DATAMIND: {"key_variable": "DATAMIND_API_KEY"},
    # Servers with one model take any name, and the others answer that they do not know this one.
    CUSTOM: {"key_variable": "NOD_API_KEY", "default_model": "default"},
}


def is_at_vendor(row: ProviderRow) -> bool:
    """Whether it is a built-in hosted provider at its own address."""
    vendors = (each.get("base_url") for each in _BUILT_IN.values() if "key_variable" in each)
    return row.base_url is not None and row.base_url.rstrip("/") in vendors


def in_force(settings: Settings, environ: Mapping[str, str]) -> dict[str, ProviderRow]:
    """The built-in rows under the user's changes, then the user's own."""
    rows = dict(_built_in())
    for name, changes in settings.providers.items():
        under, over = _BUILT_IN.get(name, {}), changes.model_dump(exclude_unset=True)
        models = dict(under.get("models", {}))
        for model, facts in over.get("models", {}).items():
            models[model] = models.get(model, {}) | facts
        rows[name] = ProviderRow.model_validate(under | over | {"models": models})
    if url := environ.get("NOD_BASE_URL", "").strip():
        rows[CUSTOM] = rows[CUSTOM].model_copy(update={"base_url": url})
    return rows


@cache
def _built_in() -> dict[str, ProviderRow]:
    return {name: ProviderRow.model_validate(fields) for name, fields in _BUILT_IN.items()}
