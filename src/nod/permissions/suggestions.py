"""The allow rules that nod suggests for a call: the narrowest ones, and those worth saving."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from nod.config.rules import Rule
from nod.permissions.actions import Action, FetchAction, FileAction, ToolAction
from nod.permissions.command_action import CommandAction
from nod.permissions.judge import Judge
from nod.permissions.policy import Policy
from nod.permissions.prefixes import prefix_pattern
from nod.permissions.shell import UNKNOWN, Words

MAX_SUGGESTED_RULES = 8


def narrowest_rules(judge: Judge) -> list[str]:
    """Rules for just this call, or else the rule for its whole tool."""
    action, policy = judge.action, judge.restrictions.policy
    exact = _parsed(action.tool, _exact_patterns(action, policy))
    return _if_enough(exact, judge) or _if_enough([Rule(action.tool.lower())], judge)


def rules_to_save(judge: Judge) -> list[str]:
    """A rule for the prefix of each command that needs one. None, unless each has a prefix."""
    action, policy = judge.action, judge.restrictions.policy
    if not isinstance(action, CommandAction):
        return []

    def is_path(word: str) -> bool:
        return os.path.lexists(os.path.join(action.folder, word))

    patterns = [prefix_pattern(words, is_path) for words in _uncovered(action, policy)]
    return _if_enough(_parsed(action.tool, patterns), judge)


def _if_enough(rules: list[Rule], judge: Judge) -> list[str]:
    return list(map(str, rules)) if rules and judge.would_allow(rules) else []


def _exact_patterns(action: Action, policy: Policy) -> list[str | None]:
    match action:
        case CommandAction():
            return [_exact_command(words) for words in _uncovered(action, policy)]
        case FileAction(target=target, dirs=dirs):
            path, root = Path(target.real), Path(dirs.roots[0])
            return [f"./{path.relative_to(root)}" if path.is_relative_to(root) else str(path)]
        case FetchAction(address=address):
            return [address.site]
        case ToolAction(subject=subject):
            return [subject]
    return []


def _exact_command(words: Words) -> str:
    """A word that is known only when the command runs can be matched only by a `*`."""
    return " ".join("*" if UNKNOWN in each else shlex.quote(each) for each in words)


def _uncovered(action: CommandAction, policy: Policy) -> list[Words]:
    rules = filter(action.is_subject_to, policy.allowing_rules)
    return action.uncovered([rule.pattern for rule in rules if rule.pattern])


def _parsed(tool: str, patterns: Iterable[str | None]) -> list[Rule]:
    """None at all, if there are many, or if one is missing or cannot be written in a rule."""
    rules: list[Rule] = []
    for pattern in dict.fromkeys(patterns):
        if not pattern or not pattern.isprintable() or len(rules) == MAX_SUGGESTED_RULES:
            return []
        try:
            rules.append(Rule.parse(f"{tool}({pattern})"))
        except ValueError:
            return []
    return rules
