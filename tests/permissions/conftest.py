import json
from dataclasses import dataclass, field

import pytest

from nod.config import Workspace
from nod.permissions import Gate
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Card,
    CommandAccess,
    EditAccess,
    FetchAccess,
    ReadAccess,
    ToolAccess,
)
from nod_protocol.settings import Settings


@dataclass
class Desk:
    """A gate, with a user and a reviewer who always give the same answers."""

    gate: Gate
    workspace: Workspace
    mode: str
    answer: str | None = "allow"
    verdict: str = json.dumps({"decision": "allow", "reason": "It is what was asked"})
    user_words: tuple = ("Tidy up.",)
    planning: bool = False
    turn: int = 1
    warnings: list = field(default_factory=list)
    questions: list = field(default_factory=list)
    reviews: list = field(default_factory=list)

    async def approve(self, request):
        self.questions.append(request)
        return self.answer and Approval(decision=self.answer)

    async def review(self, system, prompt):
        self.reviews.append(json.loads(prompt))
        return self.verdict

    def warn(self, title, detail):
        self.warnings.append(detail)

    def access(self, tool, subject, workdir, **sandbox):
        if tool in ("bash", "pwsh"):
            cwd = str(self.workspace.cwd / workdir)
            return CommandAccess(shell=tool, command=subject, cwd=cwd, **sandbox)
        if tool in ("read", "read_image", "grep", "glob"):
            return ReadAccess(path=str(self.workspace.absolute(subject)))
        if tool in ("edit", "write"):
            return EditAccess(path=str(self.workspace.absolute(subject)))
        return FetchAccess(url=subject) if tool == "web_fetch" else ToolAccess(subject=subject)

    async def decide(self, tool, subject=None, *, sensitive=True, sandbox=(), **arguments):
        request = ApprovalRequest(
            session_id="s",
            call_id="c",
            tool=tool,
            card=Card(title=tool, kind="other"),
            arguments=arguments,
            access=self.access(
                tool, subject, arguments.get("workdir", "."), **dict.fromkeys(sandbox, True)
            ),
        )
        return await self.gate.decide(request, self, sensitive=sensitive)

    async def outcome(self, *call, **arguments):
        """`free`, `denied`, or who allowed the call."""
        decision = await self.decide(*call, **arguments)
        return "free" if decision is None else decision.by if decision.allowed else "denied"


@pytest.fixture
def desk(world):
    def desk(mode="ask", *, cwd=world.workspace, more=(), **rules):
        workspace = Workspace(cwd, more)
        settings = Settings.model_validate({"permissions": rules})
        outputs = world.home / "outputs/s"
        gate = Gate(settings, workspace, world.home, outputs, environ=world.env, personal=True)
        return Desk(gate, workspace, mode)

    return desk
