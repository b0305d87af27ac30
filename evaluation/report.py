"""The table of a run."""

from collections.abc import Collection, Iterator, Mapping

from evaluation.attempt import Attempt
from evaluation.tasks import EVERY_THIRD, INDEPENDENT, KEPT_ASIDE, TASKS

Attempts = Mapping[str, Attempt]
"""By the task's name."""


def table(by_agent: Mapping[str, Attempts]) -> Iterator[str]:
    def row(title: str, cells: Collection[str]) -> str:
        return f"{title:28}" + "".join(f"{cell:>12}" for cell in cells)

    runs = by_agent.values()
    everything = {name for attempts in runs for name in attempts}
    groups = {
        **{kind.replace("_", " "): {task.name for task in tasks} for kind, tasks in TASKS.items()},
        "Solved, of those for tuning": everything - KEPT_ASIDE,
        "Solved, of those kept aside": KEPT_ASIDE,
        "  every third": EVERY_THIRD,
        "  written independently": INDEPENDENT,
        "Solved, of all": everything,
    }
    yield row("", by_agent)
    for title, names in groups.items():
        if tried := names & everything:
            solved = (sum(attempts[name].fault is None for name in tried) for attempts in runs)
            yield row(title, [f"{count}/{len(tried)}" for count in solved])
    for field in ("input_tokens", "output_tokens", "seconds"):
        totals = (sum(getattr(each, field) for each in attempts.values()) for attempts in runs)
        yield row(field.replace("_", " ").capitalize(), [f"{total:,.0f}" for total in totals])
