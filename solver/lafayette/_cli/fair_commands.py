"""The commands that do not see hidden cards: `hint` and `autoplay`."""

import json
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import click

from lafayette._cli.deal_argument import chosen_position, position_option
from lafayette._cli.options import json_option, rule_options
from lafayette._errors import InputError
from lafayette._game.deals import FIRST_STRONG_SEED, deal, parse_seed, parse_seed_range
from lafayette._game.position import Position
from lafayette._game.rules import Rules, rules_from
from lafayette._play.advice import DEFAULT_SAMPLES, MAX_SAMPLES
from lafayette._play.autoplay import FAIR, PLAYERS, Playthrough, autoplay
from lafayette._statistics import CONFIDENCE, from_to, interval
from lafayette._text.files import read_position
from lafayette._text.narration import counted, narrate, numbered


@click.command("hint")
@click.option(
    "--position",
    "position_file",
    metavar="FILE",
    required=True,
    help="A position, with ?? for each unseen card. Use - for standard input.",
)
@click.option(
    "--samples",
    type=click.IntRange(1, MAX_SAMPLES),
    default=DEFAULT_SAMPLES,
    metavar="N",
    show_default=True,
    help="Orders of the unseen cards to try each alternative on.",
)
@rule_options
@json_option
def hint_command(position_file: str, samples: int, asked: dict[str, Any], as_json: bool) -> None:
    """Advise on a position in which some cards are unseen."""
    view = read_position(position_file, asked, allow_unseen=True)
    from lafayette._play.hint import hint

    advice = hint(view, samples=samples)
    click.echo(json.dumps(advice.to_dict()) if as_json else str(advice))


@click.command("autoplay")
@click.argument("seed", required=False)
@position_option
@click.option("--seeds", metavar="A..B", help="Play the seeds from A to B, and count the wins.")
@click.option(
    "--player",
    type=click.Choice(PLAYERS),
    default=FAIR,
    show_default=True,
    help="The fair player remembers and plans; the greedy one takes the first move that it sees.",
)
@click.option(
    "--workers",
    metavar="N",
    type=click.IntRange(1, 1024),
    help="Processes to share --seeds among.  [default: one a core]",
)
@rule_options
@json_option
def autoplay_command(
    seed: str | None,
    position_file: str | None,
    seeds: str | None,
    player: str,
    workers: int | None,
    asked: dict[str, Any],
    as_json: bool,
) -> None:
    """Play a deal, or many, without seeing hidden cards."""
    if [seed, position_file, seeds].count(None) != 2:
        raise InputError("give just one of a seed, --position FILE and --seeds A..B")
    if seeds is not None:
        _play_many(parse_seed_range(seeds), rules_from(asked), player, workers, as_json)
        return
    position = chosen_position(seed, position_file, asked)
    game = autoplay(position, player=player)
    if as_json:
        click.echo(json.dumps({**game.to_dict(), "seed": seed and str(parse_seed(seed))}))
    else:
        click.echo("\n".join(_game_lines(position, game)).rstrip())


def _game_lines(position: Position, game: Playthrough) -> Iterator[str]:
    yield f"{'won' if game.won else 'not won'} under {_terms(game.rules, game.player)}"
    if not game.won:
        yield f"It stopped with {counted(game.cards_left, 'card')} left."
    yield "Turns of the stock that only looked at cards are not listed."
    yield ""
    yield from numbered(narrate(position, game.moves))


def _play_many(seeds: range, rules: Rules, player: str, workers: int | None, as_json: bool) -> None:
    from lafayette._workers.processes import map_in_processes
    from lafayette._workers.progress import progress_bar

    if seeds.start < FIRST_STRONG_SEED:
        click.echo(
            f"Warning: seeds below {FIRST_STRONG_SEED} come from a weak generator.", err=True
        )
    games, wins = seeds.stop - seeds.start, 0
    played = map_in_processes(
        lambda n: autoplay(deal(n, rules), player=player).won, seeds, workers
    )
    with closing(played), progress_bar(games) as bar:
        for won in played:
            wins += won
            bar.update()
    low, high = interval(wins, games - wins)
    span = f"{seeds[0]}..{seeds[-1]}"
    if as_json:
        counts = {"games": games, "wins": wins, "low": low, "high": high, "confidence": CONFIDENCE}
        click.echo(
            json.dumps({**counts, "player": player, "seeds": span, "rules": rules.to_dict()})
        )
    else:
        click.echo(f"won {wins:,} of {counted(games, 'game')} under {_terms(rules, player)}")
        click.echo(f"Seeds {span}. Win rate: {from_to(low, high)} (95 % Wilson).")


def _terms(rules: Rules, player: str) -> str:
    return f"{rules}, by the {player} player, who sees only face-up cards"


COMMANDS: list[click.Command] = [hint_command, autoplay_command]
