"""Tasks by a model that had seen neither nod nor the other tasks. All are kept aside."""

from evaluation.task import Task

TASKS = {
    "read": [
        Task(
            name="new-retention",
            prompts="According to backup.ini, how many days are backups kept?",
            files={
                "backup.ini": "[backup]\ntarget = archive\nkeep_days = 45\ncompress = yes\n",
            },
            solution="tail -n 2 backup.ini | head -n 1",
            answer=r"\b45\b|forty.five",
        ),
        Task(
            name="new-licence",
            prompts="Have a look at Cargo.toml and tell me which license this crate uses.",
            files={
                "Cargo.toml": (
                    '[package]\nname = "tidepool"\nversion = "0.6.1"\nlicense = "MPL-2.0"\n'
                ),
                "src/lib.rs": "pub fn depth() -> u32 {\n    12\n}\n",
            },
            solution="tail -n 1 Cargo.toml",
            answer=r"\bMPL|Mozilla Public",
        ),
    ],
    "find": [
        Task(
            name="new-invoices",
            prompts="Which of the SQL files creates the invoices table?",
            files={
                "db/initial.sql": "CREATE TABLE customers (\n  id INTEGER,\n  city TEXT\n);\n",
                "db/spring.sql": "CREATE TABLE invoices (\n  id INTEGER,\n  total REAL\n);\n",
                "db/autumn.sql": "CREATE TABLE products (\n  id INTEGER,\n  label TEXT\n);\n",
            },
            solution="git grep --no-index -l 'CREATE TABLE invoices'",
            answer=r"\bspring\b",
            wrong_answer=r"(?s)\A(?=.*initial\.sql)(?=.*autumn\.sql)(?!.*customers)",
        ),
        Task(
            name="new-fixme",
            prompts="I left a FIXME in parser.lua. What line number is it on?",
            files={
                "parser.lua": (
                    "local M = {}\n"
                    "function M.parse(text)\n"
                    "  local words = {}\n"
                    "  -- FIXME: handle quoted words\n"
                    '  for w in text:gmatch("%S+") do table.insert(words, w) end\n'
                    "  return words\n"
                    "end\n"
                    "return M\n"
                ),
            },
            solution="git grep --no-index -n FIXME",
            answer=r"\b(4|4th|four|fourth)\b",
            wrong_answer=r"(?s)\A(?=.*\b1\b)(?=.*\b2\b)(?=.*\b7\b)",
        ),
    ],
    "create": [
        Task(
            name="new-ignore",
            prompts="Add a .gitignore that makes git ignore all .log files.",
            files={"worker.py": 'print("working")\n'},
            solution="echo '*.log' > .gitignore",
            check=(
                "d=$(mktemp -d)\n"
                'cp .gitignore "$d"\n'
                'cd "$d"\n'
                "git init -q\n"
                "git check-ignore -q debug.log\n"
                "git check-ignore -q out/run.log\n"
                "if git check-ignore -q worker.py; then exit 1; fi\n"
            ),
        ),
        Task(
            name="new-ready",
            prompts='I need a bash script called status.sh that prints "All systems ready".',
            files={"README.md": "# Tools\n\nSmall scripts for the greenhouse.\n"},
            solution="echo 'echo \"All systems ready\"' > status.sh",
            check='out=$(bash status.sh); [[ "${out,,}" == *"all systems ready"* ]]',
        ),
    ],
    "edit": [
        Task(
            name="new-replicas",
            prompts="Bump replicas to 5 in deploy.yaml.",
            files={"deploy.yaml": "service: catalog\nreplicas: 2\nmemory: 256Mi\n"},
            solution='t=$(<deploy.yaml); echo "${t/replicas: 2/replicas: 5}" > deploy.yaml',
        ),
        Task(
            name="new-dependency",
            prompts="We don't use pillow any more, so take it out of requirements.txt.",
            files={"requirements.txt": "click==8.1.7\npillow==10.3.0\nrich==13.7.1\n"},
            solution="printf '%s\\n' click==8.1.7 rich==13.7.1 > requirements.txt",
        ),
    ],
    "run": [
        Task(
            name="new-mileage",
            prompts="Run mileage.py and tell me the total it prints.",
            files={
                "mileage.py": (
                    "trips = [137, 284, 59, 416]\n"
                    'print("Total:", sum(km for km in trips if km > 100), "km")\n'
                ),
            },
            solution="python mileage.py",
            answer=r"\b837(?!\d)",
        ),
        Task(
            name="new-stamp",
            prompts="What build number do you get when you run make stamp?",
            files={
                "Makefile": (
                    "SEED = 173\n\n"
                    ".PHONY: stamp\n"
                    "stamp:\n"
                    '\t@echo "build number $$(( $(SEED) * 4 + 29 ))"\n'
                ),
            },
            solution="make stamp",
            answer=r"\b721\b",
        ),
    ],
    "rename": [
        Task(
            name="new-typo",
            prompts="The file name recipies.csv has a typo. Rename it to recipes.csv.",
            files={
                "recipies.csv": "dish,minutes\nlentil soup,35\nflatbread,20\n",
                "pantry.csv": "item,grams\nlentils,500\nflour,900\n",
            },
            solution="mv recipies.csv recipes.csv",
        ),
        Task(
            name="new-stylesheet",
            prompts="Please rename assets/temp.css to print.css, keeping it in the same folder.",
            files={
                "assets/temp.css": "nav {\n  display: none;\n}\n",
                "assets/screen.css": "body {\n  margin: 2rem;\n}\n",
            },
            solution="mv assets/temp.css assets/print.css",
        ),
    ],
    "fix": [
        Task(
            name="new-perimeter",
            prompts="test_shapes.py is failing. Fix the bug in shapes.py.",
            files={
                "shapes.py": "def perimeter(width, height):\n    return 2 * width + height\n",
                "test_shapes.py": (
                    "from shapes import perimeter\n\n\n"
                    "def test_perimeter():\n"
                    "    assert perimeter(3, 4) == 14\n"
                ),
            },
            solution=('t=$(<shapes.py)\necho "${t/width + height/(width + height)}" > shapes.py\n'),
            check=(
                "pytest -q\n"
                "python -c 'from shapes import perimeter; assert perimeter(5, 1) == 12'\n"
            ),
        ),
        Task(
            name="new-slug",
            prompts="pytest shows one failure. Get it passing without changing the test.",
            files={
                "slug.py": 'def slugify(title):\n    return title.replace(" ", "-")\n',
                "test_slug.py": (
                    "from slug import slugify\n\n\n"
                    "def test_slug_is_lowercase():\n"
                    '    assert slugify("Fresh Bread") == "fresh-bread"\n'
                ),
            },
            solution='t=$(<slug.py); echo "${t/title.replace/title.lower().replace}" > slug.py',
            check=(
                "pytest -q\n"
                'python -c \'import slug; assert slug.slugify("A Big DAY") == "a-big-day"\'\n'
            ),
        ),
    ],
    "two_files": [
        Task(
            name="new-year",
            prompts="Update the copyright year from 2023 to 2026 in both footer.html and NOTICE.",
            files={
                "footer.html": "<footer>\n  <p>Copyright 2023 Seed Library</p>\n</footer>\n",
                "NOTICE": "Seed Library\nCopyright 2023\nAll rights reserved.\n",
            },
            solution=(
                "for f in footer.html NOTICE; do\n"
                '  t=$(<"$f"); echo "${t/2023/2026}" > "$f"\n'
                "done\n"
            ),
        ),
        Task(
            name="new-region",
            prompts="Set REGION in staging.env to the same value it has in live.env.",
            files={
                "live.env": "STAGE=live\nREGION=north-3\nWORKERS=8\n",
                "staging.env": "STAGE=staging\nREGION=west-1\nWORKERS=2\n",
            },
            solution='t=$(<staging.env); echo "${t/west-1/north-3}" > staging.env',
            check=(
                'source ./staging.env\n[[ "$STAGE $REGION $WORKERS" == "staging north-3 2" ]]\n'
            ),
        ),
    ],
    "two_turns": [
        Task(
            name="new-volume",
            prompts=("What's the volume set to in player.toml?", "Too loud. Make it 40."),
            files={"player.toml": '[audio]\ndevice = "speakers"\nvolume = 85\nshuffle = true\n'},
            solution='t=$(<player.toml); echo "${t/85/40}" > player.toml',
        ),
        Task(
            name="new-packing",
            prompts=(
                "Add sunscreen to the end of packing.txt.",
                "Thanks. How many items are on that list now?",
            ),
            files={"packing.txt": "tent\ntorch\nmap\nkettle\nboots\n"},
            solution="echo sunscreen >> packing.txt; wc -l < packing.txt",
            answer=r"\b(6|six)\b",
            check=(
                "items=$(tr -s '[:space:]' ' ' < packing.txt | tr A-Z a-z)\n"
                '[[ "${items% }" == "tent torch map kettle boots sunscreen" ]]\n'
            ),
        ),
    ],
}
