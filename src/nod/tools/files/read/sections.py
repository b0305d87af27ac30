"""Builds a `read` result from whole pages or cells, which `offset` and `limit` then count."""

from collections.abc import Sequence
from typing import Literal

from nod.base.errors import ToolError
from nod.engine import Location
from nod.tools.files import limits
from nod_protocol.record import ImagePart
from nod_protocol.tools.files import ReadArguments, ReadResult


class SectionPager:
    def __init__(
        self, path: Location, unit: Literal["page", "cell"], arguments: ReadArguments, room: int
    ) -> None:
        self._path, self._unit, self._limit, self._room = path, unit, arguments.limit, room
        self._lines: list[str] = []
        self.images: list[ImagePart] = []
        self.first = arguments.offset or 1
        self.taken = 0

    def require_within(self, count: int) -> None:
        if self.first > max(count, 1):
            raise ToolError(f"{self._path} ends at {self._unit} {count:,}. Give a lower offset.")

    def add(self, text: str, images: Sequence[ImagePart] = ()) -> bool:
        """Returns whether there is room for more. The first section is added whatever its size."""
        data = text.encode(errors="replace")  # JSON can hold a lone surrogate.
        self._room -= len(data) + 1
        is_over = self._room < 0 or len(self.images) + len(images) > limits.MAX_NOTEBOOK_IMAGES
        if is_over and self.taken:
            return False
        self._lines += data.decode().split("\n")
        self.images += images
        self.taken += 1
        return not is_over and self.taken != self._limit

    def result(self, count: int) -> ReadResult:
        following = self.first + self.taken
        return ReadResult(
            path=str(self._path),
            unit=self._unit,
            first_line=self.first,
            lines=self._lines,
            images=self.images,
            next_offset=following if following <= count else None,
        )
