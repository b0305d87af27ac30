"""Smaller versions of a message."""

import json
from collections.abc import Iterator
from typing import Any

from nod_conformance.clients.traffic.cases import Case


def smaller(case: Case) -> list[Case]:
    """Simpler valid messages, the smallest first.

    Each try that fails costs a start of the client. So besides the single steps there are leaps:
    the barest message of all, and that one with each of the original's fields put back.
    """
    barest = case
    while step := next(filter(Case.is_valid, _one_step(barest)), None):
        barest = step
    leaps = [barest.params, *_with_one_back(barest.params, case.params)]
    texts = set(map(json.dumps, [*leaps, *_steps(case.params)])) - {json.dumps(case.params)}
    cases = [
        Case(case.method, json.loads(text)) for text in sorted(texts, key=lambda t: (len(t), t))
    ]
    return [each for each in cases if each.is_valid()]


def _one_step(case: Case) -> Iterator[Case]:
    return (Case(case.method, params) for params in _steps(case.params))


def _with_one_back(bare: Any, full: Any) -> Iterator[Any]:
    if not isinstance(bare, dict):
        yield full
        return
    for key in full:
        if bare.get(key, ...) != full[key]:
            for inner in _with_one_back(bare.get(key), full[key]):
                merged = bare | {key: inner}
                yield {name: merged[name] for name in full if name in merged}


def _steps(value: Any) -> Iterator[Any]:
    match value:
        case dict():
            for key, inner in value.items():
                yield {name: kept for name, kept in value.items() if name != key}
                yield from (value | {key: step} for step in _steps(inner))
        case list():
            for index, inner in enumerate(value):
                before, after = value[:index], value[index + 1 :]
                yield before + after
                yield from ([*before, step, *after] for step in _steps(inner))
        case str() if value:
            half = len(value) // 2
            yield from (part for part in ("", value[:half], value[half:]) if part != value)
        case int() | float() if value:
            yield type(value)()
