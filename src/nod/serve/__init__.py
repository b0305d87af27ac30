"""ACP over the network: streamable HTTP and WebSocket. It needs the extra `serve`."""

import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

from nod.base.errors import NodError, SettingsError
from nod.base.lazy_imports import lazy_attributes

__all__ = ["App", "Limits", "asgi"]

TOKEN_VARIABLE = "NOD_SERVE_TOKEN"


def checked_token(token: str, what: str) -> str:
    """Without the white space around it, such as the end of a file's line."""
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise SettingsError(f"{what} must be ASCII letters, digits and signs, with no space.")
    return token


def require_extra() -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets"))):
        raise NodError("This needs an extra: pip install '.[serve]' in nod's checkout.")


if TYPE_CHECKING:
    from nod.serve.app import App, asgi
    from nod.serve.limits import Limits
else:
    __getattr__ = lazy_attributes(
        __name__, {"nod.serve.app": "App asgi", "nod.serve.limits": "Limits"}
    )
