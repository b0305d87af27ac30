"""What `nod doctor` says of the files that other agents left."""

import json
import re


def test_doctor_lists_what_it_found_and_what_it_passed_over_with_the_reason(world):
    server = {"command": "true", "alwaysAllow": ["x"]}
    files = {
        "AGENTS.md": "@docs/style.md @.env",
        "docs/style.md": "Tabs",
        ".env": "KEY=private-words",
        "CLAUDE.md": "Old",
        "../CLAUDE.md": "For all my work",
        ".cursorrules": "Older",
        ".claude/settings.json": "{}",
        ".agents/skills/pdf/SKILL.md": "Reads PDFs",
        ".claude/skills/pdf/SKILL.md": "A copy",
        ".claude/skills/bad/SKILL.md": "---\nname: bad",
        ".claude/skills/flat.md": "No folder",
        ".claude/commands/pdf.md": "Named like a skill",
        ".claude/commands/fix.md": "Fix it",
        ".claude/commands/diff.md": "Mine",
        ".claude/commands/\x1b[2J.md": "",
        ".mcp.json": "// Ours\n" + json.dumps({"mcpServers": {"new": server}}),
    }
    for name, text in files.items():
        world.write(name, text)
    world.script("Hello.")
    run = world.run("doctor")

    shown = re.sub(" +", " ", run.stdout.replace(f"{world.workspace}/", ""))
    for line in (
        "✓ Instructions AGENTS.md\n",
        "✓ Instructions docs/style.md, imported by AGENTS.md",
        "! Instructions .env is passed over: it is a secret file",
        "- Instructions CLAUDE.md is passed over: AGENTS.md comes first",
        "- Instructions .cursorrules is passed over: it is another agent's",
        "- Settings .claude/settings.json is passed over",
        "✓ Skills .agents/skills has 1 skill: pdf",
        "- Skills .claude/skills/pdf/SKILL.md is passed over: .agents/skills/pdf comes first",
        "! Skills .claude/skills/bad/SKILL.md is passed over: its front matter does not end",
        "✓ Commands .claude/commands has 2 commands: diff, fix",
        "- Commands .claude/commands/pdf.md is passed over: .agents/skills/pdf comes first",
        "- Skills .claude/skills/flat.md is passed over: a skill is a folder",
        "is passed over: it is empty",
        "CLAUDE.md is passed over: it is above the project",
        "alwaysAllow",
        " Sandbox ",
    ):
        assert line in shown
    assert (run.returncode, "private-words" in shown, "\x1b" in shown) == (0, False, False)
