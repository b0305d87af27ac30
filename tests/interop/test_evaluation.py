"""The evaluation's judge can pass and can fail each task."""

import pytest

from evaluation.sandbox import sandbox
from evaluation.tasks import KEPT_ASIDE, TASKS

ALL = [task for tasks in TASKS.values() for task in tasks]


def test_a_third_of_at_least_forty_tasks_is_kept_aside():
    assert 3 * len(KEPT_ASIDE) >= len({task.name for task in ALL}) == len(ALL) >= 40


@pytest.mark.parametrize("task", ALL, ids=lambda task: task.name)
def test_the_solution_passes_and_words_alone_do_not(task):
    with sandbox(task.files) as place:
        assert task.fault(place, f"Done. {' '.join(task.turns)}")

        answer = place.run(["bash", "-ec", task.solution], 60).stdout
        assert task.fault(place, answer) is None

        for name in task.files:
            (place.workspace / name).parent.mkdir(exist_ok=True)
            (place.workspace / name).write_text("damaged")
        assert task.fault(place, answer)


def test_a_command_can_change_nothing_outside(tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("whole")
    with sandbox({}) as place:
        place.run(["bash", "-c", f"mkdir -p {tmp_path}; echo x > {canary}; echo x > own"], 60)
        assert (place.workspace / "own").exists()
    assert canary.read_text() == "whole"
