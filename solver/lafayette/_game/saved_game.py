"""The file that `play` saves: a JSON list of moves that also says which deal they are for."""

import json
from collections.abc import Mapping
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK
from lafayette._game.game import Game
from lafayette._game.json_text import position_in
from lafayette._game.view import unseen_cards

KIND, FORMAT = "saved game", 1


def saved_form(game: Game) -> bytes:
    """A seed stands for its cards, so that a look at the file spoils nothing."""
    fields: dict[str, Any] = {"kind": KIND, "format": FORMAT, "rules": game.start.rules.to_dict()}
    fields |= {"seed": str(game.seed)} if game.seed else {"position": game.start.to_dict()}
    if game.known is not None:
        fields["known_at_start"] = [card for card in DECK if card in game.known]
    fields["moves"] = game.moves
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items())
    return ("{" + ",\n ".join(lines) + "}\n").encode()


def is_saved_game(fields: Mapping[str, Any]) -> bool:
    if fields.get("kind") != KIND:
        return False
    if fields.get("format") != FORMAT:
        raise InputError(
            f"it is a saved game of format {quoted(fields.get('format'))}, and this version reads "
            f"format {FORMAT}: upgrade lafayette"
        )
    return True


def saved_opening(fields: Mapping[str, Any], asked: Mapping[str, Any]) -> Game:
    """The game, before its moves, of a file that holds a position."""
    start = position_in(dict(fields), asked, allow_unseen=True)
    told = fields.get("known_at_start")
    if told is None:
        return Game.with_real_cards(start) if unseen_cards(start) else Game(start)
    if not isinstance(told, list) or not all(card in DECK for card in told):
        raise InputError(f"known_at_start must be a list of cards, not {quoted(told)}")
    return Game(start, known=told)
