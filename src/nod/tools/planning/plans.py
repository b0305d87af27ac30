"""The `present_plan` tool. The user accepts a plan by approving the call, which ends planning."""

from collections.abc import Callable
from dataclasses import dataclass

from nod.base.errors import ToolError
from nod.engine import Call
from nod_protocol.record import PlanAccess, Report
from nod_protocol.tools.planning import PresentPlanArguments, PresentPlanResult, PresentPlanTool


@dataclass
class PresentPlan(PresentPlanTool[Call]):
    planning: Callable[[], bool]
    can_present: Callable[[], bool]

    async def access(self, arguments: PresentPlanArguments, call: Call) -> PlanAccess:
        if not self.planning():
            raise ToolError("Planning is off, so no plan needs accepting. Go on with the work.")
        if not self.can_present():
            raise ToolError("Nobody can accept a plan from you. Give it in full as your answer.")
        return PlanAccess(plan=arguments.plan)

    async def run(self, arguments: PresentPlanArguments, call: Call) -> PresentPlanResult:
        return PresentPlanResult(accepted=not self.planning())

    def report(self, result: PresentPlanResult) -> Report:
        if result.accepted:
            return Report(text="The user accepted the plan. Carry it out.")
        return Report(text="The user will read the plan later. End your turn now, in one sentence.")
