"""The environment variables that override a base URL, read as each vendor's SDK reads them."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv6Address

# For each provider: the variable, and the path that the SDK puts after its value.
URL_VARIABLES = {
    "anthropic": ("ANTHROPIC_BASE_URL", "/v1"),
    "openai": ("OPENAI_BASE_URL", ""),
    "gemini": ("GOOGLE_GEMINI_BASE_URL", "/v1beta/openai"),
    "openrouter": ("OPENROUTER_BASE_URL", ""),
    "deepseek": ("DEEPSEEK_BASE_URL", ""),
    "ollama": ("OLLAMA_HOST", "/v1"),
}
OLLAMA_PORT = 11434


def url_from_environment(provider: str, environ: Mapping[str, str]) -> str | None:
    variable, path = URL_VARIABLES.get(provider, ("", ""))
    if not (value := environ.get(variable, "").strip()):
        return None
    url, mark, query = (_ollama_url(value) if provider == "ollama" else value).partition("?")
    return f"{url.rstrip('/').removesuffix(path)}{path}{mark}{query}"


def _ollama_url(value: str) -> str:
    """`OLLAMA_HOST` is also a listen address, so it may lack a scheme, a host or a port."""
    scheme, _, rest = value.strip("\"'").rpartition("://")
    place, slash, path = rest.partition("/")
    if not scheme and place == "ollama.com":
        scheme = "https"
    with suppress(ValueError):
        place = f"[{IPv6Address(place)}]"
    host, colon, port = place.rpartition(":")
    if not colon or place.endswith("]"):
        host, port = place, "" if scheme else str(OLLAMA_PORT)
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host)
    return f"{scheme or 'http'}://{host}{port and ':'}{port}{slash}{path}"
