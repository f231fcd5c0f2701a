"""The checker accepts the same positions and moves as the plain engine."""

import random
from dataclasses import replace
from functools import cache
from itertools import product

import pytest

from checker.maker import heading
from checker.meaning import bits
from checker.samples import positions, slow
from lafayette import InputError, Position, Rules, checker, deal
from lafayette._game.cards import DECK, card_at
from lafayette._game.games import GAMES
from lafayette._game.moves import MOVES
from lafayette._game.piles import foundation
from lafayette._game.rules import rules_from

SOURCES = ["w", "r", *(f"t{n}" for n in range(1, 8))]
SOURCES += [side + suit for side in ("up", "down") for suit in "CDHS"]
TARGETS = ["up", "down", *(f"t{n}" for n in range(1, 8))]
SINGLE = ["draw", "redeal", *(f"{source}-{target}" for source in SOURCES for target in TARGETS)]


def piles_of(position):
    homes = [foundation(position, side, suit) for side in ("up", "down") for suit in "CDSH"]
    piles = [position.stock, position.waste, position.reserve, *homes, *position.tableau]
    return [[bits([card], position.base) for card in pile] for pile in piles]


@cache
def outcomes(position):
    """Without a limit to the passes, which `check` counts and `play` does not."""
    position = replace(position, rules=replace(position.rules, passes=None), redeals=None)
    return {move: piles_of(position.play(move)) for move in position.legal_moves()}


@pytest.mark.parametrize("count", [300, slow(2000)])
def test_the_same_moves_are_legal_and_do_the_same(count):
    for position in positions(count):
        rules, piles, _, _ = checker.read_position(position.to_dict())
        assert piles == piles_of(position)
        assert checker.is_won(piles) == position.is_won
        runs = [f"{source}-{target}:2" for source in ("w", "r", "upH") for target in TARGETS]
        for number, column in enumerate(position.tableau, 1):
            runs += [f"t{number}-{to}:{n + 2}" for to in TARGETS for n in range(len(column))]
        accepted = {}
        for move in SINGLE + runs:
            after = list(map(list, piles))
            try:
                checker.play(rules, after, *checker.read_move(move))
            except ValueError:
                continue
            accepted[move] = after
        assert accepted == outcomes(position), str(position)


def test_no_other_numbers_make_a_move():
    """The compiled replay passes numbers, which no notation has limited."""
    for position in positions(300)[:40]:
        rules, piles, _, _ = checker.read_position(position.to_dict())
        legal = {checker.read_move(move): after for move, after in outcomes(position).items()}
        for source, target, size in product(range(-2, 20), range(-2, 20), (-1, 0, 1)):
            after = list(map(list, piles)) + [[] for _ in range(9)]
            try:
                checker.play(rules, after, source, target, size)
            except ValueError:
                continue
            assert after[: len(piles)] == legal[source, target, size]


def test_the_games_are_those_of_the_plain_engine():
    assert checker.GAMES.keys() - {"canfield"} == GAMES.keys()
    for game in GAMES:
        assert checker.every_rule({"game": game}) == Rules(game=game).to_dict()
    assert checker.every_rule({}) == Rules().to_dict()
    assert checker.GAMES["canfield"] == checker.GAMES["canfield-solvitaire"]


def test_the_same_mixes_of_rules_make_sense():
    choices = {
        "start": ["none", "first", "aces", "twos"],
        "up_only": [False, True],
        "any_space": [False, True],
        "meet": [None, 0, 9, 13],
    }
    for values in product(*choices.values()):
        stated = dict(zip(choices, values, strict=True))
        is_read = is_accepted(checker.read_rules, checker.every_rule(stated), ValueError)
        assert is_read == is_accepted(rules_from, stated, InputError), stated


@pytest.mark.parametrize("game", GAMES)
def test_a_start_has_its_own_base_and_keeps_its_cards_at_home(game):
    rules = {"game": game, "reserve": 0}
    for base, at_home in product("A2K", (0, 1, 13)):
        stock = [] if at_home == 13 else [card_at(n, "C", base) for n in range(at_home, 13)]
        data = {"tableau": [[]] * Rules(game=game).columns, "stock": stock, "rules": rules}
        data |= {"base": base, "up": {"C": at_home, "D": 13, "H": 13, "S": 13}}
        assert is_accepted(checker.read_position, data, ValueError) == is_valid(data), data


def test_every_notation_is_read_and_nothing_like_one():
    assert len({checker.read_move(move) for move in map(str, MOVES)}) == len(MOVES)
    wrong = ["t1-t2:1", "t1-t2:60", "t1-t2:02", "t0-t1", "t8-t1", "up-t1", "w-upH", "w-r", "W-up"]
    for move in (*wrong, "w-up\n", " draw", "t\u0661-up", ""):
        with pytest.raises(ValueError, match="move"):
            checker.read_move(move)


