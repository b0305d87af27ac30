"""Which calls can change the workspace, and so run inside a snapshot."""

from contextlib import AbstractAsyncContextManager, nullcontext

from nod.config.coding import is_coding_agent
from nod.engine.session import EngineSession
from nod.engine.tool import Call, Tool

_LEAVE_FILES_ALONE = {"memory", "schedule", "programs", "job_list", "job_output"}
"""Capabilities and tools. A program changes files only by its own calls."""


def snapshotted(
    session: EngineSession, tool: Tool, call: Call, *, only_reads: bool
) -> AbstractAsyncContextManager[None]:
    """A tool of no stated kind counts only in a session that can change files."""
    spec, tree = tool.spec, session.tree
    if only_reads or (spec.capability and {spec.capability, spec.name} & _LEAVE_FILES_ALONE):
        return nullcontext()
    if not is_coding_agent(session.settings):
        return nullcontext()
    if spec.kind == "other" and session.registry.tools.keys().isdisjoint(("write", "bash")):
        return nullcontext()
    if spec.capability == "files" and spec.location:
        return tree.snapshots.changing(call.locate(call.arguments[spec.location]).real)
    return tree.snapshots.changing(has_jobs=lambda: any(job.running for job in tree.jobs.all()))
