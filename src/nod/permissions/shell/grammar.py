"""tree-sitter's bash parser, guarded against input that would crash or stall it.

After a mistake, its time and memory can grow with the square of a script's length.
"""

import time
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_PARSE_SECONDS = 0.5
MAX_OPERATORS = 2000
"""Their cost comes at the end of parsing, where the parser cannot be interrupted."""

_PIECE = 256
# The scanner indexes a byte table by code point, so a high one would crash the process.
_AS_ASCII = bytes(range(128)) + b"." * 128


def parse(source: bytes) -> Node | None:
    """The syntax tree, or None if the source exceeds a limit."""
    if sum(map(source.count, b"|&;<>()")) > MAX_OPERATORS:
        return None
    plain, deadline = source.translate(_AS_ASCII), time.thread_time() + MAX_PARSE_SECONDS

    def read(at: int, _: object) -> bytes:
        return plain[at : at + _PIECE] if time.thread_time() < deadline else b""

    root = Parser(_bash()).parse(read).root_node
    return root if time.thread_time() < deadline else None


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())
