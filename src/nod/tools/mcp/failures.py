"""Words for the errors of the `mcp` package and its HTTP client."""

import httpx2
from mcp import MCPError, types
from mcp.client.oauth import OAuthError
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from nod.base.errors import first_cause
from nod.system import http
from nod.tools.mcp import oauth
from nod.tools.mcp.errors import NotDelivered, cause_of
from nod_protocol.base import problems


def describe_error(error: Exception | None) -> str:
    """One sentence. It may hold secrets."""
    if isinstance(error := error and first_cause(error), NotDelivered):
        error = cause_of(error, MCPError)
    match cause_of(error, OAuthError) or cause_of(error, httpx2.TransportError) or error:
        case OAuthError() as found:
            cause = oauth.describe_error(found)
        case httpx2.ConnectError() | httpx2.ConnectTimeout() as found:
            cause = f"It cannot be reached: {http.describe(found)}"
        case httpx2.LocalProtocolError():
            cause = "One of its headers is not valid"
        case None | ConnectionClosedError() | httpx2.TransportError():
            cause = "The connection closed"
        case TimeoutError():
            cause = "It did not answer in time"
        case ValidationError() as found:
            cause = f"Its answer is not valid MCP: {problems(found)}"
        case MCPError(code=types.URL_ELICITATION_REQUIRED, data={"elicitations": [*pages]}):
            urls = [str(each.get("url")) for each in pages if isinstance(each, dict)]
            return f"It needs the user to visit this first: {' '.join(urls)}"
        case _ if "input_value=" in str(error):
            cause = "Its answer is not MCP"  # The quoted input is cut, perhaps within a secret.
        case _:
            message = str(error).partition("\nFor more information")[0]
            cause = message or type(error).__name__
    return " ".join(cause.splitlines()).rstrip(".") + "."
