"""`limits.steps` for a whole tree of agents, which would otherwise multiply at each level.

Each agent's turn has that many steps. All the children of one prompt also share one allowance.
"""

from nod.engine.session import EngineSession

MAX_CHILD_STEPS_PER_STEP = 10


def children_may_step(session: EngineSession) -> bool:
    steps = session.settings.limits.steps
    return steps is None or session.root.turn.child_steps < steps * MAX_CHILD_STEPS_PER_STEP


def claim_step(session: EngineSession) -> bool:
    """Whether the session may make one more request. A child's is counted."""
    if session.parent is None:
        return True
    if not children_may_step(session):
        return False
    session.root.turn.child_steps += 1
    return True
