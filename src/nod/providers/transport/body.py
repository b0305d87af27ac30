"""A request's body, in blocks, so that a long one is never joined or copied whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

BLOCK_BYTES = 512 * 1024


class Body(NamedTuple):
    size: int
    blocks: Iterable[bytes]
    """They may be made as they are sent, so they are read only once."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(len(data), [data])


def in_blocks(pieces: Iterable[bytes | bytearray]) -> Iterator[bytes]:
    """Join small pieces, since each block is a write. One that is a block already is not copied."""
    held: list[bytes | bytearray] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= BLOCK_BYTES:
            yield b"".join(held)
            held, size = [], 0
    if held:
        yield b"".join(held)
