"""The `workflow` tool: a resumable program that hands tasks to child agents."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from nod.base.errors import ToolError
from nod.base.notifier import Notifier
from nod.engine import Call, Tool
from nod.engine.budget import BudgetExceeded
from nod.engine.children import BRIEFING, Children, from_parent
from nod.engine.structured_output import StructuredOutput, from_json_schema
from nod.tools.programs.functions import tool_functions
from nod.tools.programs.interpreter import Interpreter, describe
from nod.tools.workflows.reuse import files_used, reusable_answers
from nod_protocol.record import Report, WorkflowAnswer, WorkflowEnd
from nod_protocol.tools import workflows

MAX_CHILDREN = 1000

_MAX_COMPUTE_SECONDS = 60
_STEERED = (
    "The user sent a new message, so no more agents were started. Read it. "
    "If the workflow is still wanted, run it again: the answers that it had are reused."
)


class _Steered(ToolError):
    pass


@dataclass
class Workflow(workflows.WorkflowTool[Call]):
    tools: Mapping[str, Tool]
    children: Children
    data: Path

    async def run(
        self, arguments: workflows.WorkflowArguments, call: Call
    ) -> workflows.WorkflowResult:
        interpreter = Interpreter(call, seconds=_MAX_COMPUTE_SECONDS)
        name = arguments.name or _digest(arguments.script)
        reusable = await reusable_answers(call.session, name, self.data)
        slots = anyio.Semaphore(arguments.concurrency)
        run = _WorkflowRun(call, self.children, interpreter, name, reusable, slots)
        value = await interpreter.run(
            arguments.script,
            {**tool_functions(call, self.tools, arguments.script), "agent": run.agent},
            {
                "args": arguments.args,
                "phase": partial(_print, interpreter, "##"),
                "log": partial(_print, interpreter),
            },
        )
        if not run.is_cut_short:  # The program may have caught that.
            call.session.append(WorkflowEnd(workflow=name, call_id=call.id))
        counts = {key: run.counts[key] for key in ("ran", "reused", "failed")}
        return workflows.WorkflowResult(output=interpreter.output, value=value, **counts)

    def report(self, result: workflows.WorkflowResult) -> Report:
        counts = f"[Agents: {result.ran} ran, {result.reused} reused, {result.failed} failed]"
        return Report(text=f"{describe(result.output, result.value)}\n{counts}")


@dataclass
class _WorkflowRun:
    """The children of one run."""

    call: Call
    children: Children
    interpreter: Interpreter
    workflow: str
    reusable: dict[str, Any]
    """The answers to reuse, by task."""
    slots: anyio.Semaphore
    counts: Counter[str] = field(default_factory=Counter)
    occurrences: Counter[str] = field(default_factory=Counter)
    is_cut_short: bool = False
    notifier: Notifier = field(default_factory=Notifier)

    async def agent(self, prompt: str, label: str | None = None, schema: Any = None) -> Any:
        if not isinstance(prompt, str) or not prompt:
            raise TypeError("agent() needs a prompt")
        if self.counts["all"] == MAX_CHILDREN:
            raise RuntimeError(f"A workflow may start at most {MAX_CHILDREN} agents.")
        output = None if schema is None else from_json_schema(schema)
        self.counts["all"] += 1
        name = str(label or f"agent {self.counts['all']}")
        # Keyed by content, since the order of calls depends on which earlier child finished first.
        self.occurrences[content := _digest([prompt, schema])] += 1
        task = f"{content}-{self.occurrences[content]}"
        if task in self.reusable:
            self.counts["reused"] += 1
            return self.reusable[task]
        try:
            return await self._run_in_slot(task, name, prompt, output)
        except (BudgetExceeded, _Steered):
            # The program ends with this error, so first the answers that are paid for must land.
            self.is_cut_short = True
            await self.notifier.until(lambda: not self.counts["running"])
            raise

    async def _run_in_slot(
        self, task: str, name: str, prompt: str, output: StructuredOutput[Any] | None
    ) -> Any:
        async with self.slots:
            if self.children.is_parent_steered:
                raise _Steered(_STEERED)
            self.counts["running"] += 1
            try:
                return await self._run(task, name, prompt, output)
            finally:
                self.counts["running"] -= 1
                self.notifier.notify()

    async def _run(
        self, task: str, name: str, prompt: str, output: StructuredOutput[Any] | None
    ) -> Any:
        async with aclosing(await self.children.new(self.call.id, name, BRIEFING)) as child:
            answer = await child.run(from_parent(prompt), output=output)
            if answer.end.budget:
                self.children.check_budget()
            if answer.failure:
                self.counts["failed"] += 1
                self.interpreter.print(f"[{name} failed: {answer.failure[:300]}]\n")
                return None
            value = output.value if output else answer.text
            self.counts["ran"] += 1
            if self.children.is_parent_steered:  # It may only say that it stopped: never reuse it.
                return value
            files, only_files = files_used(child.entries)
            self.call.session.append(
                WorkflowAnswer(
                    workflow=self.workflow,
                    task=task,
                    value=value,
                    call_id=self.call.id,
                    files=files,
                    only_files=only_files,
                )
            )
            return value


def _print(interpreter: Interpreter, *parts: object) -> None:
    interpreter.print(" ".join(map(str, parts)) + "\n")


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
