"""JSON in and out, for text that may hold half of a surrogate pair.

JavaScript programs make such halves when they cut a string, and Python makes them for file names
that are not UTF-8. UTF-8 cannot carry one, so it is replaced rather than costing the whole message.
"""

import json
import re
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json, to_jsonable_python

_ESCAPE = re.compile(
    rb"(\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|\\ud[89a-f][\da-f]{2}", re.IGNORECASE
)


def loads(text: bytes) -> Any:
    """Raises ValueError for anything but JSON, and for JSON nested more than 200 deep."""
    try:
        return from_json(text, allow_inf_nan=False)
    except ValueError:
        return from_json(_ESCAPE.sub(lambda m: m[1] or rb"\ufffd", text), allow_inf_nan=False)


def dumps(value: Any) -> bytes:
    """Compact JSON on one line. `value` may hold pydantic models."""
    try:
        return to_json(value, inf_nan_mode="null")
    except PydanticSerializationError:
        return to_json(loads(json.dumps(to_jsonable_python(value)).encode()))
