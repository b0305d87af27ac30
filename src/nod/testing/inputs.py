"""Input that is drawn from a schema, and the verdict on what a tool or a handler did with it."""

import json
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import anyio

from nod.base.errors import NodError, first_cause
from nod_protocol.acp.extensions import InvalidCall

_MAX_SHOWN_CHARACTERS = 2000


@dataclass(frozen=True)
class Checked:
    """How many different inputs were tried."""

    valid: int
    invalid: int
    succeeded: int
    """The valid ones that got a result, and not an error that the code raised on purpose."""


@dataclass
class Attempt:
    """What one input led to."""

    ran: bool = False
    """Whether the user's code got it."""
    crash: Exception | None = None
    refusal: Exception | None = None
    """An error that the user's code raised on purpose."""
    error: str | None = None
    """What the caller was told, if it got no result."""

    @contextmanager
    def running(self, expected: tuple[type[Exception], ...]) -> Iterator[None]:
        """Around the user's code."""
        self.ran = True
        try:
            yield
        except Exception as raised:
            cause = first_cause(raised)
            if isinstance(cause, expected) and not isinstance(cause, InvalidCall):
                self.refusal = raised
            else:
                self.crash = raised
            raise


async def draw(schemas: Sequence[Mapping[str, Any]], examples: int, seed: int) -> list[list[Any]]:
    """For each schema, values of which about half are valid."""
    if examples < 1:
        raise ValueError("`examples` must be at least 1.")
    if find_spec("schemathesis") is None:
        advice = "Install nod with that extra: pip install '.[schemathesis]' in its checkout."
        raise NodError(f"Drawing input from a schema needs schemathesis. {advice}")
    job = json.dumps({"schemas": schemas, "examples": examples, "seed": seed}).encode()
    command = [sys.executable, "-P", str(Path(__file__).with_name("draw.py"))]
    with tempfile.TemporaryDirectory() as folder:  # Hypothesis leaves files where it runs.
        done = await anyio.run_process(command, input=job, cwd=folder, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()[-_MAX_SHOWN_CHARACTERS:]
        raise NodError(f"schemathesis cannot draw input from this schema:\n{cause}")
    drawn: list[list[Any]] = json.loads(done.stdout)
    return drawn


def with_values(value: Any, values: Mapping[str, Any]) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: values.get(key, each) for key, each in value.items()}


def require_known(values: Mapping[str, Any], drawn: Sequence[Any]) -> None:
    """With a misspelt name, the property that was meant would get random values."""
    known = {key for each in drawn if isinstance(each, dict) for key in each}
    for name in sorted(values.keys() - known):
        advice = "Spell it as the schema does, or raise `examples`."
        raise ValueError(f"No drawn input has the property {name!r} of `values`. {advice}")


async def check_inputs(
    name: str,
    schema: dict[str, Any],
    inputs: Sequence[Any],
    send: Callable[[Any, Attempt], Awaitable[None]],
    *,
    seed: int,
    timeout: float,
) -> Checked:
    """Raises `AssertionError` for the shortest input that goes wrong.

    The schema says which inputs are valid, whatever they were drawn as.
    """
    from nod_protocol.validation import validator_for  # It imports jsonschema.

    validator = validator_for(schema)
    texts = sorted(dict.fromkeys(json.dumps(it, ensure_ascii=False) for it in inputs), key=len)
    valid = succeeded = 0
    last = Attempt()
    for text in texts:
        value, attempt = json.loads(text), Attempt()
        is_valid = isinstance(value, dict) and validator.is_valid(value)
        with anyio.move_on_after(timeout) as waiting:
            await send(value, attempt)
        fault = _fault(attempt, is_valid)
        if waiting.cancel_called:
            fault = f"did not answer within {timeout} s"
        if fault:
            shown = f"{'Valid' if is_valid else 'Invalid'} input: {text[:_MAX_SHOWN_CHARACTERS]}"
            raise AssertionError(f"{name} {fault}\n{shown}\nSeed: {seed}") from attempt.crash
        if is_valid:
            valid, succeeded, last = valid + 1, succeeded + (not attempt.refusal), attempt
    if not valid:
        raise AssertionError(f"No valid input for {name} was drawn. Check its schema and `values`.")
    if not succeeded:
        told = f"{name} refused all {valid} valid inputs, the last with: {last.refusal}"
        raise AssertionError(f"{told}\nGive `values` that it can work on.") from last.refusal
    return Checked(valid, len(texts) - valid, succeeded)


def _fault(attempt: Attempt, is_valid: bool) -> str | None:
    if not is_valid:
        return "ran on input that its schema refuses" if attempt.ran else None
    if attempt.crash:
        return f"raised {type(attempt.crash).__name__}: {attempt.crash}"
    if not attempt.ran:
        return f"did not run on input that its schema accepts: {attempt.error}"
    if attempt.error and not attempt.refusal:
        return f"gave a result that cannot be used: {attempt.error}"
    return None
