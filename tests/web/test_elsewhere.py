"""Following a game from elsewhere in a real browser: entering, naming, correcting and hints."""

import pytest

import lafayette
from lafayette import Game, Position, Rules
from lafayette._formats.json_form import position_from_dict
from lafayette._game.cards import UNSEEN
from web.tabletop import PHONE

OPENING = Game.with_real_cards(Game(lafayette.deal(32000)).view)  # 9♦; A♣ 9♣ 2♠ 4♥; 6♠ 8♠ 9♠ next.
COLUMNS = {"t1": "9D", "t2": "9C", "t3": "2S", "t4": "4H"}


def open_form(table, *, middle=False, game=None, passes=None):
    table.new("elsewhere", game)
    if passes:
        table.page.click("#rule-choice summary")
        table.page.fill("[name=passes]", str(passes))
    table.page.click("#deal")
    table.wait("#entry")
    if middle:
        table.page.click("#entry-middle")


def play(table):
    table.page.click("#entry-done")
    table.page.wait_for_selector("#entry", state="hidden")


def test_a_game_is_entered_named_and_corrected(visit):
    table = visit(size=PHONE)
    page = table.page
    open_form(table)
    table.pick("entry", "9D AC 9C 2S")
    table.reload()
    page.click("#entry-done")
    table.wait("#entry-prompt >> text=column 4 needs")
    page.click("[data-row=t4]")
    page.keyboard.type("4d")
    play(table)
    page.mouse.click(*table.spot("stock"))
    table.pick("naming", "AC")
    table.says("named already")
    page.click("#message")  # Which fails if the cards to pick from cover it.
    table.pick("naming", "9S 8S")
    page.click("text=I can’t see more")
    table.says("Turned up")
    table.menu("#correct")
    table.pick("naming", "4D 4H")
    table.says("Corrected")
    view = table.game.view
    assert (view.waste, view.tableau) == (("??", "8S", "9S"), lafayette.deal(32000).tableau)

    table.menu("#edit")
    table.enter(up="2H")
    play(table)
    edited = table.game.view
    assert (edited.waste, edited.up, len(edited.stock)) == (view.waste, (0, 0, 2, 0), 30)


@pytest.mark.parametrize("game", ["superior-canfield", "storehouse", "chameleon"])
def test_the_form_follows_the_games_rules(visit, game):
    start = lafayette.deal(32000, Rules(game=game))
    view = Game(start).view
    first = [start.base + "CDHS"[start.up.index(1)]] if sum(start.up) == 1 else []
    reserve = [card for card in view.reserve if card != UNSEEN]
    table = visit()
    open_form(table, game=game)
    table.page.keyboard.type("".join([*first, *reserve, *(card for [card] in view.tableau)]))
    play(table)
    assert table.game.view == view


def test_hints_win_for_a_player_who_sees_only_the_top_of_the_waste(visit):
    real = Position.from_text(
        "reserve (top last): 8D TS 5S\n1: 9D\n2: 9C\n3: 7S\n4: 8H\nup: 7C 6D 6H 4S\n"
        "down: TC TD TH JS\nstock (next first): 7H 9S\nwaste (top last): 8C 8S 9H 7D 6S"
    )
    table = visit()
    open_form(table, middle=True)
    table.enter(r="5S", t1="9D", t2="9C", t3="7S", t4="8H", w="6S")
    table.enter(up="7C 6D 6H 4S", down="TC TD TH JS")
    table.page.fill("[data-row=r] + label input", "2")
    table.page.fill("[data-row=w] + label input", "4")
    play(table)
    for _ in range(100):
        table.settle()
        game = table.game
        if game.position.is_won:
            return
        if table.page.is_visible("#naming"):
            now = Game(real, game.moves).position
            is_reserve = "reserve" in table.page.inner_text("#naming-prompt")
            table.pick("naming", (now.reserve if is_reserve else now.waste)[-1])
            table.settle()
            if table.page.is_visible("text=I can’t see more"):
                table.page.click("text=I can’t see more")
        else:
            table.page.keyboard.press("h")
            table.settle()
            table.page.locator("#message", has_not_text="Thinking").wait_for()
            table.page.keyboard.press("p")
    pytest.fail(f"the hints do not win: {table.page.inner_text('#message')}")


def test_a_correction_ends_the_hint_and_says_what_it_did_or_what_to_do(visit):
    game = OPENING.copy()
    game.play("t1-up")
    game.name(*game.unnamed(), "KD")
    table = visit(game)
    table.page.keyboard.press("h")
    table.says("Hint")
    table.menu("#correct")
    table.pick("naming", "KD 6D")
    table.says("Corrected")
    assert not table.page.is_visible("#offers >> text=Play it")
    assert not table.marked()

    table.menu("#correct")
    table.pick("naming", "9C 4H")
    table.says("changed places")
    table.menu("#correct")
    table.pick("naming", "AC 7C")
    table.says("Pick again")
    assert "t1-up" not in table.page.inner_text("#message")
    table.page.click("#offers >> text=Edit the table")
    table.wait("#entry")


def test_editing_after_undo_keeps_the_named_cards(visit):
    table = visit(OPENING)
    table.page.keyboard.press("d")
    table.pick("naming", "9S 8S 6S")
    table.says("Turned up")
    table.page.click("#undo")
    table.menu("#edit")
    play(table)
    assert table.game.view.stock[-3:] == ("9S", "8S", "6S")


def test_the_form_starts_blank_counts_the_stock_and_plays_what_it_shows(visit):
    table = visit()
    open_form(table, middle=True)
    table.enter(t1="KH")
    table.page.keyboard.press("Escape")
    open_form(table, middle=True, passes=3)
    assert not table.page.locator("#entry-piles .lf-chip").count()
    table.page.click("#entry-earlier")
    table.wait("[data-row=t1] [data-card=KH]")
    table.page.click("#entry-clear")
    table.settle()
    table.enter(r="6S 5S", **COLUMNS, up="AC")
    table.wait("#entry-stock >> text=The stock has 34 cards")
    assert table.page.input_value("#entry-piles > label input") == "2"
    table.page.fill("[data-row=w] + label input", "1.5")
    table.page.click("#entry-done")
    table.wait("#entry-prompt >> text=unknown cards of the waste")
    table.page.fill("[data-row=w] + label input", "")
    play(table)
    view = table.game.view
    assert (view.redeals, view.reserve) == (2, (UNSEEN,) * 12 + ("5S",))


def test_the_prompt_asks_for_the_card_under_one_that_is_known(visit):
    data = OPENING.view.to_dict()
    data["stock"][-2] = "8S"
    table = visit(Game.with_real_cards(position_from_dict(data, {}, allow_unseen=True)))
    table.page.keyboard.press("d")
    table.wait("#naming-prompt >> text=on top of the waste")
    table.pick("naming", "9S")
    table.wait("#naming-prompt >> text=under the 8♠")
    table.pick("naming", "6S")
    table.says("Turned up")
    assert table.game.view.waste == ("6S", "8S", "9S")
