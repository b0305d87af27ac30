"""The tool `read_image`."""

from base64 import b64encode

from nod.base.errors import ToolError
from nod.base.image_types import image_type
from nod.engine import Call
from nod.system.no_links import read_resolved
from nod.system.threads import in_thread
from nod.tools.files import limits
from nod.tools.files.context import FileTool
from nod.tools.files.search.path_hints import read_access, require_file
from nod_protocol.record import ImagePart, ReadAccess, Report
from nod_protocol.tools.files import ReadImageArguments, ReadImageResult, ReadImageTool


class ReadImage(FileTool, ReadImageTool[Call]):
    async def access(self, arguments: ReadImageArguments, call: Call) -> ReadAccess:
        if not self.files.turn.model.vision:
            raise ToolError("This model cannot see images. Go on without it, or tell the user.")
        return await read_access(self.files, call, arguments.file_path)

    async def run(self, arguments: ReadImageArguments, call: Call) -> ReadImageResult:
        path = call.locate(arguments.file_path)
        if await require_file(self.files, path) > limits.MAX_IMAGE_BYTES:
            max_mib = limits.MAX_IMAGE_BYTES // limits.MIB
            raise ToolError(
                f"{path} is larger than {max_mib} MiB. Make a smaller copy, and read that."
            )
        data = await in_thread(read_resolved, path.real)
        if mime_type := image_type(data):
            image = ImagePart(mime_type=mime_type, data=b64encode(data).decode())
            return ReadImageResult(path=str(path), image=image)
        raise ToolError(f"{path} is no PNG, JPEG, WebP or GIF image. Convert it, or use read.")

    def report(self, result: ReadImageResult) -> Report:
        return Report(text=f"{result.path} ({result.image.mime_type})", images=[result.image])
