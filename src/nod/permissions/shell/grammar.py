"""tree-sitter's bash grammar, kept from the input that would crash or stall it.

After a mistake, its time and memory can grow with the square of a script's length.
"""

import time
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MOST_SECONDS = 0.5
MOST_OPERATORS = 2000
"""What these cost comes all at the end, where the parser cannot be stopped."""

_PIECE = 256
# It looks characters up in a table of bytes, so a high one would crash the process.
_AS_ASCII = bytes(range(128)) + b"." * 128


def parse(source: bytes) -> Node | None:
    """None past a limit."""
    if sum(map(source.count, b"|&;<>()")) > MOST_OPERATORS:
        return None
    plain, deadline = source.translate(_AS_ASCII), time.thread_time() + MOST_SECONDS

    def read(at: int, _: object) -> bytes:
        return plain[at : at + _PIECE] if time.thread_time() < deadline else b""

    root = Parser(_bash()).parse(read).root_node
    return root if time.thread_time() < deadline else None


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())
