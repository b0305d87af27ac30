"""A session's title: one short line, from its first prompt or from the user."""

from collections.abc import Collection

from nod.base.errors import SettingsError
from nod.base.redaction import redact
from nod.record import Record
from nod_protocol.record import Title

MAX_TITLE_CHARACTERS = 80


def title_line(text: str, secrets: Collection[str]) -> str:
    first = redact(text.strip().partition("\n")[0], secrets)
    line = " ".join(first[: 4 * MAX_TITLE_CHARACTERS].split())
    return line if len(line) <= MAX_TITLE_CHARACTERS else line[: MAX_TITLE_CHARACTERS - 1] + "…"


async def record_title(record: Record, text: str, secrets: Collection[str]) -> str:
    """Save the title that the user gave, and return it as it is stored."""
    if not (title := title_line(" ".join(text.split()), secrets)):
        raise SettingsError("A title cannot be blank.")
    record.append(Title(title=title))
    await record.flush()
    return title
