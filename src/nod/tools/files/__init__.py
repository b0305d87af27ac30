"""Read and edit files."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.files.lookalike_paths import LookalikePaths
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    yield LookalikePaths(services.gate)
    yield from lazy_tools(
        "files", partial(_family, services), read_image=lambda: services.turn.model.vision
    )


def _family(services: Services) -> Family:
    from nod.tools.files.context import FileContext
    from nod.tools.files.edit.tools import Edit, Write
    from nod.tools.files.read.images import ReadImage
    from nod.tools.files.read.tool import Read
    from nod.tools.files.search.tools import Glob, Grep
    from nod_protocol.tools.files import FilesFamily

    files = FileContext.of(services)
    return FilesFamily(
        read=Read(files),
        read_image=ReadImage(files),
        write=Write(files),
        edit=Edit(files),
        glob=Glob(files),
        grep=Grep(files),
    )
