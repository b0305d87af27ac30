"""Makes a result fit to be recorded and read: no secrets, and no more than its budget."""

from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from nod.base.redaction import redact
from nod.config.coding import is_coding_agent
from nod.engine.session import EngineSession
from nod.system.private_files import open_private


def fit_result(session: EngineSession, text: str, budget: int | None) -> str:
    """`text`, or its head and tail around the path of a file that holds it all."""
    text = redact(text, session.tree.secrets)
    whole = text.encode(errors="replace")
    if budget is None or len(whole) <= budget:
        return text
    path = session.outputs / f"result-{len(session.record.entries)}.txt"
    try:
        with open_private(path, "wb") as file:
            file.write(whole)
        where = f"All {len(whole):,} bytes are in {path}; use read or grep there."
        if not is_coding_agent(session.settings):
            where = f"There were {len(whole):,} bytes in all."
    except OSError as error:
        where = f"It could not be saved: {error.strerror}."
    gap = f"\n\n[The middle is left out. {where}]\n\n"
    half = max((budget - len(gap.encode())) // 2, min(budget // 2, 100))
    return whole[:half].decode(errors="ignore") + gap + whole[-half:].decode(errors="ignore")


def redacted_json(session: EngineSession, value: Any) -> Any:
    """`value` as JSON with no secret in it. No field is left out, so a program can look any up."""
    match value:
        case RootModel():
            return redacted_json(session, value.root)
        case BaseModel() | dict():
            return {
                redacted_json(session, str(key)): redacted_json(session, item)
                for key, item in dict(value).items()
            }
        case list():
            return [redacted_json(session, item) for item in value]
        case str():
            return redact(value, session.tree.secrets)
        case None | int() | float():
            return value
    return redacted_json(session, to_jsonable_python(value))
