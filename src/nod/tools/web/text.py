"""Turns a downloaded page into text for the model."""

import html
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import anyio

from nod.base.errors import ToolError
from nod.system.import_guard import child_import_path
from nod.system.processes import capture
from nod.system.threads import in_thread
from nod.tools.web import limits
from nod.tools.web.download import Download

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_CONVERTER = Path(__file__).with_name("markdown.py")

# An unclosed element matches to the end of the page, which keeps the scan linear.
_SCRIPTS_AND_COMMENTS = re.compile(
    r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.I | re.DOTALL
)
_TAGS = re.compile(r"(?:<[a-zA-Z/!?][^>]*+>?\s*+)++")


async def as_text(page: Download, environ: Mapping[str, str]) -> str:
    if page.media_type not in _HTML_TYPES:
        if "\0" in page.text:
            raise ToolError(f"{page.url} is binary data, not text. Look for a page in text.")
        return page.text
    if page.text.count("<") <= limits.MAX_HTML_TAGS:
        with anyio.move_on_after(limits.MAX_CONVERT_SECONDS):
            if (markdown := await _as_markdown(page, environ)) is not None:
                return markdown
    return await in_thread(_strip_tags, page)


async def _as_markdown(page: Download, environ: Mapping[str, str]) -> str | None:
    """None if the converter fails or exceeds a limit."""
    command = [sys.executable, "-P", "-S", str(_CONVERTER), page.url]
    env = {**environ, "PYTHONPATH": child_import_path()}
    with tempfile.TemporaryFile() as source:
        source.write(page.text.encode())
        source.seek(0)
        status, markdown = await capture(
            command,
            cwd=Path("/"),
            env=env,
            stdin=source.fileno(),
            memory=limits.MAX_CONVERT_MEMORY_BYTES,
            max_bytes=limits.MAX_MARKDOWN_BYTES,
        )
    return markdown.decode() if status == 0 else None


def _strip_tags(page: Download) -> str:
    return html.unescape(_TAGS.sub("\n", _SCRIPTS_AND_COMMENTS.sub("", page.text))).strip()
