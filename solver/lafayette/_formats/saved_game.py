"""A saved game: a JSON list of moves that also says which deal they are for."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._formats.files import position_in
from lafayette._formats.json_form import folded, stated_rules
from lafayette._game.cards import DECK
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game
from lafayette._game.rules import rules_from
from lafayette._game.view import unseen_cards

KIND, FORMAT = "saved game", 1


def to_saved(game: Game) -> dict[str, Any]:
    """Return the game as JSON data. A seed replaces its cards, so the file spoils nothing."""
    fields: dict[str, Any] = {"kind": KIND, "format": FORMAT, "rules": game.start.rules.to_dict()}
    fields |= {"seed": str(game.seed)} if game.seed else {"position": game.start.to_dict()}
    if game.known is not None:
        fields["known_at_start"] = [card for card in DECK if card in game.known]
    fields["moves"] = [*map(str, game.moves)]
    if game.undone:
        fields["undone"] = [*map(str, game.undone)]
    return fields


def saved_text(game: Game) -> str:
    """Return the text of a saved game's file, with one field on each line."""
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in to_saved(game).items())
    return "{" + ",\n ".join(lines) + "}\n"


def from_saved(data: object) -> Game:
    """Read the data that `to_saved` gives. Raises `InputError` if it is not valid."""
    fields = folded(data) if isinstance(data, Mapping) else {}
    if not is_saved_game(fields):
        raise InputError(f'it is not a saved game, which has "kind": "{KIND}"')
    if not (game := stated_opening(fields, {})):
        raise InputError('the saved game has neither a "seed" nor a "position"')
    game.play_all(_listed(fields, "moves"))
    restore_undone(game, fields)
    return game


def is_saved_game(fields: Mapping[str, Any]) -> bool:
    """Whether these are the fields of a saved game. One that we cannot read is an error."""
    if fields.get("kind") != KIND:
        return False
    version = fields.get("format")
    if type(version) in (int, float) and version == FORMAT:
        return True
    if type(version) is int and version > FORMAT:
        raise InputError(
            f"it is a saved game of format {quoted(version)}, and this version reads "
            f"format {FORMAT}: upgrade lafayette"
        )
    found = f"not {quoted(version)}" if "format" in fields else "but it is missing"
    raise InputError(f'"format" must be the number {FORMAT}, without quotes, {found}')


def stated_opening(fields: Mapping[str, Any], rule_overrides: Mapping[str, Any]) -> Game | None:
    """Return the game before its moves, or None if the fields name no deal."""
    if fields.get("seed") is not None:
        stated = fields.get("rules", {})
        if not isinstance(stated, Mapping):
            raise InputError(f'"rules" must be an object, not {quoted(stated)}')
        seed = parse_seed(fields["seed"])
        return Game(deal(seed, rules_from({**stated_rules(stated), **rule_overrides})), seed=seed)
    if "position" not in fields:
        return None
    start = position_in(dict(fields), rule_overrides, allow_unseen=True)
    known = fields.get("known_at_start")
    if known is None:
        return Game.with_real_cards(start) if unseen_cards(start) else Game(start)
    if not isinstance(known, list) or not all(card in DECK for card in known):
        raise InputError(f"known_at_start must be a list of cards, not {quoted(known)}")
    return Game(start, known=known)


def restore_undone(game: Game, fields: Mapping[str, Any]) -> None:
    """Give a loaded game the moves that had been taken back, so that they can be redone."""
    count = len(game.moves)
    with suppress(InputError):  # Whoever edits the moves by hand need not know of these.
        game.play_all(_listed(fields, "undone"))
    game.go_to(count)


def _listed(fields: Mapping[str, Any], name: str) -> list[str]:
    moves = fields.get(name, [])
    if not isinstance(moves, list):
        raise InputError(f'"{name}" must be a list of moves, not {quoted(moves)}')
    return moves
