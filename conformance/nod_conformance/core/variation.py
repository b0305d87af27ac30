"""What the scripted agent varies from one seed to the next: ids, order and timing."""

import random
import uuid
from collections.abc import Iterable
from typing import TypeVar

import anyio

T = TypeVar("T")
_PAUSE_SECONDS = (0, 0, 0.002, 0.02)


class Variation:
    """Choices that the protocol leaves to an agent, so no sound client can depend on them."""

    def __init__(self, seed: int, scenario: str) -> None:
        self.random = random.Random(f"{seed} {scenario}")
        self._request_id = 1000  # Far from the ids that a client chooses.

    def name(self, stem: str) -> str:
        """A unique name that is safe as a file's."""
        return f"{stem}-{self.random.getrandbits(32):08x}"

    def id(self, stem: str) -> str:
        """A unique id, in one of the forms that real agents use."""
        bits = self.random.getrandbits(128)
        forms = (self.name(stem), str(uuid.UUID(int=bits)), f"{stem}_Zq{bits >> 80:X}")
        return self.random.choice((*forms, f"0{bits >> 96}"))

    def request_id(self) -> int:
        self._request_id += self.random.randint(1, 50)
        return self._request_id

    def shuffled(self, items: Iterable[T]) -> list[T]:
        result = list(items)
        self.random.shuffle(result)
        return result

    async def pause(self) -> None:
        await anyio.sleep(self.random.choice(_PAUSE_SECONDS))
