import json
import random
import subprocess
import sys

import pytest

from nod.config import editing_settings, load_settings
from nod.config.files import read_document, write_document

SETTINGS = """\
// Mine.
{
  "model": "a", // the cheap one
  /* "read_only": true, */
  "instructions": "See http://a/b, /* not a comment */ ,}",
  "permissions": {
    "deny": [
      // Never again.
      "bash(rm *)",
    ],
  },
}
// The end."""


@pytest.fixture
def path(world):
    world.home.mkdir(exist_ok=True)
    return world.home / "settings.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_and_trailing_commas_load(world, path, encoding, newline):
    path.write_text(SETTINGS, encoding, newline=newline)
    settings = load_settings(world.home, world.workspace, {}, {})
    assert settings.instructions == "See http://a/b, /* not a comment */ ,}"
    assert settings.permissions.deny == ["bash(rm *)"]
    assert not settings.read_only


def test_plain_json_does_not_import_the_other_parser(path):
    path.write_text("{}")
    code = "import sys, pathlib, nod.config.files as f; f.read_document(pathlib.Path(sys.argv[1]))"
    code += "; sys.exit('rapidjson' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, path], check=True)


def test_a_change_by_nod_keeps_the_comments_where_they_were(world, path):
    path.write_text(SETTINGS)
    with editing_settings(world.home) as settings:
        settings["model"] = "b"
        settings["permissions"]["deny"].append("write")
    expected = SETTINGS.replace('"a"', '"b"').replace(
        '*)",\n    ],\n  },', '*)",\n      "write"\n    ]\n  }'
    )
    assert path.read_text() == expected + "\n"


def test_a_file_of_comments_alone_is_empty_and_keeps_them(path):
    path.write_text('// "model": "a"')
    assert read_document(path) == {}
    write_document(path, {"model": "b"})
    assert path.read_text() == '// "model": "a"\n{\n  "model": "b"\n}\n'


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('[ // why\n "a",\n "b", "c"]', '[ // why\n "c"]'),
        ('[\n "a",\n "c", // kept\n "b"\n]', '[\n "c" // kept\n]'),
        ('["c", // why\n "a",\n "b"]', '["c" // why\n ]'),
    ],
)
def test_a_comment_before_removed_items_swallows_nothing(path, text, left):
    path.write_text(f'{{"deny": {text}}}')
    write_document(path, {"deny": ["c"]})
    assert path.read_text() == f'{{"deny": {left}}}\n'


def draw(chance, depth):
    kind = chance.choice(["scalar", "list", "dict"] if depth else ["scalar"])
    if kind == "scalar":
        return chance.choice([1, True, None, -1.5e30, "", "é // ,", '"\\', "/* ] */"])
    items = {key: draw(chance, depth - 1) for key in chance.sample("abcd", chance.randrange(4))}
    return items if kind == "dict" else list(items.values())


def write(chance, value):
    def gap():
        return chance.choice(["", "", " ", "\n", "\n", "\n  ", ' // a, "b }\n', "/* , ] */"])

    if isinstance(value, dict):
        items = [f'"{key}"{gap()}:{gap()}{write(chance, each)}' for key, each in value.items()]
    elif isinstance(value, list):
        items = [write(chance, each) for each in value]
    else:
        return json.dumps(value)
    body = ",".join(gap() + each + gap() for each in items) + "," * (
        bool(items) and chance.random() < 0.5
    )
    return ("{%s}" if isinstance(value, dict) else "[%s]") % (body + gap())


def test_any_change_to_any_layout_reads_back_as_it_was_meant(path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    chance = random.Random(19)
    for _ in range(500):
        old, new = ({key: draw(chance, 2) for key in chance.sample("abc", 2)} for _ in "12")
        path.write_text("// kept\n" + write(chance, old))
        assert read_document(path) == old
        write_document(path, new)
        assert json.dumps(read_document(path), sort_keys=True) == json.dumps(new, sort_keys=True)
        assert path.read_text().startswith("// kept\n")
