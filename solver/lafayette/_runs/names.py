"""The names of the files in a run folder."""

import re
from pathlib import Path

MANIFEST = "manifest.json"
SUMMARY = "summary.json"
SWEEP = "sweep.json"
LOCK = ".lock"
_PART_NAME = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")


def part_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06}.parquet"


def part_files(folder: Path) -> list[int]:
    """The numbers of the parts that are in the folder, in order."""
    names = (_PART_NAME.fullmatch(path.name) for path in folder.glob("part-*"))
    return sorted(int(name[1]) for name in names if name)
