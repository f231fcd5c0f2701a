"""Time each way of using lafayette against an earlier release, in one run.

    python experiments/bench_doors.py RELEASE_PYTHON [--quick] [--only DOOR]... [--json FILE]

RELEASE_PYTHON is the Python of an environment in which the release is installed. Each door is
timed in a process of its own, first there and then here, on the same seeds and with one worker.
The times are CPU milliseconds a deal, less what a call with two deals takes, so that starting up
does not count. The result is a Markdown table.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from common import Options, Record, Script, say, write_json
from doors import FIRST_SEED, doors

QUICK_SHARE = 50


def measurement(python: str, name: str, deals: int, *, is_release: bool) -> Record:
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH" or not is_release}
    line = [python, str(Path(__file__).with_name("doors.py")), name, str(deals)]
    done = subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=True)
    record: Record = json.loads(done.stdout)
    return record


def compared(name: str, options: Options) -> Record:
    say(f"Timing {name}")
    door = doors()[name]
    deals = max(door.deals // QUICK_SHARE, 2) if options.quick else door.deals
    release = measurement(options.release, name, deals, is_release=True)
    now = measurement(sys.executable, name, deals, is_release=False)
    ratio = release["ms"] / now["ms"] if min(release["ms"], now["ms"]) > 0 else None
    figures = {"release": release, "now": now, "ratio": ratio, "target": door.target}
    return {"door": name, "deals": deals, **figures}


def table_row(row: Record) -> str:
    release, now = row["release"], row["now"]
    cells = [
        row["door"],
        f"{row['deals']:,}",
        f"{release['ms']:.3g}",
        f"{now['ms']:.3g}",
        f"{row['ratio']:.1f}" if row["ratio"] else "too few deals",
        str(row["target"] or ""),
        release["quality"],
        now["quality"],
    ]
    return f"| {' | '.join(cells)} |"


def main(options: Options) -> None:
    rows = [compared(name, options) for name in options.only or doors()]
    print("| Door | Deals | Release, ms | Now, ms | Times as fast | Target | Release | Now |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | --- | --- |")
    print(*map(table_row, rows), sep="\n")
    if options.json:
        write_json(options.json, {"first_seed": FIRST_SEED, "quick": options.quick, "doors": rows})


if __name__ == "__main__":
    script = Script(__doc__)
    script.add_argument("release", metavar="RELEASE_PYTHON", help="the release's Python")
    script.add_argument(
        "--only", action="append", choices=doors(), metavar="DOOR", help="a row of the table"
    )
    script.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    script.run(main)
