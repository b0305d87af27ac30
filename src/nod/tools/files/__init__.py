"""Read and edit files."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.files.context import FileContext
from nod.tools.files.edit.tools import Edit, Write
from nod.tools.files.lookalike_paths import LookalikePaths
from nod.tools.files.read.images import ReadImage
from nod.tools.files.read.tool import Read
from nod.tools.files.search.tools import Glob, Grep
from nod_protocol.tools.files import FilesFamily


def register(services: Services) -> Iterator[Extension]:
    files = FileContext.of(services)
    yield LookalikePaths(services.gate)
    yield from FilesFamily(
        read=Read(files),
        read_image=ReadImage(files),
        write=Write(files),
        edit=Edit(files),
        glob=Glob(files),
        grep=Grep(files),
    )
