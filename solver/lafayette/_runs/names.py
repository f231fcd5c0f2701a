"""The names of the files in a run folder."""

import re

MANIFEST = "manifest.json"
SUMMARY = "summary.json"
LOCK = ".lock"
PART_NAME = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")


def is_run_file(name: str) -> bool:
    return name in (MANIFEST, SUMMARY, LOCK) or bool(PART_NAME.fullmatch(name))
