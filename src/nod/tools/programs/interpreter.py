"""Runs a model's Python in Monty: in its own process, with no files, network or environment."""

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, NoReturn

import anyio
from anyio.abc import TaskGroup
from pydantic_core import to_jsonable_python

from nod.base import json_text
from nod.base.errors import ToolError
from nod.base.notifier import Notifier
from nod.engine import Call
from nod.record import RecordWriteError
from nod.system.processes import guarded_pid
from nod_protocol.record import Code, Report
from nod_protocol.tools.programs import CodeRunFailure

MAX_MEMORY_BYTES = 256 * 1024 * 1024
MAX_OUTPUT_CHARACTERS = 1_000_000

_MAX_SUSPENSIONS = 100_000
_MAX_RECORDED_CHARACTERS = 4000
_SHOW_INTERVAL_SECONDS = 0.1
_UNAWAITED = "Cancelled, since the program ended without awaiting them"
_ADVICE = {
    "exception": "Correct the program and run it again.",
    "timeout": "Do less in one program, or raise its timeout.",
    "memory": "Hold less at once.",
    "abort": "The sandbox died. Try a simpler program.",
    "output-limit": "Print only what you need.",
}

Function = Callable[..., Awaitable[Any]]


def describe(output: str, value: Any) -> str:
    if value is not None and not isinstance(value, str):
        value = json_text.dumps(value).decode()
    return "\n".join(filter(None, [output.rstrip("\n"), value])) or "The program gave no output."


class Interpreter:
    """One run of a program. It fails with `CODE_RUN_FAILED`, and cancels its calls when it ends."""

    def __init__(self, call: Call, *, seconds: float) -> None:
        self._call = call
        self._seconds = seconds
        self._printed: list[str] = []
        self._size = 0
        self._notifier = Notifier()
        self._scope = anyio.CancelScope()
        self._unfinished: Counter[str] = Counter()
        call.so_far = lambda: Report(text=self.output, details=self._details("abort"))

    @property
    def output(self) -> str:
        return "".join(self._printed)[:MAX_OUTPUT_CHARACTERS]

    def print(self, text: str) -> None:
        if self._size <= MAX_OUTPUT_CHARACTERS:
            self._printed.append(text)
            self._size += len(text)
            self._notifier.notify()
        if self._size > MAX_OUTPUT_CHARACTERS:
            self._scope.cancel()

    async def run(
        self, code: str, functions: Mapping[str, Function], names: Mapping[str, Any] = {}
    ) -> Any:
        """The last expression's value, as JSON. `names` are globals and synchronous functions."""
        import pydantic_monty as monty

        failure: monty.MontyError | None = None
        async with anyio.create_task_group() as tasks:
            self._scope = tasks.cancel_scope
            tasks.start_soon(self._show_output)
            bridged = {
                name: partial(self._start_call, tasks, name, it) for name, it in functions.items()
            }
            try:
                value = await self._feed(code, {**bridged, **names})
            except monty.MontyError as error:
                failure = error
            if left := ", ".join(+self._unfinished):
                self.print(f"[{_UNAWAITED}: calls of {left}]\n")
            tasks.cancel_scope.cancel()
        await anyio.lowlevel.checkpoint_if_cancelled()
        if self._size > MAX_OUTPUT_CHARACTERS:
            self._fail("output-limit", f"It printed over {MAX_OUTPUT_CHARACTERS:,} characters.")
        if isinstance(failure, monty.MontyCrashedError):
            self._fail("timeout" if failure.timed_out else "abort", str(failure))
        if isinstance(failure, monty.MontyRuntimeError | monty.MontySyntaxError):
            self._fail(_failure_kind(failure.exception()), failure.display())
        if failure is not None:
            self._fail("exception", str(failure))
        return self._as_json(value)

    async def _feed(self, code: str, lookup: dict[str, Any]) -> Any:
        import pydantic_monty as monty

        limits = monty.ResourceLimits(
            max_feed_duration_secs=self._seconds,
            max_total_sleep_secs=self._seconds,
            max_memory=MAX_MEMORY_BYTES,
            max_suspensions=_MAX_SUSPENSIONS,
        )
        async with monty.AsyncMonty(max_processes=1) as pool, pool.checkout(limits=limits) as vm:
            assert vm.worker_pid is not None
            with guarded_pid(vm.worker_pid):  # A busy worker would not notice nod's exit.
                return await vm.feed_run(
                    code, external_lookup=lookup, print_callback=lambda _, text: self.print(text)
                )

    def _start_call(
        self, tasks: TaskGroup, name: str, function: Function, /, *args: Any, **kwargs: Any
    ) -> Awaitable[Any]:
        """Counts the call at once, since the program may end before its coroutine starts."""
        self._unfinished[name] += 1
        return self._run_call(tasks, name, partial(function, *args, **kwargs))

    async def _run_call(self, tasks: TaskGroup, name: str, function: Function) -> Any:
        """Runs `function` in our task group, because Monty never cancels its own tasks."""
        ended = anyio.Event()
        outcome: Any = RuntimeError("The program has ended.")

        async def work() -> None:
            nonlocal outcome
            try:
                outcome = await function()
            except RecordWriteError:
                raise  # Ends the turn: the program must not be able to catch it and go on.
            except Exception as error:
                outcome = error
            finally:
                self._unfinished[name] -= 1
                ended.set()

        if not self._scope.cancel_called:
            tasks.start_soon(work)
            await ended.wait()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _show_output(self) -> None:
        shown = 0
        while True:
            await self._notifier.until(lambda: len(self._printed) > shown)  # noqa: B023
            unshown, shown = "".join(self._printed[shown:]), len(self._printed)
            await self._call.show(unshown)
            await anyio.sleep(_SHOW_INTERVAL_SECONDS)

    def _as_json(self, value: Any) -> Any:
        try:
            text = json_text.dumps(to_jsonable_python(value, fallback=repr, bytes_mode="base64"))
            if len(text) > MAX_OUTPUT_CHARACTERS:
                self._fail("output-limit", f"Its value is over {MAX_OUTPUT_CHARACTERS:,} bytes.")
            return json_text.loads(text)
        except (ValueError, TypeError) as error:
            self._fail("exception", f"Its value cannot be given as JSON: {error}")

    def _fail(self, kind: str, cause: str) -> NoReturn:
        output = f"\nIts output so far:\n{self.output}" if self._printed else ""
        raise ToolError(
            f"The program failed ({kind}). {_ADVICE[kind]} Calls that it finished keep their "
            f"effect.\n{cause}{output}",
            code=Code.CODE_RUN_FAILED,
            details=self._details(kind),
        )

    def _details(self, kind: str) -> dict[str, Any]:
        failure = {"kind": kind, "output": self.output[-_MAX_RECORDED_CHARACTERS:]}
        return {"code_run": CodeRunFailure.model_validate(failure).model_dump()}


def _failure_kind(error: BaseException) -> str:
    """Monty reports a limit as an ordinary exception, so only the message identifies it."""
    if isinstance(error, MemoryError):
        return "memory"
    return "timeout" if isinstance(error, TimeoutError) and "limit" in str(error) else "exception"
