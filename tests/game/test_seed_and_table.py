"""A table with unseen cards, filled in from the seed of its deal."""

import json
import random
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from lafayette import Game, InputError, Position, Rules, deal
from lafayette._cli.main import cli
from lafayette._formats.game_files import read_position
from lafayette._game.games import GAMES
from lafayette._game.view import view_of


def played(seed, rules=None, moves=40):
    game, choose = Game(deal(seed, rules)), random.Random(seed)
    while len(game.moves) < moves and (legal := game.position.legal_moves()):
        game.play(choose.choice(legal))
    return game.position


def tops_of(position):
    return view_of(position, position.reserve[-1:] + position.waste[-1:])


@pytest.mark.parametrize("game", GAMES)
def test_the_seed_gives_back_every_unseen_card(saved, game):
    for seed in range(32000, 32005):
        position = played(seed, Rules(game=game), moves=25)
        for view in (tops_of(position), view_of(position, ())):
            assert read_position(saved(str(view)), {}, seed=seed) == position
            assert read_position(saved(json.dumps(view.to_dict())), {}, seed=seed) == position


def test_the_seed_counts_the_cards_of_a_lone_mark(saved):
    position = played(32009)
    text = re.sub(r"\?\?( \?\?)+", "??", str(tops_of(position)))
    assert text.count("??") == 3
    assert read_position(saved(text), {}, seed=32009) == position


def test_a_policy_gives_the_heights_of_the_deal(saved):
    position = played(32009, Rules(meet="best"))
    free = replace(tops_of(position), rules=Rules())
    assert read_position(saved(str(free)), {"meet": "best"}, seed=32009) == position


def test_a_table_of_another_deal_is_refused(saved):
    with pytest.raises(InputError, match="cannot have come from deal 32010 of standard Lafayette"):
        read_position(saved(str(tops_of(played(32009)))), {}, seed=32010)


def test_a_named_card_that_the_deal_has_elsewhere_is_refused(saved):
    view = tops_of(deal(32000).play("draw"))
    wrong = replace(view, waste=("??", "??", "8S"))
    with pytest.raises(InputError, match="of the waste is the 8♠, where the deal has the 9♠"):
        read_position(saved(str(wrong)), {}, seed=32000)


def test_a_command_takes_a_seed_and_a_table(saved):
    position = played(32009)
    arguments = ["deal", "32009", "--position", saved(str(tops_of(position))), "--json"]
    printed = CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout
    assert Position.from_dict(json.loads(printed)) == position


def test_a_card_from_deep_in_the_stock_cannot_be_in_play_on_the_first_pass(saved):
    opening = deal(32000, Rules(game="rainfall"))
    card = next(card for card in opening.stock[:-1] if card[0] == opening.base)
    up = tuple(count + (suit == card[1]) for suit, count in zip("CDHS", opening.up, strict=True))
    table = replace(opening, stock=tuple(other for other in opening.stock if other != card), up=up)
    with pytest.raises(InputError, match="not the first pass"):
        read_position(saved(str(tops_of(table))), {}, seed=32000)
    later = replace(table, redeals=1)
    assert read_position(saved(str(tops_of(later))), {}, seed=32000) == later
