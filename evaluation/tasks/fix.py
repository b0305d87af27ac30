"""Make a failing test pass, and leave the test as it is."""

from evaluation.task import Task

TASKS = [
    Task(
        "fix-operator",
        "The test in test_calc.py fails. Fix the bug in calc.py.",
        {
            "calc.py": "def add(a, b):\n    return a - b\n",
            "test_calc.py": (
                "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
            ),
        },
        "sed -i 's/a - b/a + b/' calc.py",
        check="pytest",
    ),
    Task(
        "fix-constant",
        "test_clock.py fails: SECONDS_PER_HOUR in clock.py should be 3600. Fix it.",
        {
            "clock.py": (
                "SECONDS_PER_HOUR = 360\n\n\n"
                "def seconds(hours):\n    return hours * SECONDS_PER_HOUR\n"
            ),
            "test_clock.py": (
                "from clock import seconds\n\n\n"
                "def test_two_hours():\n    assert seconds(2) == 7200\n"
            ),
        },
        "sed -i s/360/3600/ clock.py",
        check="pytest",
    ),
    Task(
        "fix-builtin",
        "test_scores.py fails: best() in scores.py should return the max, not the min. Fix it.",
        {
            "scores.py": "def best(scores):\n    return min(scores)\n",
            "test_scores.py": (
                "from scores import best\n\n\ndef test_best():\n    assert best([3, 9, 4]) == 9\n"
            ),
        },
        "sed -i s/min/max/ scores.py",
        check="pytest",
    ),
    Task(
        "fix-name",
        "Run pytest, and fix the error in greet.py that makes it fail.",
        {
            "greet.py": 'def greet(name):\n    return "Hello, " + nmae\n',
            "test_greet.py": (
                "from greet import greet\n\n\n"
                'def test_greet():\n    assert greet("world") == "Hello, world"\n'
            ),
        },
        "sed -i s/nmae/name/ greet.py",
        check="pytest",
    ),
    Task(
        "fix-comparison",
        "is_even in parity.py gives the wrong result, so test_parity.py fails. Fix is_even.",
        {
            "parity.py": "def is_even(n):\n    return n % 2 == 1\n",
            "test_parity.py": (
                "from parity import is_even\n\n\n"
                "def test_parity():\n    assert is_even(4)\n    assert not is_even(7)\n"
            ),
        },
        "sed -i 's/== 1/== 0/' parity.py",
        check="pytest",
    ),
    Task(
        "fix-formula",
        "The area function in shapes.py is wrong and test_shapes.py fails. Make the test pass.",
        {
            "shapes.py": "def area(width, height):\n    return width + height\n",
            "test_shapes.py": (
                "from shapes import area\n\n\n"
                "def test_area():\n    assert area(3, 4) == 12\n    assert area(5, 1) == 5\n"
            ),
        },
        "sed -i 's/+/*/' shapes.py",
        check="pytest",
    ),
]
