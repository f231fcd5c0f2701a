"""`autoplay_seeds`: a player's batch whose folder is not kept."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from lafayette._errors import InputError, counted
from lafayette._files import Kind, require_output, unused_name, users_file
from lafayette._game.rules import Rules
from lafayette._jobs.batch import deals_and_rules, run_batch
from lafayette._jobs.deals import Deals
from lafayette._jobs.progress import notify
from lafayette._jobs.work import Work, named_player
from lafayette._players.dealer import FAIR
from lafayette._plugins import Plugin, UserCallable, distinct_name
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._store.manifest import SOLVER, write_manifest
from lafayette._store.run import Run, format_of, sample_of, tables, write_tables
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Comparison, Stats, compare, summarize

if TYPE_CHECKING:
    import pandas as pd


class Series(Stats):
    """One player's games, held in memory. It has the fields of ``autoplay --seeds --json``."""

    sample: CombinedRuns

    def versus(self, other: "Series | Run") -> Comparison:
        """Return this player's win rate minus that of another series or run, on common seeds."""
        theirs = sample_of(other)
        sides = self, other if isinstance(other, Series) else summarize(theirs, self.confidence)
        paired = compare(self.sample, theirs, self.confidence, sides)
        paired.update(zip("ab", sides, strict=True))
        return paired

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each game: `seed`, `won`, `moves` and `cards_home`."""
        frame: pd.DataFrame = _table(self).to_pandas()
        return frame


def autoplay_seeds(
    seeds: Iterable[int | str],
    *,
    player: str | UserCallable = FAIR,
    rules: Rules | None = None,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    confidence: float = CONFIDENCE,
) -> Series:
    """Have a player play each seed, as `autoplay` does, and return the games and their win rate.

    `out` is a CSV, JSON Lines or Parquet file for a row a game; `force` lets it replace a file
    that is not such a table. If the player fails, the error's attribute `series` has the games
    before that seed. For games that can be resumed, use `batch`.
    """
    player, path = named_player(player), None if out is None else Path(out)
    if path:
        require_output(path, Kind.ROWS, force=force)
    deals, rules = deals_and_rules(seeds, rules, player)
    return play_series(deals, [player], rules, workers, confidence, path, force)[0]


def play_series(
    deals: Deals,
    players: Sequence[str],
    rules: Rules,
    workers: int | None,
    confidence: float,
    out: Path | None,
    force: bool,
) -> list[Series]:
    """Run a batch for each player, and write their games to `out`, however that ends."""
    confidence, played = valid_confidence(confidence), list[Series]()
    players = list(map(named_player, players))
    if SOLVER in players:
        raise InputError("the thoughtful player is the solver, whose command is batch")

    def save(path: Path) -> None:
        with users_file(path, Kind.ROWS, force=force) as file:
            write_rows(file, played, format_of(path))

    try:
        for player in players:
            name = distinct_name(player, players) if isinstance(player, Plugin) else player
            work = Work(rules, player=player)
            with TemporaryDirectory() as temporary:
                folder = Path(temporary)
                write_manifest(folder, work.manifest(deals.plan))  # Even no games are a series.
                try:
                    run_batch(folder, deals, work, workers, None)
                finally:
                    played.append(_series_in(folder, name, confidence))
    except BaseException as error:
        vars(error)["series"] = played[-1] if played else None
        games = sum(series.deals for series in played)
        if out and games:
            # The old file may be complete.
            kept = unused_name(out.with_stem(f"{out.stem}.partial")) if out.is_file() else out
            save(kept)
            notify(f"Kept the rows of {counted(games, 'game')} in {kept}.")
        raise
    if out:
        save(out)
    return played


def write_rows(sink: IO[bytes], played: Sequence[Series], form: str) -> None:
    """Write a row for each game, in the order of the seeds. Two players get a column `player`."""
    table = pa.concat_tables(map(_table, played))
    if len(played) > 1:
        names = [series.player for series in played for _ in range(series.deals)]
        places = np.concatenate([np.arange(series.deals) for series in played])
        table = table.append_column("player", pa.array(names, pa.string()))
        table = table.take(places.argsort(kind="stable"))
    write_tables(sink, form, iter([table]), played[0].sample.rules)


def _series_in(folder: Path, player: str, confidence: float) -> Series:
    sample = CombinedRuns([folder])
    sample.readers[0].hold(f"the games of {player}")
    stats = summarize(sample, confidence)
    series = Series({"games": stats.deals, **stats, "player": player})
    series.sample = sample
    return series


def _table(series: Series) -> pa.Table:
    return pa.concat_tables(tables(series.sample.readers[0])).drop_columns("version")
