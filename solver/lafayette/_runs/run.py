"""A run folder, as a Python user reads it."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from lafayette._game.rules import Rules
from lafayette._runs.export import tables
from lafayette._runs.manifest import read_manifest
from lafayette._runs.sample import Reading, Sample
from lafayette._runs.summary import Stats, summarize
from lafayette._runs.versus import Comparison, compare
from lafayette._statistics import CONFIDENCE

if TYPE_CHECKING:
    import pandas as pd


class Run:
    """A run on disk. Each method reads the folder anew, so it may be growing meanwhile."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self.rules: Rules = read_manifest(Path(path)).rules

    def __repr__(self) -> str:
        return f"<Run {self.path.name!r} of {self.rules}>"

    def __fspath__(self) -> str:
        return str(self.path)

    def stats(self, *, confidence: float = CONFIDENCE) -> Stats:
        """The fields of ``stats --json``, as keys and as attributes."""
        return summarize(Sample([self.path]), confidence)

    def versus(
        self, other: "Run | str | os.PathLike[str]", *, confidence: float = CONFIDENCE
    ) -> Comparison:
        """This run's win rate minus the other's, on the deals that both have."""
        return compare(Sample([self.path]), Sample([Path(other)]), confidence)

    def to_pandas(self) -> "pd.DataFrame":
        """One row a deal, in input order. An unfinished run gives its unbroken prefix."""
        reading = Reading(self.path)
        frame: pd.DataFrame = pa.concat_tables(tables(reading)).to_pandas()
        frame.attrs["rules"] = self.rules.to_dict()
        if not reading.complete:
            warnings.warn(reading.shortfall(), stacklevel=2)
        return frame


def open_run(path: str | os.PathLike[str]) -> Run:
    """The run in a folder that `batch` wrote, or is still writing."""
    return Run(path)
