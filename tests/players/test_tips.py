"""The player of docs/tips.md does what each tip says, and no more."""

import pytest

from lafayette import Game, Position, Rules, autoplay, deal
from lafayette._players.tips_player import TipsPlayer

QUIET = {"reserve": "QH", "one": "8C", "two": "5S", "stock": "QD", "up": (3, 3, 3, 3)}


def view(**changes):
    """A table on which nothing can move but for the changes. It leaves out most of the deck."""
    piles = QUIET | changes
    reserve, one, two, stock = (
        tuple(piles[name].split()) for name in ("reserve", "one", "two", "stock")
    )
    tableau = one, two, ("TC",), ("TS",)
    return Position(
        ("??", *reserve), tableau, stock[::-1], (), piles["up"], (0,) * 4, rules=Rules(draw=1)
    )


def card_moves_and_passes(player, table):
    moves = player.moves(table)
    Game(table, moves)
    return " ".join(move for move in moves if move.target), moves.count("redeal")


@pytest.mark.parametrize(
    ("tip", "changes", "with_it", "without"),
    [
        (1, {"two": "4S"}, ("t2-up", 0), ("t2-up", 1)),
        (2, {"reserve": "7H"}, ("r-t1", 0), ("r-t1", 1)),
        (3, {"one": "8C 7D", "two": "8S", "up": (7, 3, 3, 3)}, ("t1-t2 t1-up", 0), ("", 0)),
        (4, {"stock": "7H"}, ("w-t1", 1), ("w-t1", 0)),
        (4, {"stock": "7H", "reserve": "6C"}, ("w-t1", 0), ("w-t1", 0)),
        (5, {"two": "7H"}, ("t2-t1", 1), ("t2-t1", 0)),
        (6, {"reserve": "6C", "up": (3, 7, 3, 3)}, ("upD-t1 r-t1", 2), ("", 0)),
        (7, {"stock": "6C", "up": (3, 7, 3, 3)}, ("upD-t1 w-t1", 2), ("", 0)),
    ],
)
def test_a_tip_gives_its_move_after_its_idle_passes(tip, changes, with_it, without):
    table = view(**changes)
    assert card_moves_and_passes(TipsPlayer(table), table) == with_it
    assert card_moves_and_passes(TipsPlayer(table, without=tip), table) == without


def test_only_with_memory_does_the_order_of_the_stock_count():
    table = view(stock="4C QD 4D")
    players = TipsPlayer(table), TipsPlayer(table, remembers=True)
    assert [player.moves(table).count("draw") for player in players] == [1, 3]


@pytest.mark.slow
def test_the_tips_beat_greed_and_memory_beats_the_tips():
    deals = [deal(seed) for seed in range(32000, 32100)]
    greedy, tips, memory = (
        sum(autoplay(position, player=player).won for position in deals)
        for player in ("greedy", "tips", "tips-with-memory")
    )
    assert greedy < 36 <= tips < memory
