"""A server's prompts, as slash commands."""

import re
from typing import TYPE_CHECKING

from nod.base.errors import NodError
from nod.base.redaction import redact
from nod.engine import Command
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool import truncate

if TYPE_CHECKING:
    from mcp.types import Prompt

MAX_PROMPT_BYTES = 200_000
_MAX_LABEL_BYTES = 200
_WORD = re.compile(r'\s*(?:([\w.-]+)=)?(?:"([^"]*)"(?!\S)|(\S+))')


def prompt_command(server: Server, prompt: "Prompt") -> Command:
    arguments = prompt.arguments or []
    names = (f"<{each.name}>" if each.required else f"[{each.name}]" for each in arguments)
    hint = _label(" ".join(names), server)

    async def expand(rest: str) -> str:
        values = parse_arguments(rest, [each.name for each in arguments])
        required = (each.name for each in arguments if each.required)
        if missing := _label(", ".join(name for name in required if name not in values), server):
            raise NodError(f"That prompt needs {missing}. Its arguments are: {hint}")
        text = await server.request(lambda connection: connection.prompt(prompt.name, values), None)
        if len(text.encode(errors="replace")) > MAX_PROMPT_BYTES:
            raise NodError(f"That prompt is over {MAX_PROMPT_BYTES:,} bytes long.")
        return text

    description = _label(prompt.description or prompt.title or prompt.name, server)
    return Command(description, expand, hint=hint or None)


def _label(text: str, server: Server) -> str:
    """A server's words as one short line of a menu."""
    return truncate(" ".join(redact(text, server.secrets).split()), _MAX_LABEL_BYTES)


def parse_arguments(rest: str, names: list[str]) -> dict[str, str]:
    """Words fill the arguments in order, and the last takes the rest. `name=value` picks one."""
    named: dict[str, str] = {}
    others: list[re.Match[str]] = []
    for word in _WORD.finditer(rest):
        if word[1] in names:
            named[word[1]] = word[3] or word[2]
        else:
            others.append(word)
    left = [name for name in names if name not in named]
    for index, name in enumerate(left[: len(others)]):
        words = others[index:] if name == left[-1] else others[index : index + 1]
        is_quoted = len(words) == 1 and not words[0][1] and words[0][2] is not None
        named[name] = words[0][2] if is_quoted else "".join(each[0] for each in words).strip()
    return named
