"""`workflow`: a program that spreads tasks over child agents, and can be run again after a stop."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import anyio

from nod.base import json_limits
from nod.engine import Call, Extension, Services, Tool
from nod.engine.children import BRIEFING, Children, from_parent
from nod.engine.structured_output import StructuredOutput
from nod.tools.programs.functions import tool_functions
from nod.tools.programs.sandbox import Sandbox, describe
from nod.tools.workflows.reuse import reusable_answers, sources_of
from nod_protocol.record import Report, WorkflowAnswer, WorkflowEnd
from nod_protocol.tools.workflows import (
    WorkflowArguments,
    WorkflowResult,
    WorkflowsFamily,
    WorkflowTool,
)

MOST_CHILDREN = 1000

_COMPUTING_SECONDS = 60


def register(services: Services) -> Iterable[Extension]:
    tool = Workflow(services.registry.tools, services.children, services.storage.data)
    return WorkflowsFamily(workflow=tool)


@dataclass
class Workflow(WorkflowTool[Call]):
    tools: Mapping[str, Tool]
    children: Children
    data: Path

    async def run(self, arguments: WorkflowArguments, call: Call) -> WorkflowResult:
        sandbox = Sandbox(call, seconds=_COMPUTING_SECONDS)
        name = arguments.name or _digest(arguments.script)
        earlier = await reusable_answers(call.session, name, self.data)
        slots = anyio.Semaphore(arguments.concurrency)
        run = _WorkflowRun(call, self.children, sandbox, name, earlier, slots)
        value = await sandbox.run(
            arguments.script,
            {**tool_functions(call, self.tools, arguments.script), "agent": run.agent},
            {
                "args": arguments.args,
                "phase": partial(_say, sandbox, "##"),
                "log": partial(_say, sandbox),
            },
        )
        call.session.append(WorkflowEnd(workflow=name, call_id=call.id))
        counts = {key: run.counts[key] for key in ("ran", "reused", "failed")}
        return WorkflowResult(output=sandbox.output, value=value, **counts)

    def report(self, result: WorkflowResult) -> Report:
        counts = f"[Agents: {result.ran} ran, {result.reused} reused, {result.failed} failed]"
        return Report(text=f"{describe(result.output, result.value)}\n{counts}")


@dataclass
class _WorkflowRun:
    """The children of one run."""

    call: Call
    children: Children
    sandbox: Sandbox
    workflow: str
    earlier: dict[str, Any]
    """The answers to reuse, by task."""
    slots: anyio.Semaphore
    counts: Counter[str] = field(default_factory=Counter)
    asked: Counter[str] = field(default_factory=Counter)

    async def agent(self, prompt: str, label: str | None = None, schema: Any = None) -> Any:
        if not isinstance(prompt, str) or not prompt:
            raise TypeError("agent() needs a prompt")
        if self.counts["all"] == MOST_CHILDREN:
            raise RuntimeError(f"A workflow may start at most {MOST_CHILDREN} agents.")
        output = None if schema is None else _structured_output(schema)
        self.counts["all"] += 1
        name = str(label or f"agent {self.counts['all']}")
        # By content and not by order, which depends on which of the earlier children was quicker.
        self.asked[content := _digest([prompt, schema])] += 1
        task = f"{content}-{self.asked[content]}"
        if task in self.earlier:
            self.counts["reused"] += 1
            return self.earlier[task]
        async with self.slots:
            return await self._run(task, name, prompt, output)

    async def _run(
        self, task: str, name: str, prompt: str, output: StructuredOutput[Any] | None
    ) -> Any:
        async with aclosing(await self.children.new(self.call.id, name, BRIEFING)) as child:
            said = await child.run(from_parent(prompt), output=output)
            if said.failure:
                self.counts["failed"] += 1
                self.sandbox.print(f"[{name} failed: {said.failure[:300]}]\n")
                return None
            value = output.value if output else said.text
            files, only_files = sources_of(child.entries)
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
            self.counts["ran"] += 1
            return value


def _say(sandbox: Sandbox, *parts: object) -> None:
    sandbox.print(" ".join(map(str, parts)) + "\n")


def _structured_output(schema: Any) -> StructuredOutput[Any]:
    from jsonschema import Draft202012Validator, SchemaError
    from referencing import Registry

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"schema is not a JSON Schema: {error.message}") from None
    validator = Draft202012Validator(schema, registry=Registry())  # No `$ref` is ever fetched.

    def parse(text: bytes) -> Any:
        json_limits.require_shallow(value := json_limits.loads(text))
        for problem in validator.iter_errors(value):
            raise ValueError(f"at {problem.json_path}: {problem.message[:300]}")
        return value

    return StructuredOutput(schema, parse)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
