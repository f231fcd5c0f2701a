"""DEAL and ``--moves`` as a game in progress, for the commands that see only what a player sees."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lafayette._cli.deal_argument import chosen_position, played_from
from lafayette._errors import InputError
from lafayette._game.deals import parse_seed
from lafayette._game.files import read_moves
from lafayette._game.game import Game
from lafayette._game.lines import file_name, located
from lafayette._game.move_reader import MoveList
from lafayette._game.saved_game import is_saved_game, restore_undone, stated_opening
from lafayette._game.view import named_cards, unseen_cards, view_of


class GameSoFar(NamedTuple):
    game: Game
    saved_as: Path | None
    """The file of moves, if it is this very game as `play` saved it."""


def game_so_far(
    seed: str | None,
    position_file: str | None,
    moves_file: str | None,
    asked: Mapping[str, Any],
    *,
    named_is_seen: bool,
) -> GameSoFar:
    """`named_is_seen` is for a position with no ``??``: if false, its hidden cards stay hidden."""
    if moves_file is None:
        return GameSoFar(_chosen(seed, position_file, asked, named_is_seen), None)
    has_deal = seed is not None or position_file is not None
    chosen = _chosen(seed, position_file, asked, named_is_seen) if has_deal else None
    listed = read_moves(moves_file)
    with located(file_name(moves_file)):
        is_saved = is_saved_game(listed.fields)
        stated = _stated(listed, {} if chosen else asked) if is_saved or not chosen else None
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
    seed: str | None, position_file: str | None, asked: Mapping[str, Any], named_is_seen: bool
) -> Game:
    start = chosen_position(seed, position_file, asked, allow_unseen=True)
    if seed is not None:
        return Game(start, seed=parse_seed(seed))
    is_real = named_is_seen or unseen_cards(start)
    return Game.with_real_cards(start) if is_real else Game(start)


def _stated(listed: MoveList, asked: Mapping[str, Any]) -> Game | None:
    """The deal that a file names. In any but a saved game, odd fields may be the user's own."""
    if is_saved_game(listed.fields):
        return stated_opening(listed.fields, asked)
    rules = {"rules": listed.rules.to_dict() if listed.rules else {}} if listed.seed else {}
    return stated_opening({**listed.fields, "seed": listed.seed, **rules}, asked)


def _is_of(saved: Game, chosen: Game) -> bool:
    """A game with real cards knows more of its deal than the position that it began from."""
    return view_of(saved.start, named_cards(chosen.start)) == chosen.start
