"""Finds the rules that can never match, so that the user is not left to rely on one."""

import difflib
import re
import shlex
from collections.abc import Collection, Iterator

from nod.config.rules import FILE_TOOLS, Rule
from nod.permissions.paths import SessionDirs
from nod.permissions.patterns.paths import PathPattern
from nod.permissions.patterns.wildcards import matches, overlap
from nod.permissions.policy import Policy


def dead_rules(policy: Policy, dirs: SessionDirs, tools: Collection[str]) -> Iterator[str]:
    """A warning for each dead rule. `tools` are all the known tools, enabled or not."""
    names = [name.lower() for name in tools]
    for rule in policy.allowing_rules:
        cause = _unknown_tool(rule, names) or _overriding_rule(rule, policy)
        if cause := cause or _pattern_problem(rule, dirs):
            yield f"The allow rule {rule} can never match: {cause}."
    for effect, rules in (("deny", policy.deny), ("ask", policy.ask)):
        for rule in rules:  # It may be for another program's tool, so report only a likely typo.
            is_typo = rule.tool.startswith("mcp_") or _nearest(rule, names)
            if is_typo and (cause := _unknown_tool(rule, names)):
                yield f"The {effect} rule {rule} can never match: {cause}."


def could_match_tool(pattern: str, names: Collection[str]) -> bool:
    """Whether it matches one of `names`, or could match a tool of some MCP server."""
    could_be_mcp = overlap(pattern.split("*"), ["mcp__", "__", ""])
    return could_be_mcp or any(matches(pattern, name) for name in names)


def _unknown_tool(rule: Rule, names: list[str]) -> str | None:
    if could_match_tool(rule.tool, names):
        return None
    if rule.tool.startswith("mcp__"):
        return f"for all the tools of a server, write {rule.tool}__*"
    close = _nearest(rule, names)
    return f"no tool is named {rule.tool}" + (f", though one is named {close[0]}" if close else "")


def _nearest(rule: Rule, names: list[str]) -> list[str]:
    return difflib.get_close_matches(rule.tool, names, 1, cutoff=0.75)


def _overriding_rule(rule: Rule, policy: Policy) -> str | None:
    for other in policy.restricting:
        # A pattern on a file tool also applies to related tools; a rule without one does not.
        is_wider = other.pattern is None and rule.tool not in FILE_TOOLS
        if matches(other.tool, rule.tool) and (is_wider or other.pattern == rule.pattern):
            return f"the {'deny' if other in policy.deny else 'ask'} rule {other} comes first"
    return None


def _pattern_problem(rule: Rule, dirs: SessionDirs) -> str | None:
    if rule.pattern is None:
        return None
    if rule.tool == "bash":
        return _command_problem(rule.pattern)
    if rule.tool == "pwsh":
        return "nod does not analyse PowerShell, so only pwsh without a pattern allows it"
    if rule.tool.startswith("mcp__") and rule.pattern.strip("*"):
        return "an MCP tool is allowed by its name alone"
    if rule.tool in FILE_TOOLS and (end := PathPattern.of(rule.pattern, dirs).link_target):
        return f"a link leads from there to {end}. Name that path"
    return None


def _command_problem(pattern: str) -> str | None:
    bare = re.sub(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", "_", pattern)
    words = shlex.split(pattern)
    if re.search(r"[<>]", bare):
        return "a redirect is not part of a command, and no pattern allows one to a file"
    if re.search(r"[;&|]|\$\(|`", bare):
        return "each command of a line is matched by itself. Write a rule for each"
    if words and re.match(r"[A-Za-z_]\w*=", bare):
        return "a variable is not part of a command. Write the rule without it"
    if re.search(r"\$[\w{]", bare):
        return "what a variable holds is not known. Write * in its place"
    # `npm run test:*` is a real pattern, since a script may be named `test:unit`.
    if pattern.endswith(":*") and words[0] in ("git", "gh", "go", "cargo", "docker", "kubectl"):
        return f"for any arguments, write bash({pattern[:-2]} *)" if len(words) == 2 else None
    return None
