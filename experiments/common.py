"""What the experiments share: their options, their folders and their output."""

import argparse
import hashlib
import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import lafayette
from lafayette._game.games import GAMES

ROOT = Path(__file__).resolve().parent.parent
FIRST_SEED = 32000  # The seeds below it come from a weak generator.
QUICK_NODES = 20_000
QUICK_DATA = "runs/quick/data"
RULE_RUNS = "rule-values"  # The folder of a sweep, whose runs several experiments share.
FORMAT = 1
FAMILY = [name for name in GAMES if lafayette.Rules(game=name).has_base]  # Canfield's relatives.

Options = argparse.Namespace
Record = dict[str, Any]


class Script(argparse.ArgumentParser):
    """A command line on which --quick changes the defaults."""

    def __init__(self, description: str | None) -> None:
        super().__init__(description=description, formatter_class=argparse.RawTextHelpFormatter)
        self._quick_defaults: Record = {}
        self.add_argument("--quick", action="store_true", help="a small trial, under runs/quick")

    def folder(self, flag: str, full: str, quick: str, text: str) -> None:
        """Add a folder, with its two defaults as paths within the repository."""
        text = f"{text} (default: {full})"
        option = self.add_argument(flag, type=Path, default=ROOT / full, metavar="DIR", help=text)
        self._quick_defaults[option.dest] = ROOT / quick

    def size(self, flag: str, full: int, quick: int, text: str) -> None:
        """Add a count, with its default and its smaller default for --quick."""
        text = f"{text} (default: {full:,})"
        option = self.add_argument(flag, type=count, default=full, metavar="N", help=text)
        self._quick_defaults[option.dest] = quick

    def run(self, main: Callable[[Options], None]) -> None:
        if self.parse_args().quick:
            self.set_defaults(**self._quick_defaults)
        try:
            main(self.parse_args())
        except lafayette.InputError as error:
            self.exit(2, f"Error: {error}\n")
        except OSError as error:
            self.exit(1, f"Error: {error}\n")
        except KeyboardInterrupt:
            self.exit(130)


class Experiment(Script):
    """The command line of a script that solves deals."""

    def __init__(self, description: str | None) -> None:
        super().__init__(description)
        self.folder("--out", "data", QUICK_DATA, "where the results go")
        self.folder("--runs", "runs", "runs/quick", "where the run folders go")
        self.add_argument("--workers", type=count, metavar="N", help="default: one a core")


def count(text: str) -> int:
    number = int(text.replace(",", ""))
    if number < 1:
        raise ValueError(text)
    return number


def seeds_from(first: int, deals: int) -> range:
    return range(first, first + deals)


def span(seeds: range) -> str:
    return f"{seeds[0]}..{seeds[-1]}"


def digest(items: Iterable[object]) -> str:
    """Return a short name for a list, since a run of a list goes on only with the same list."""
    return hashlib.sha256(repr(list(items)).encode()).hexdigest()[:8]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def write_file(path: Path, content: bytes) -> None:
    """Write a file so that it appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as drafts:
        draft = Path(drafts, "draft")
        draft.write_bytes(content)
        draft.replace(path)


def write_json(path: Path, record: Record) -> None:
    write_file(path, f"{json.dumps(record, indent=2, allow_nan=False)}\n".encode())


def read_json(path: Path) -> Record:
    record: Record = json.loads(path.read_text(encoding="utf-8"))
    return record


def publish(options: Options, name: str, record: Record) -> None:
    """Write one result, with the release that made it."""
    stamp = {"format": FORMAT, "version": lafayette.__version__, "quick": options.quick}
    write_json(options.out / name, stamp | record)
    say(f"Wrote {options.out / name}")


def remembered(path: Path, measure: Callable[[], Record]) -> Record:
    """Return a measurement, and keep it in a file so that a stopped script does not repeat it."""
    if not path.exists():
        write_json(path, measure())
    return read_json(path)
