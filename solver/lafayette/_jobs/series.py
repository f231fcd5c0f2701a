"""`autoplay_seeds`: a player's batch whose folder is not kept."""

import os
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from lafayette._errors import InputError
from lafayette._files import Kind, require_output, users_file
from lafayette._formats.narration import counted
from lafayette._game.rules import STANDARD, Rules
from lafayette._jobs.batch import run_batch
from lafayette._jobs.deals import Deals, deals_of, valid_rules
from lafayette._jobs.pool import notify
from lafayette._jobs.work import Work, named_player
from lafayette._players.dealer import FAIR
from lafayette._plugins import UserCallable
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._store.manifest import MANIFEST, SOLVER, write_manifest
from lafayette._store.run import Run, format_of, sample_of, tables, write_tables
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Comparison, Stats, compare, summarize

if TYPE_CHECKING:
    import pandas as pd


class Series(Stats):
    """One player's games, held in memory. It has the fields of ``autoplay --seeds --json``."""

    sample: CombinedRuns

    def versus(self, other: "Series | Run") -> Comparison:
        """This player's rate minus that of another, or of a run, on the seeds of both."""
        theirs = sample_of(other)
        sides = self, other if isinstance(other, Series) else summarize(theirs, self.confidence)
        paired = compare(self.sample, theirs, self.confidence, sides)
        paired.update(zip("ab", sides, strict=True))
        return paired

    def to_pandas(self) -> "pd.DataFrame":
        """A row a game: `seed`, `won`, `moves` and `cards_home`."""
        frame: pd.DataFrame = _table(self).to_pandas()
        return frame


def autoplay_seeds(
    seeds: Iterable[int | str],
    *,
    player: str | UserCallable = FAIR,
    rules: Rules | None = None,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    confidence: float = CONFIDENCE,
) -> Series:
    """`autoplay` for each seed, on `workers` processes or one a core.

    `out` is a CSV, JSON Lines or Parquet file for a row a game. If the player fails, the error's
    attribute `series` has the games before that seed. For games that can be resumed, use `batch`.
    """
    deals, path = deals_of(seeds, valid_rules(rules)), None if out is None else Path(out)
    if path:
        require_output(path, Kind.ROWS)
    [series] = play_series(deals, [player], deals.rules or rules, workers, confidence, path)
    return series


def play_series(
    deals: Deals,
    players: Sequence[str | UserCallable],
    rules: Rules | None,
    workers: int | None,
    confidence: float,
    out: Path | None,
) -> list[Series]:
    """Have each player play the deals, and write their rows to `out`, however that ends."""
    confidence, played = valid_confidence(confidence), list[Series]()
    works = [Work(rules or STANDARD, player=named_player(player)) for player in players]
    if any(work.player == SOLVER for work in works):
        raise InputError("the thoughtful player is the solver, whose command is batch")
    try:
        for work in works:
            with TemporaryDirectory() as name:
                try:
                    run_batch(Path(name), deals, work, workers, None)
                finally:
                    played.append(_series_in(Path(name), deals, work, confidence))
    except BaseException as error:
        vars(error)["series"] = played[-1] if played else None
        if out and (games := sum(series.deals for series in played)):
            # A file that is there may be complete, and is worth more than these.
            names = (out.with_stem(f"{out.stem}.partial{f'-{n}' * (n > 1)}") for n in count(1))
            kept = next(name for name in names if not name.exists()) if out.is_file() else out
            _save(played, kept)
            notify(f"Kept the rows of {counted(games, 'game')} in {kept}.")
        raise
    if out:
        _save(played, out)
    return played


def write_rows(sink: IO[bytes], played: Sequence[Series], form: str) -> None:
    """A row a game, in the order of the seeds. Two players get a column `player`."""
    table = pa.concat_tables(map(_table, played))
    if len(played) > 1:
        names = [series.player for series in played for _ in range(series.deals)]
        places = np.concatenate([np.arange(series.deals) for series in played])
        table = table.append_column("player", pa.array(names, pa.string()))
        table = table.take(places.argsort(kind="stable"))
    write_tables(sink, form, iter([table]), played[0].sample.rules)


def _save(played: Sequence[Series], path: Path) -> None:
    with users_file(path, Kind.ROWS) as file:
        write_rows(file, played, format_of(path))


def _series_in(folder: Path, deals: Deals, work: Work, confidence: float) -> Series:
    if not (folder / MANIFEST).exists():  # It failed before its first game.
        folder.mkdir(exist_ok=True)
        write_manifest(folder, work.manifest(deals.plan))
    sample = CombinedRuns([folder])
    [reading] = sample.readings
    reading.hold()
    reading.folder = Path(f"the games of {work.player}")  # What messages call them.
    stats = summarize(sample, confidence)
    series = Series(games=stats.deals, **stats)
    series.sample = sample
    return series


def _table(series: Series) -> pa.Table:
    return pa.concat_tables(tables(series.sample.readings[0])).drop_columns("version")
