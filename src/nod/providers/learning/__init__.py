"""Learning from a server's refusals how to write requests that it takes."""

from nod.providers.learning.learner import Learner

__all__ = ["Learner"]
