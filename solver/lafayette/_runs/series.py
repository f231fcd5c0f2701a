"""Many games, shared among processes: the players spend too long in Python for threads."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

from lafayette._errors import InputError, quoted
from lafayette._files import Kind, require_output, users_file
from lafayette._game.deals import parse_seed
from lafayette._game.rules import STANDARD, Rules
from lafayette._players.dealer import FAIR, play_seed
from lafayette._plugins import Plugin
from lafayette._runs.processes import map_in_processes
from lafayette._runs.progress import progress_bar
from lafayette._runs.scores import GameRow, Series, new_series
from lafayette._statistics import CONFIDENCE


def autoplay_seeds(
    seeds: Iterable[int | str],
    *,
    player: str | Plugin = FAIR,
    rules: Rules | None = None,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    confidence: float = CONFIDENCE,
) -> Series:
    """`autoplay` for each seed, on `workers` processes or one a core.

    `out` is a CSV, JSON Lines or Parquet file for a row a game. If the player fails, `out` has
    the games before that seed, and so has the error's attribute `series`.
    """
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    series = new_series(player, rules or STANDARD, confidence)
    if out is not None:
        require_output(out, Kind.ROWS)
    try:
        play_series(_distinct(seeds), [player], [series], workers)
    except BaseException as error:
        vars(error)["series"] = series
        raise
    finally:
        if out is not None and has_rows_for(series, Path(out)):
            with users_file(out, Kind.ROWS) as file:
                write_rows(file, [series], Path(out))
    return series


def play_series(
    seeds: Sequence[int],
    players: Sequence[str | Plugin],
    scores: Sequence[Series],
    workers: int | None,
) -> None:
    """Add each player's games to its series, a seed at a time and in order."""
    played = map_in_processes(partial(_rows_of, players, scores[0].rules), seeds, workers)
    total = seeds.stop - seeds.start if isinstance(seeds, range) else len(seeds)
    with closing(played), progress_bar(total) as bar:
        for seed in seeds:
            try:
                rows = next(played)
            except ChildProcessError as error:
                raise ChildProcessError(f"seed {seed}: {error}") from None
            for series, row in zip(scores, rows, strict=True):
                series.rows.append(row)
            bar.update()


def has_rows_for(series: Series, out: Path) -> bool:
    """A player that fails at once must not wipe out the rows of an earlier series."""
    return bool(series.rows) or not out.exists()


def write_rows(sink: IO[bytes], scores: Sequence[Series], out: Path) -> None:
    """A row a game, in the order of the seeds. Two players get a column `player`."""
    import pyarrow as pa

    from lafayette._runs.export import format_of, write_tables

    by_seed = zip(*(series.rows for series in scores), strict=False)
    rows = [row for games in by_seed for row in games]
    seeds = [row.seed for row in rows]
    fits = max(seeds, default=0) < 2**63
    columns = {
        "seed": pa.array(seeds, pa.int64()) if fits else pa.array(map(str, seeds)),
        "won": pa.array([row.won for row in rows], pa.bool_()),
        "moves": pa.array([row.moves for row in rows], pa.int64()),
        "cards_home": pa.array([row.cards_home for row in rows], pa.int64()),
    }
    if len(scores) > 1:
        names = [series.player for series in scores] * (len(rows) // len(scores))
        columns["player"] = pa.array(names, pa.string())
    write_tables(sink, format_of(out), iter([pa.table(columns)]), scores[0].rules)


def _rows_of(players: Sequence[str | Plugin], rules: Rules, seed: int) -> list[GameRow]:
    games = (play_seed(seed, rules, player) for player in players)
    return [GameRow(seed, game.won, len(game.moves), 52 - game.cards_left) for game in games]


def _distinct(seeds: Iterable[int | str]) -> Sequence[int]:
    if isinstance(seeds, str | bytes) or not isinstance(seeds, Iterable):
        raise InputError(f"give a range or a list of seeds, not {quoted(seeds)}")
    if isinstance(seeds, range) and seeds and seeds.step == 1:
        return range(parse_seed(seeds[0]), parse_seed(seeds[-1]) + 1)
    counts = Counter(map(parse_seed, seeds))
    if not counts:
        raise InputError("there are no deals to play")
    [(seed, count)] = counts.most_common(1)
    if count > 1:
        raise InputError(f"seed {seed} is given twice, and would be counted twice")
    return list(counts)
