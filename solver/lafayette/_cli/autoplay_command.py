"""The command `autoplay`, which prints one game with its moves, or the win rate of many."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from lafayette._analysis.review import review_game
from lafayette._cli.deal_argument import chosen_position, position_option
from lafayette._cli.job_options import seeds_from_option
from lafayette._cli.options import confidence_option, json_option, rule_options
from lafayette._cli.output import (
    PATH,
    check_output,
    is_forced,
    is_stdout,
    output,
    page_option,
    takes_stdout,
    write_page,
)
from lafayette._cli.stats_commands import chosen_form, show_result
from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._errors import InputError
from lafayette._files import Kind
from lafayette._game.deals import parse_seed
from lafayette._game.game import Game
from lafayette._game.position import Position
from lafayette._game.rules import Rules, rules_from
from lafayette._jobs.deals import Deals, typed_seeds
from lafayette._players.dealer import FAIR, Dealer, without_policy
from lafayette._present.advice import game_text


@click.command("autoplay")
@click.argument("seed", required=False)
@position_option
@click.option("--seeds", metavar="A..B", help="Play the seeds from A to B, and count the wins.")
@seeds_from_option
@click.option(
    "--player",
    metavar="PLAYER",
    default=FAIR,
    help="fair, who remembers and plans; tips, who follows seven habits; tips-with-memory; "
    "tips-without-1 to 7; greedy, who takes the first move that it sees; "
    "or your own function or class, as module:name.  [default: fair]",
)
@click.option(
    "--versus",
    "rival",
    metavar="PLAYER",
    help="Compare with this player on the same --seeds, deal by deal.",
)
@click.option(
    "--out", metavar="FILE", type=PATH, help="Write a row a game, as .csv, .jsonl or .parquet."
)
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="Processes to share --seeds among.  [default: one a core]",
)
@confidence_option
@rule_options
@page_option("the game, with its losing move marked")
@json_option
def autoplay_command(
    seed: str | None,
    position_file: str | None,
    seeds: str | None,
    seeds_file: str | None,
    player: str,
    rival: str | None,
    out: Path | None,
    workers: int | None,
    confidence: float,
    rule_overrides: dict[str, Any],
    page: Path | None,
    as_json: bool,
) -> None:
    """Have a computer player play one deal, or many, without seeing hidden cards."""
    if [seed, position_file, seeds, seeds_file].count(None) != 3:
        raise InputError("give just one of a seed, --position FILE, --seeds A..B and --seeds-from")
    rivals = [rival] if rival else []
    if seed is None and position_file is None:
        if page:
            raise InputError("--html shows one game: give a seed or --position FILE")
        many, rules = typed_seeds(seeds, seeds_file), rules_from(rule_overrides)
        _play_many(many, rules, [player, *rivals], workers, confidence, out, as_json)
    elif out or rivals:
        raise InputError(f"--{'out' if out else 'versus'} needs --seeds A..B")
    else:
        position = chosen_position(seed, position_file, without_policy(rule_overrides))
        rules = replace(position.rules, meet=rule_overrides.get("meet", position.rules.meet))
        number = None if seed is None else parse_seed(seed)
        _play_one(position, rules, number, player, page, as_json)


def _play_many(
    deals: Deals,
    rules: Rules,
    players: list[str],
    workers: int | None,
    confidence: float,
    out: Path | None,
    as_json: bool,
) -> None:
    """Print one player's statistics, or the comparison of two players."""
    from lafayette._jobs.series import play_series, write_rows

    check_output(out, Kind.ROWS)
    file = None if is_stdout(out) else out
    with redirect_stdout(sys.stderr):
        played = play_series(deals, players, rules, workers, confidence, file, is_forced())
    if out and not file:
        with output(out) as sink:
            write_rows(sink, played, "csv")
    with redirect_stdout(sys.stderr if out and not file else sys.stdout):
        result = played[0].versus(played[1]) if played[1:] else played[0]
        show_result(result, chosen_form(None, as_json))


def _play_one(
    position: Position,
    rules: Rules,
    seed: int | None,
    player: str,
    page: Path | None,
    as_json: bool,
) -> None:
    with redirect_stdout(sys.stderr):  # What a user's player prints is no part of the result.
        game = Dealer(player, rules).play(position, seed)
    if as_json:
        click.echo(json.dumps({**game.to_dict(), "seed": seed and str(seed)}))
    elif not takes_stdout(page):
        click.echo(game_text(game))
    if page:
        review = review_game(game.start, game.moves)
        write_page(page, Game(game.start, seed=seed), review, DEFAULT_FLAGS)
