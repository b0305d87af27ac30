"""Names for MCP tools that every provider accepts."""

import hashlib
import json
import re

_MAX_NAME_CHARACTERS = 64
_MAX_SERVER_CHARACTERS = 20
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]")


def qualified_name(server: str, tool: str) -> str:
    """`mcp__<server>__<tool>`, or if that is invalid a sanitized form with a hash of both names.

    It does not depend on other tools, so a permission rule keeps its meaning as they come and go.
    """
    plain = f"mcp__{server}__{tool}"
    is_ambiguous = "__" in f"{server}_"  # `a__b` + `c` would collide with `a` + `b__c`.
    if len(plain) <= _MAX_NAME_CHARACTERS and not _UNSAFE.search(plain) and not is_ambiguous:
        return plain
    suffix = "_" + hashlib.sha256(json.dumps([server, tool]).encode()).hexdigest()[:8]
    sanitized = _UNSAFE.sub("_", f"mcp__{server[:_MAX_SERVER_CHARACTERS]}__{tool}")
    return sanitized[: _MAX_NAME_CHARACTERS - len(suffix)] + suffix
