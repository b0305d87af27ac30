"""CPU of a search over 1,000 sessions of 1,000 entries, beside a bare FTS5 query on its table."""

import argparse
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio.from_thread import BlockingPortal, start_blocking_portal

from benchmarks import homes
from benchmarks.measuring import interleaved
from nod.record import Codec, FileStore
from nod.record.index import Index
from nod.record.owners import UNRECORDED

TARGET = 3
MIN_JUDGED_MS = 5
"""A search that is quicker than this has no target, since nobody feels it."""

QUERIES = ("word200000", "word20000", "word1000", "word10", "word1", "word10 word1000")
BARE = "SELECT rowid, snippet(entries, -1, '', '', '', 32) FROM entries(?) ORDER BY rank LIMIT 10"


def cpu(work: Callable[[], object]) -> float:
    """The milliseconds that `work` costs, in all threads."""
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1000


async def cpu_of_search(index: Index, query: str, workspace: Path) -> float:
    began = time.process_time()
    await index.search(query, owners=[UNRECORDED], cwd=workspace)
    return (time.process_time() - began) * 1000


def compare(loop: BlockingPortal, home: Path, runs: int) -> list[float]:
    """Print a row for each query, and give the ratios of those that are judged."""
    path, ratios = home / "index.sqlite", []
    index = Index(FileStore(home / "sessions"), Codec(), path)
    print(f"Building the index took {loop.call(cpu_of_search, index, 'x', home) / 1000:.0f} s")
    print(f"CPU in ms, median of {runs}\n{'entries':>9}{'search':>9}{'bare':>9}{'ratio':>7}  query")
    with closing(sqlite3.connect(path)) as db:
        for query in QUERIES:
            trials = {
                "search": partial(loop.call, cpu_of_search, index, query, home),
                "bare": partial(cpu, lambda query=query: db.execute(BARE, [query]).fetchall()),
            }
            search, bare = (spread.median for spread in interleaved(trials, runs).values())
            [(count,)] = db.execute("SELECT count(*) FROM entries(?)", [query])
            if search >= MIN_JUDGED_MS:
                ratios.append(search / bare)
            print(f"{count:9,}{search:9.2f}{bare:9.2f}{search / bare:7.2f}  {query}")
    loop.call(index.aclose)
    index = Index(FileStore(home / "sessions"), Codec(), path)
    first = loop.call(cpu_of_search, index, QUERIES[0], home)
    loop.call(index.aclose)
    print(f"{first:18.2f}{'':16}  {QUERIES[0]}, when every record must be checked first")
    return ratios


def main() -> int:
    """Print the measurements, and fail if the target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=9, help="runs of each query (default: 9)")
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--entries", type=int, default=1000, help="in each session")
    options = parser.parse_args()
    if min(options.runs, options.sessions, options.entries) < 1:
        parser.error("every number must be at least 1")

    with TemporaryDirectory() as folder, start_blocking_portal() as loop:
        home = Path(folder)
        homes.fill(home, home, sessions=options.sessions, entries=options.entries)
        worst = max(compare(loop, home, options.runs), default=0)
    met = worst <= TARGET
    print(f"worst ratio of a search over {MIN_JUDGED_MS} ms: {worst:.2f}")
    print(f"target {TARGET} or less: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
