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
_MAX_DESCRIPTION_BYTES = 200
_WORD = re.compile(r'\s*(?:([\w.-]+)=)?(?:"([^"]*)"(?!\S)|(\S+))')


def prompt_command(server: Server, prompt: "Prompt") -> Command:
    arguments = prompt.arguments or []
    hint = " ".join(f"<{each.name}>" if each.required else f"[{each.name}]" for each in arguments)

    async def expand(rest: str) -> str:
        values = parse_arguments(rest, [each.name for each in arguments])
        if missing := [
            each.name for each in arguments if each.required and each.name not in values
        ]:
            raise NodError(f"That prompt needs {', '.join(missing)}. Its arguments are: {hint}")
        text = await server.request(lambda connection: connection.prompt(prompt.name, values), None)
        if len(text.encode(errors="replace")) > MAX_PROMPT_BYTES:
            raise NodError(f"That prompt is over {MAX_PROMPT_BYTES:,} bytes long.")
        return text

    words = redact(prompt.description or prompt.title or prompt.name, server.secrets)
    description = truncate(" ".join(words.split()), _MAX_DESCRIPTION_BYTES)
    return Command(description, expand, hint=hint or None)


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
