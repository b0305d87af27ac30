"""Help for a model of few parameters. For any other, these watchers do nothing."""

from nod.engine import Part
from nod.tools.small_models.examples import WorkedExamples
from nod.tools.small_models.follow_up import FollowUp


def watchers() -> list[Part]:
    return [WorkedExamples(), FollowUp()]
