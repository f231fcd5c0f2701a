"""Hints win games for a player who never sees a covered card of the waste."""

import json
from dataclasses import replace

import pytest

import lafayette
from lafayette import Game, Rules, deal, hint
from lafayette._cli import play as play_command
from lafayette._cli.main import cli
from lafayette._formats.saved_game import from_saved
from lafayette._game.cards import UNSEEN
from lafayette._game.game import after
from lafayette._game.view import view_of
from lafayette._web.api import Api
from lafayette._web.links import game_at, link_to

MOST_HINTS = 200
WASTE_COUNTS = [
    count if count in (5, 6) else pytest.param(count, marks=pytest.mark.slow) for count in range(36)
]


def with_waste(count, seed=32000, rules=None):
    """The deal, with so many cards already turned."""
    dealt = deal(seed, rules)
    cards = dealt.stock[::-1]
    return replace(dealt, waste=cards[:count], stock=cards[count:][::-1])


def top_cards(position):
    return {*position.reserve[-1:], *position.waste[-1:]}


def follow_hints(position, notices=top_cards):
    """Play by hints to the end, remembering what `notices` gives. Returns the last hint."""
    seen, views = notices(position), set()
    while (advice := hint(view := view_of(position, seen), samples=6)).line:
        assert view not in views
        views.add(view)
        for move in advice.line:
            position = position.play(move)
            seen |= notices(position)
    assert (advice.status == "won") == position.is_won
    if advice.status == "lost":
        assert lafayette.solve(position, brief=True, max_nodes=50_000).verdict != "winnable"
    return advice


@pytest.mark.parametrize("count", WASTE_COUNTS)
def test_hints_win_from_each_count_of_the_waste(count):
    assert follow_hints(with_waste(count)).status == "won"


def test_hints_win_for_a_player_who_skips_one_covered_card():
    position = deal(32000)
    skipped = position.stock[-1]

    def notices(position):
        return top_cards(position) | set(position.waste) - {skipped}

    assert follow_hints(position, notices).status == "won"


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        Rules(draw=2),
        Rules(draw=7),
        Rules(passes=2),
        Rules(passes=9),
        Rules(game="canfield-pysolfc"),
        Rules(game="canfield-strict"),
    ],
    ids=str,
)
def test_hints_never_loop_under_other_rules(rules):
    follow_hints(with_waste(4, 32001, rules))


def test_a_covered_card_is_no_reason_to_turn_the_stock():
    position = after(deal(32000), ["draw"] * 12)
    shown = {*position.waste[2::3], *top_cards(position)}
    assert hint(view_of(position, shown), samples=2).line[-1].target


def card_to_name(game, start):
    """The real top card that the game, which began at `start`, is waiting for."""
    real = after(start, game.moves)
    if UNSEEN in game.position.reserve[-1:]:
        return real.reserve[-1]
    return real.waste[-1] if UNSEEN in game.position.waste[-1:] else None


@pytest.mark.slow
@pytest.mark.parametrize("count", range(0, 36, 5))
def test_hints_win_at_the_table(count):
    api, start = Api(), with_waste(count)
    link = link_to(Game.with_real_cards(view_of(start, top_cards(start))))

    def ask(route, **body):
        status, text = api.respond(route, json.dumps({"game": link, **body}))
        assert status == 200, text
        return json.loads(text)

    for _ in range(MOST_HINTS):
        for step in ask("ask", question="hint").get("line", []):
            link = ask("play", command="play", moves=[step["move"]])["link"]
            if card := card_to_name(game_at(link), start):
                link = ask("play", command="name", cards=[card])["link"]
        if game_at(link).position.is_won:
            return
    pytest.fail("the hints did not win")


class Follower:
    """A console that takes every hint of `play`, and names only the top cards."""

    has_person = False

    def __init__(self, start, saved):
        self.start, self.saved, self.hints = start, saved, 0

    def read(self, question, words, *, offer=False):
        if not self.saved.exists():
            return f"save {self.saved}"
        self.game = from_saved(json.loads(self.saved.read_text()))
        if self.game.position.is_won or self.hints > MOST_HINTS:
            raise EOFError
        if card := card_to_name(self.game, self.start):
            return card
        self.hints += 1
        return "y" if offer else "hint"


@pytest.mark.parametrize("count", WASTE_COUNTS[1::5])
def test_hints_win_in_the_terminal(count, tmp_path, monkeypatch):
    start = with_waste(count)
    (table := tmp_path / "table.txt").write_text(str(view_of(start, top_cards(start))))
    follower = Follower(start, tmp_path / "game.json")
    monkeypatch.setattr(play_command, "open_console", lambda **_: follower)
    cli.main(["play", "--position", str(table)], standalone_mode=False)
    assert follower.game.position.is_won
