"""Shrinks a generated message that makes a client fail."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nod_conformance.clients.traffic.cases import Case


def shrink_candidates(case: Case) -> list[Case]:
    """Simpler valid messages, the smallest first.

    Each candidate that fails costs a restart of the client. So besides single reductions there are
    shortcuts: the minimal valid message, and that message with one original field restored.
    """
    minimal = case.params
    while step := next(_valid_cases(case, _reductions(minimal)), None):
        minimal = step.params
    shortcuts = [minimal, *_restore_one_field(minimal, case.params)]
    texts = set(map(json.dumps, [*shortcuts, *_reductions(case.params)]))
    ordered = sorted(texts - {json.dumps(case.params)}, key=lambda text: (len(text), text))
    return list(_valid_cases(case, map(json.loads, ordered)))


def _valid_cases(case: Case, candidates: Iterator[Any]) -> Iterator[Case]:
    return filter(Case.is_valid, (replace(case, params=params) for params in candidates))


def _restore_one_field(minimal: Any, full: Any) -> Iterator[Any]:
    if not isinstance(minimal, dict):
        yield full
        return
    for key in full:
        if minimal.get(key, ...) != full[key]:
            for inner in _restore_one_field(minimal.get(key), full[key]):
                merged = minimal | {key: inner}
                yield {name: merged[name] for name in full if name in merged}


def _reductions(value: Any) -> Iterator[Any]:
    match value:
        case dict():
            for key, inner in value.items():
                yield {name: kept for name, kept in value.items() if name != key}
                yield from (value | {key: step} for step in _reductions(inner))
        case list():
            for index, inner in enumerate(value):
                before, after = value[:index], value[index + 1 :]
                yield before + after
                yield from ([*before, step, *after] for step in _reductions(inner))
        case str() if value:
            half = len(value) // 2
            yield from (part for part in ("", value[:half], value[half:]) if part != value)
        case int() | float() if value:
            yield type(value)()
