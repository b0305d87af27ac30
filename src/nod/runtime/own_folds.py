"""nod's own folds of a whole record. They go on past a summary without reading the store."""

from nod.engine.effort import Effort
from nod.engine.interruptions import RejectionNote
from nod.engine.planning import PlanningTold
from nod.record import Conversation, Fold, State, TurnProgress
from nod.record.cost import Spending
from nod.record.keys import MessageKeys
from nod.record.switches import Switches
from nod.tools.commands.jobs import JobIds
from nod.tools.files.storage.read_tracking import SeenFiles
from nod.tools.instructions import SentInstructions
from nod.tools.planning.goals import CurrentGoal
from nod.tools.teams.board import Board
from nod.tools.teams.folds import Inbox, Roster
from nod.tools.workflows.reuse import UnfinishedWorkflows

OWN_FOLDS: tuple[type[Fold], ...] = (
    Board,
    Conversation,
    CurrentGoal,
    Effort,
    Inbox,
    JobIds,
    MessageKeys,
    PlanningTold,
    RejectionNote,
    Roster,
    SeenFiles,
    SentInstructions,
    Spending,
    State,
    Switches,
    TurnProgress,
    UnfinishedWorkflows,
)
