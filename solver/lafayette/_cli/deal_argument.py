"""DEAL: a seed or ``--position FILE``, with the rule flags and the moves played from there."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import click

from lafayette._cli.options import INPUT_FILE, Command, rule_options
from lafayette._cli.output import warn
from lafayette._errors import InputError, located
from lafayette._formats.files import file_name
from lafayette._formats.game_files import read_moves, read_position
from lafayette._formats.move_reader import ListedGame, MoveList
from lafayette._formats.narration import card_moves
from lafayette._formats.saved_game import is_saved_game, restore_undone, stated_opening
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game
from lafayette._game.position import Position
from lafayette._game.rules import Rules, as_flags, rules_from
from lafayette._game.view import named_cards, unseen_cards, view_of

position_option = click.option(
    "--position",
    "position_file",
    type=INPUT_FILE,
    metavar="FILE",
    help="A position: as `deal` prints it, or as JSON, ours or Solvitaire's. With a SEED, each ?? "
    "is filled in from that deal. Use - for standard input.",
)
moves_option = click.option(
    "--moves",
    "moves_file",
    type=INPUT_FILE,
    metavar="FILE",
    help="The moves played so far, in words, the notation or JSON. Use - for standard input.",
)


def chosen_position(
    seed: str | None,
    position_file: str | None,
    rule_overrides: Mapping[str, Any],
    *,
    allow_unseen: bool = False,
) -> Position:
    """Return the position that a seed or a file gives. With both, the seed fills in the file."""
    if position_file == "-" == click.get_current_context().params.get("moves_file"):
        raise InputError("--position and --moves cannot both read standard input")
    if position_file is not None:
        number = None if seed is None else parse_seed(seed)
        return read_position(position_file, rule_overrides, allow_unseen=allow_unseen, seed=number)
    if seed is None:
        raise InputError("give a seed, such as 32000, or --position FILE")
    return deal(seed, rules_from(rule_overrides))


def played_from(
    position: Position, moves_file: str | None, moves: MoveList | None = None
) -> ListedGame:
    """Return the game that ``--moves`` gives, or one with no moves. Every move must be legal.

    Give `moves` if the file has been read already.
    """
    if moves_file is None:
        return ListedGame(position, [])
    played, clash = replayed(position, moves_file, moves or read_moves(moves_file))
    if clash or played.fault:
        illegal = f"illegal move {card_moves(played.moves) + 1}, at {played.fault}"
        raise InputError(clash or f"{file_name(moves_file)}: {illegal}")
    return played


def replayed(position: Position, moves_file: str, moves: MoveList) -> tuple[ListedGame, str | None]:
    """Replay a file's moves. Return the game, and a message if the file states other rules.

    A clash that did no harm is only warned of.
    """
    name = file_name(moves_file)
    with located(name):
        is_saved_game(moves.fields)  # It refuses a format that we would misread.
    played = ListedGame(position, moves)
    if moves.rules and moves.rules != position.rules:
        clash = f"{name}: {rules_clash('the moves are', moves.rules, position.rules)}"
        if played.fault or (played.moves and not played.position.is_won):
            return played, clash
        warn([clash])
    elif moves.seed and deal(moves.seed, position.rules) != position:
        warn([f"{name}: the moves are for seed {moves.seed}, not for this deal"])
    return played, None


def rules_clash(subject: str, stated: Rules, chosen: Rules) -> str:
    """Return the message for a file that states other rules, with the flags that would fit."""
    flags = " ".join(as_flags(stated)) or "no rule flags"
    return (
        f"{subject} for {stated}, which clashes with {chosen}, the rules of this deal; give {flags}"
    )


def _seed_of_start(seed: str | None, position_file: str | None) -> int | None:
    """Return the seed if play starts from its opening position, and not from a file's table."""
    return parse_seed(seed) if seed is not None and position_file is None else None


def deal_argument(command: Command) -> Command:
    """Add SEED and ``--position``. Pass on `position`, and `seed`, which is None for a file."""

    @functools.wraps(command)
    def with_position(
        seed: str | None,
        position_file: str | None,
        rule_overrides: Mapping[str, Any],
        **options: Any,
    ) -> None:
        position = chosen_position(seed, position_file, rule_overrides)
        command(position=position, seed=_seed_of_start(seed, position_file), **options)

    return click.argument("seed", required=False)(position_option(rule_options(with_position)))


class GameSoFar(NamedTuple):
    """A game as the command line gave it."""

    game: Game
    saved_as: Path | None
    """The file of moves, if it is this very game as `play` saved it."""


def game_so_far(
    seed: str | None,
    position_file: str | None,
    moves_file: str | None,
    rule_overrides: Mapping[str, Any],
    *,
    named_is_seen: bool,
) -> GameSoFar:
    """Return the deal and ``--moves`` as a game, for commands that take a player's view.

    If a position has no ``??``, `named_is_seen` says whether its face-down cards count as seen.
    """
    if moves_file is None:
        return GameSoFar(_chosen(seed, position_file, rule_overrides, named_is_seen), None)
    has_deal = seed is not None or position_file is not None
    chosen = _chosen(seed, position_file, rule_overrides, named_is_seen) if has_deal else None
    listed = read_moves(moves_file)
    with located(file_name(moves_file)):
        is_saved = is_saved_game(listed.fields)
        stated = (
            _stated(listed, {} if chosen else rule_overrides) if is_saved or not chosen else None
        )
    game = chosen if chosen and not (stated and _is_of(stated, chosen)) else stated
    if game is None:
        raise InputError(f"{file_name(moves_file)} names no deal: give a seed or --position FILE")
    for move in played_from(game.start, moves_file, listed).moves:
        game.play(move)
    if is_saved and game is stated:
        restore_undone(game, listed.fields)
    is_its_file = is_saved and game is stated and moves_file != "-" and Path(moves_file).is_file()
    return GameSoFar(game, Path(moves_file) if is_its_file else None)


def _chosen(
    seed: str | None,
    position_file: str | None,
    rule_overrides: Mapping[str, Any],
    named_is_seen: bool,
) -> Game:
    start = chosen_position(seed, position_file, rule_overrides, allow_unseen=True)
    if number := _seed_of_start(seed, position_file):
        return Game(start, seed=number)
    is_real = named_is_seen or unseen_cards(start)
    return Game.with_real_cards(start) if is_real else Game(start)


def _stated(listed: MoveList, rule_overrides: Mapping[str, Any]) -> Game | None:
    """Return the deal that a file of moves names. Only a saved game's fields must be valid."""
    if is_saved_game(listed.fields):
        return stated_opening(listed.fields, rule_overrides)
    rules = {"rules": listed.rules.to_dict() if listed.rules else {}} if listed.seed else {}
    return stated_opening({**listed.fields, "seed": listed.seed, **rules}, rule_overrides)


def _is_of(saved: Game, chosen: Game) -> bool:
    """Whether a saved game began from the chosen position. It may have named more cards since."""
    return view_of(saved.start, named_cards(chosen.start)) == chosen.start
