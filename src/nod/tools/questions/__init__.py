"""Questions that the model puts to the user."""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools


def register(services: Services) -> Iterator[Extension]:
    user = services.user
    build = partial(_family, services)
    return lazy_tools("questions", build, ask_user_question=lambda: user.takes_questions)


def _family(services: Services) -> Family:
    from nod.tools.questions.tool import AskUserQuestion
    from nod_protocol.tools.questions import QuestionsFamily

    return QuestionsFamily(ask_user_question=AskUserQuestion(services.user, services.is_child))
