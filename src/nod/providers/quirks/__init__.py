"""Works around servers that depart from their wire format. Add a quirk in `known.py`."""

from nod.providers.quirks.learner import QuirkLearner

__all__ = ["QuirkLearner"]