def endgame(**rules):
    """Won by the Kings of hearts and spades in turn, of which the second lies under the first."""
    up = {"C": 13, "D": 13, "H": 12, "S": 12}
    data = {"tableau": [[]] * 4, "waste": ["KS", "KH"], "up": up, "rules": rules}
    return Position.from_dict(data)


def win(position, moves):
    return checker.check(heading(position, "winnable") | {"moves": moves.split()})


def test_a_win_must_send_the_last_card_home():
    assert win(endgame(), "w-up w-down") == "winnable"
    assert win(endgame(), "w-up redeal draw w-up") == "winnable"
    with pytest.raises(ValueError, match="after the last move: some cards are not at home"):
        win(endgame(), "w-up")
    with pytest.raises(ValueError, match="move 3: the pile has too few cards"):
        win(endgame(), "w-up w-up w-up")


@pytest.mark.parametrize(("passes", "left"), [(1, 0), (3, 2), (3, 1), (3, 0)])
def test_a_win_has_only_the_redeals_that_are_left(passes, left):
    position = replace(endgame(passes=passes), redeals=left)
    assert win(position, "redeal draw " * left + "w-up w-up") == "winnable"
    with pytest.raises(ValueError, match=f"move {2 * left + 1}: no redeal is left"):
        win(position, "redeal draw " * (left + 1) + "w-up w-up")


def damaged(rng, data):
    """The JSON form with one thing changed, which may or may not leave it valid."""
    data = {"rules": {}, "down": {}} | data
    piles = [data["reserve"], data["stock"], data["waste"], *data["tableau"]]
    one, other = rng.choice(piles), rng.choice(piles)
    side, suit = rng.choice(["up", "down"]), rng.choice("CDHS")
    match rng.randrange(8):
        case 0 | 1 if one:
            other.insert(rng.choice([0, len(other)]), one.pop())
        case 2:
            one[-1:] = rng.sample(DECK, rng.randrange(3))
        case 3:
            data[side][suit] = data[side].get(suit, 0) + rng.choice([-1, 1])
        case 4 if data["up"][suit] + data["down"].get(suit, 0) == 13:
            data["up"][suit] = rng.randrange(14)
            data["down"][suit] = 13 - data["up"][suit]
        case 5:
            data["redeals"] = rng.randint(-1, 3)
        case 6:
            data["base"] = rng.choice("A2K")
        case _:
            name = rng.choice(sorted(SETTINGS))
            data["rules"][name] = rng.choice(SETTINGS[name])
    return data


SETTINGS = {
    "game": [*GAMES, "canfield", "klondike"],
    "build": ["alternate", "any-suit", "same-suit", "any"],
    "draw": [0, 1, 7, 8, True],
    "passes": [0, 1, 2, None, 10**6, 10**6 + 1],
    "reserve": [-1, 0, 1, 2, 12, 14, 20, 21],
    "columns": [0, 1, 3, 5, 7, 8],
    "start": ["none", "first", "aces", "twos", "kings", None],
    "run_moves": ["any", "whole", "none", "some", 0],
    "jokers": [False],
    "meet": [
        *(None, -1, 0, 6, 7, 13, 14, True, [9] * 4, {}, {"C": 9}, dict.fromkeys("CDHSX")),
        *(dict.fromkeys("CDHS") | {suit: n} for suit in "CDHS" for n in (0, 6, 13, 14)),
    ],
    **{name: [False, True, 0, None] for name in (*checker.SWITCHES, "up_only", "open_reserve")},
}


def is_accepted(read, data, error):
    try:
        read(data)
    except error:
        return False
    return True


@cache
def judged_damage(count):
    rng = random.Random(4)
    starts = [*positions(count), *(deal(n, one.rules) for n, one in enumerate(positions(100), 1))]
    damage = [damaged(rng, position.to_dict()) for position in starts for _ in range(4)]
    return [(data, is_valid(data)) for data in damage]


def is_valid(data):
    """The engine can tell the base from a start of Aces or Twos, but the checker must be told."""
    if not is_accepted(Position.from_dict, data, InputError):
        return False
    return "base" in data or not Position.from_dict(data).rules.has_base


@pytest.mark.parametrize("count", [300, slow(2000)])
def test_the_same_positions_are_valid(count):
    for data, expected in judged_damage(count):
        assert is_accepted(checker.read_position, data, ValueError) == expected, data
    assert {expected for _, expected in judged_damage(count)} == {False, True}


@pytest.mark.parametrize("suit", "CDHS")
def test_up_only_allows_no_card_on_a_down_foundation(suit):
    data = {"tableau": [[]] * 4, "up": dict.fromkeys("CDHS", 13) | {suit: 12}, "down": {suit: 1}}
    assert is_accepted(checker.read_position, data, ValueError)
    assert not is_accepted(checker.read_position, data | {"rules": {"up_only": True}}, ValueError)
