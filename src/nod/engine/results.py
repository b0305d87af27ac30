"""Makes a result fit to be recorded and read: no secrets, and no more than its budget."""

from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from nod.base.redaction import redact
from nod.engine.context import SessionContext
from nod.system.private_files import open_private


def fit(session: SessionContext, text: str) -> str:
    """`text`, or its head and tail around the path of a file that holds it all."""
    text = redact(text, session.secrets)
    budget = session.result_bytes
    whole = text.encode(errors="replace")
    if budget is None or len(whole) <= budget:
        return text
    path = session.outputs / f"result-{len(session.record.entries)}.txt"
    try:
        with open_private(path, "wb") as file:
            file.write(whole)
        where = f"All {len(whole):,} bytes are in {path}; use read or grep there."
    except OSError as error:
        where = f"It could not be saved: {error.strerror}."
    gap = f"\n\n[The middle is left out. {where}]\n\n"
    half = max((budget - len(gap.encode())) // 2, min(budget // 2, 100))
    return whole[:half].decode(errors="ignore") + gap + whole[-half:].decode(errors="ignore")


def plain(session: SessionContext, value: Any) -> Any:
    """`value` as JSON with no secret in it. No field is left out, so a program can look any up."""
    match value:
        case RootModel():
            return plain(session, value.root)
        case BaseModel() | dict():
            return {
                plain(session, str(key)): plain(session, item) for key, item in dict(value).items()
            }
        case list():
            return [plain(session, item) for item in value]
        case str():
            return redact(value, session.secrets)
        case None | int() | float():
            return value
    return plain(session, to_jsonable_python(value))
