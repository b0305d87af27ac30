"""What a turn does next. It is a function of the record, so any process can take a turn up."""

from typing import Literal

from nod.engine.interruptions import is_interrupted
from nod.engine.repeats import MAX_REPEATS, Repeats
from nod.engine.steering import steering
from nod.record import Conversation, Record, TurnProgress
from nod_protocol.record import StopReason

Action = Literal["run_calls", "end_step", "ask_model"] | StopReason


def next_action(record: Record, max_steps: int | None) -> Action:
    progress = record.fold(TurnProgress)
    if progress.deferred and not is_interrupted(record):
        return "waiting"
    if progress.in_step:
        return "run_calls" if progress.unstarted_calls else "end_step"
    if progress.reply is None or steering(record).is_unread:
        return "ask_model"
    if progress.reply.finish != "stop":
        return "refusal" if progress.reply.finish == "refusal" else "max_tokens"
    if record.fold(Repeats, first=progress.turn_seq).count >= MAX_REPEATS:
        return "max_turn_requests"
    if not record.fold(Conversation).unanswered:
        return "end_turn"
    return "max_turn_requests" if max_steps and progress.step >= max_steps else "ask_model"
