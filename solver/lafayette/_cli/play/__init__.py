"""The command `play`: its options, and the game that they choose."""

from pathlib import Path
from typing import Any

import click

from lafayette._analysis.difficulty import GRADES
from lafayette._cli.deal_argument import game_so_far, moves_option, position_option
from lafayette._cli.options import rule_options
from lafayette._cli.output import force_option
from lafayette._cli.play.console import open_console
from lafayette._cli.play.dialogue import Dialogue
from lafayette._cli.play.real_cards import ask_for_table
from lafayette._cli.play.saving import SaveFile, content_of
from lafayette._controller.solver import Solver
from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._errors import InputError
from lafayette._game.deals import deal
from lafayette._game.game import Game
from lafayette._game.rules import rules_from


@click.command("play")
@click.argument("seed", required=False)
@position_option
@moves_option
@click.option("--random", "at_random", is_flag=True, help="Play a random deal.")
@click.option("--winnable", is_flag=True, help="Play a random deal that can be won.")
@click.option(
    "--grade",
    type=click.Choice(list(GRADES)),
    help="Play a random deal of this grade, which measures the risk that it cannot be won.",
)
@click.option("--middle", is_flag=True, help="Join a game with real cards in the middle.")
@force_option
@rule_options
def play_command(
    seed: str | None,
    position_file: str | None,
    moves_file: str | None,
    at_random: bool,
    winnable: bool,
    grade: str | None,
    middle: bool,
    rule_overrides: dict[str, Any],
) -> None:
    """Play a deal, with hints and the solver at hand.

    With no deal, or a position that has ?? for unseen cards, it follows a game that you play with
    real cards. With both SEED and --position, the unseen cards are filled in from that deal.
    A game that was saved goes on with --moves FILE.
    """
    is_given = (seed, position_file, moves_file) != (None, None, None)
    is_random = at_random or winnable or grade is not None
    if is_given + is_random + middle > 1:
        raise InputError("give just one of: a deal or saved game, a random deal, and --middle")
    solver, file = Solver(DEFAULT_FLAGS), SaveFile()
    if is_given:
        # Read first: a change that comes in between is then noticed, and not overwritten.
        content = content_of(Path(moves_file)) if moves_file else None
        game, saved_as = game_so_far(
            seed, position_file, moves_file, rule_overrides, named_is_seen=False
        )
        file = SaveFile(saved_as, content)
        rules = rules_from(game.start.rules.to_dict() | rule_overrides)
    console = open_console(after_a_pipe="-" in (position_file, moves_file))
    if is_random:
        rules = rules_from(rule_overrides)
        number = solver.pick_seed(rules, winnable=winnable, grade=grade)
        click.echo(f"This is deal {number}.")
        game = Game(deal(number, rules), seed=number)
    elif not is_given:
        rules = rules_from(rule_overrides)
        try:
            game = Game.with_real_cards(ask_for_table(console, rules, middle=middle))
        except EOFError:
            return
        file.keep(game)
    Dialogue(game, rules, solver, console, file).run()
