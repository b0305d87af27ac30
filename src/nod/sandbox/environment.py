"""The variables of a confined command."""

import os
from collections.abc import Collection, Mapping

from nod.base.secret_values import is_secret_variable
from nod.sandbox.mounts import is_within

_CACHES = {
    "CCACHE_DIR": ".cache/ccache",
    "GOCACHE": ".cache/go-build",
    "UV_CACHE_DIR": ".cache/uv",
    "npm_config_cache": ".npm",
}
"""Of the tools that fail if they cannot write there, with the usual place in the user's home."""
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")


def confined_environment(
    environ: Mapping[str, str], writable: Collection[str], *, network: bool
) -> dict[str, str]:
    """With no network there is no proxy, which would keep a command from its own loopback."""
    kept = {
        name: value
        for name, value in environ.items()
        if not is_secret_variable(name, value) and (network or name.lower() not in _PROXIES)
    }
    for name, usual in _CACHES.items():
        if not is_within(kept.get(name) or os.path.join(kept.get("HOME", "/"), usual), writable):
            kept[name] = f"/tmp/{usual}"
    return kept | {name: "/tmp" for name in ("TMPDIR", "TMP", "TEMP") if name in kept}
