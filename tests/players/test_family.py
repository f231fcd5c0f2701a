"""Hints and players under all ten games."""

import pytest

from lafayette import Game, Rules, autoplay, deal, hint
from lafayette._game.game import after
from lafayette._game.games import GAMES
from lafayette._game.view import view_of
from lafayette._players.shortest_plans import ShortestPlans
from reference_cases import family_cases


@pytest.mark.parametrize("player", ["fair", "greedy", "tips", "tips-with-memory"])
@pytest.mark.parametrize("game", GAMES)
def test_a_player_stops_with_no_card_left_that_could_go_home(game, player):
    start = deal(32002, Rules(game=game))
    played = autoplay(start, player=player)
    end = after(start, played.moves)
    assert played.cards_home == sum(end.up + end.down) == played.to_dict()["cards_home"]
    assert played.won or not any(
        move.target == "up" and move.source[0] in "wrt" for move in end.legal_moves()
    )


def test_an_open_reserve_is_seen_whole():
    start, views = deal(32000, Rules(game="superior-canfield")), []
    autoplay(start, player=views.append)
    assert views[0].reserve == start.reserve
    assert hint(Game(start).view, samples=1).unseen == len(start.stock)


def test_without_the_refill_the_simple_players_fill_a_space_from_the_reserve():
    start = deal(32000, Rules(game="superior-canfield"))
    for player in ("greedy", "tips"):
        game = Game(start, autoplay(start, player=player).moves)
        assert any(
            move.source == "r" and move.target != "up" and not before.tableau[int(move[3]) - 1]
            for before, move in zip(game.positions, game.moves, strict=False)
        )


@pytest.mark.parametrize(("game", "games"), [("casino-canfield", 30), ("rainbow", 8)])
def test_the_fair_player_brings_more_cards_home_than_the_greedy_one(game, games):
    deals = [deal(seed, Rules(game=game)) for seed in range(32000, 32000 + games)]
    fair, greedy = (
        sum(autoplay(start, player=player).cards_home for start in deals)
        for player in ("fair", "greedy")
    )
    assert fair > greedy


def test_the_greedy_player_does_not_spend_a_thousand_idle_passes():
    games = [
        autoplay(deal(32014, Rules(passes=passes)), player="greedy") for passes in (None, 9999)
    ]
    assert games[0].cards_left == games[1].cards_left > 0


@pytest.mark.parametrize("step", [13, pytest.param(1, marks=pytest.mark.slow)])
def test_a_hint_agrees_with_the_reference_verdicts(step):
    """Hiding cards may leave a loss unproved, but can never make a win lost."""
    for position, row in list(family_cases("positions"))[::step]:
        is_lost = row["verdict"] == "unwinnable"
        assert (hint(position).status == "lost") == is_lost
        if not is_lost:
            seen = {*position.reserve[-1:], *position.waste[-1:], *position.stock[::2]}
            view = view_of(position, seen)
            assert hint(view, samples=2).status != "lost"
            search = ShortestPlans(view, 200)
            assert view.is_won or next(iter(search), None) or not search.exhausted
