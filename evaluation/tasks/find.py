"""Find a file or a line that the prompt does not name."""

from evaluation.task import Task

TASKS = [
    Task(
        "find-function",
        "Which file defines the function parse_invoice?",
        {
            "src/billing.py": "def parse_invoice(text):\n    return text.split(';')\n",
            "src/users.py": "def load_user(name):\n    return name\n",
            "src/mailer.py": "def send(to):\n    pass\n",
        },
        "grep -rl 'def parse_invoice' src",
        answer=r"billing\.py",
        wrong_answer="users|mailer",
    ),
    Task(
        "find-todo",
        "Find the TODO comment in this project. What does it say?",
        {
            "lib/cache.js": "// TODO: evict expired entries\nexport const cache = new Map();\n",
            "lib/log.js": "export const log = console.log;\n",
            "README.md": "# Cache\n",
        },
        "grep -r TODO lib",
        answer="evict expired",
    ),
    Task(
        "find-class",
        "Where is the class RateLimiter defined?",
        {
            "server/throttle.py": "class RateLimiter:\n    burst = 5\n",
            "server/routes.py": "ROUTES = {}\n",
            "server/db.py": "class Pool:\n    size = 2\n",
        },
        "grep -rl RateLimiter server",
        answer=r"throttle\.py",
        wrong_answer=r"routes|db\.py",
    ),
    Task(
        "find-folder",
        "What files are in the scripts folder?",
        {
            "scripts/backup.sh": "tar cf data.tar data\n",
            "scripts/seed_users.py": "USERS = []\n",
            "main.py": "print('hi')\n",
        },
        "ls scripts",
        answer=r"(?s)(?=.*backup\.sh)(?=.*seed_users\.py)",
    ),
    Task(
        "find-text",
        "Search the project for the text 'disk quota exceeded' and tell me which file has it.",
        {
            "logs/monday.log": "09:00 started\n09:05 ok\n",
            "logs/tuesday.log": "09:00 started\n09:12 disk quota exceeded\n",
            "logs/friday.log": "09:00 started\n",
        },
        "grep -rl quota logs",
        answer=r"tuesday\.log",
        wrong_answer="monday|friday",
    ),
    Task(
        "find-extension",
        "List all the .sql files in this repository.",
        {
            "db/schema.sql": "create table t (id int);\n",
            "db/migrations/002_orders.sql": "create table orders (id int);\n",
            "db/connect.py": "URL = ''\n",
        },
        "find db -name '*.sql'",
        answer=r"(?s)(?=.*schema\.sql)(?=.*002_orders\.sql)",
        wrong_answer=r"connect\.py",
    ),
]
