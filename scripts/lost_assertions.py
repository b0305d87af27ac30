"""Lists the assertions that tests have lost between two commits, and fails if there is one.

Usage: python scripts/lost_assertions.py OLD [NEW]

A test is found by its name, in whatever file. One that has fewer assertions than it had, or is
gone, has lost those that stand nowhere in the new tests. Review a reworded assertion by eye.
"""

import ast
import io
import subprocess
import sys
import tarfile
from collections import defaultdict


def assertions(commit):
    """By the test's name: the text of each `assert` and `pytest.raises`."""
    archive = subprocess.check_output(["git", "archive", commit, "tests"])
    found = defaultdict(list)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        trees = [ast.parse(files.extractfile(it).read()) for it in files if it.name.endswith(".py")]
    for test in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(test, ast.FunctionDef | ast.AsyncFunctionDef) and test.name[:5] == "test_":
            found[test.name] += map(ast.unparse, filter(is_assertion, ast.walk(test)))
    return found


def is_assertion(node):
    is_raises = isinstance(node, ast.Call) and ast.unparse(node.func) == "pytest.raises"
    return is_raises or isinstance(node, ast.Assert)


def main(old_commit, new_commit="HEAD"):
    old, new = assertions(old_commit), assertions(new_commit)
    anywhere = {text for texts in new.values() for text in texts}
    shrunk = {name: texts for name, texts in old.items() if len(new.get(name, ())) < len(texts)}
    lost = [f"{name}: {it}" for name, texts in shrunk.items() for it in texts if it not in anywhere]
    print(*lost, f"{len(lost)} lost, of {sum(map(len, old.values()))} assertions", sep="\n")
    return bool(lost)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
