"""No move that the player did not mean, and no game that gets lost."""

import json
import re

import pytest

import lafayette
from lafayette import Game, Rules
from serving import serving
from web.tabletop import BESIDE, PHONE, RUN, laid_out, nearly_won, only_with_serve

FOUR_TURNS = ["draw"] * 4


def test_a_double_click_is_one_move_and_goes_home_if_it_can(visit):
    table = visit(Game(lafayette.deal(32018), FOUR_TURNS, seed=32018))
    table.page.mouse.dblclick(*table.spot("KD"))
    table.settle()
    assert table.game.moves == [*FOUR_TURNS, "w-down"]
    assert not table.page.is_visible("#message.fault")

    table.open(Game(laid_out([["AC"], ["2H"], ["8D"], ["7C"]])))
    table.page.mouse.dblclick(*table.spot("AC"))  # It also fits on the 2♥.
    table.page.mouse.click(*table.spot("stock"), click_count=3)
    table.settle()
    assert table.game.moves == ["t1-up", "draw", "draw", "draw"]

    table.open(Game(laid_out([RUN[:5], *BESIDE])))
    table.page.mouse.dblclick(*table.spot("7C"))
    table.settle()
    assert (table.game.moves, table.marked(".target")) == ([], ["8D", "8H"])


def test_a_double_tap_is_one_move(visit):
    game = Game(lafayette.deal(32018), FOUR_TURNS, seed=32018)
    table = visit(game, PHONE, has_touch=True, is_mobile=True)
    finger, (x, y) = table.page.context.new_cdp_session(table.page), table.spot("KD")
    now = table.page.evaluate("Date.now() / 1000")
    for step, points in enumerate([[{"x": x, "y": y}], [], [{"x": x + 3, "y": y + 3}], []]):
        event = {"type": "touchStart" if points else "touchEnd", "touchPoints": points}
        finger.send("Input.dispatchTouchEvent", event | {"timestamp": now + step * 0.08})
    table.settle()
    assert table.game.moves == [*FOUR_TURNS, "w-down"]


def test_a_hit_on_a_pile_that_refuses_is_refused_and_a_near_miss_is_forgiven(visit):
    table = visit(Game(laid_out([["AC"], ["7C"], ["8D"], ["QS"]])))
    for card, pile, reason in [
        ("7C", "t4", "does not go on the Q♠"),
        ("AC", "upD", "takes only diamonds"),
        ("AC", "downC", "it takes the K♣"),
    ]:
        table.drag(card, pile)
        table.says(re.compile(reason))
    assert not table.game.moves
    width = table.page.locator("[data-pile=t3]").bounding_box()["width"]
    table.drag("7C", "t3", miss=(0.62 * width, 0))
    table.wait_for_moves(["t2-t3"])


def test_tabbing_to_deal_keeps_the_choice(visit):
    table = visit()
    table.new("winnable")
    table.page.focus("[value=winnable]")
    while not table.page.locator("#deal:focus").count():
        table.page.keyboard.press("Tab")
    assert table.page.is_checked("[value=winnable]")
    table.page.keyboard.press("Enter")
    table.until("link().get('deal') !== '32000'")
    assert lafayette.solve(table.game.start, brief=True).verdict == "winnable"


def test_new_deals_another_deal_after_one_by_number_or_a_change_of_rules(visit):
    table = visit()
    table.new()
    table.page.fill("#number", "32001")
    table.page.click("#deal")
    table.wait("h1 >> text=Deal 32001")
    for change_rules in (False, True):
        seed = table.game.seed
        if change_rules:
            table.page.click("#help")
            table.page.click("#change-rules")
            table.page.select_option("[name=draw]", "1")
            table.page.click("#deal")
            table.until("link().get('draw') === '1'")
            assert table.game.seed == seed
        table.new()
        table.page.click("#deal")
        table.until("link().get('deal') !== value", str(seed))


@only_with_serve
def test_closing_the_dialog_cancels_the_dealing(visit):
    table, held = visit(), []
    table.page.route("**/api/pick", lambda route: held.append(route))
    table.new("winnable")
    with table.page.expect_request("**/api/pick"):
        table.page.click("#deal")
    with table.page.expect_event("requestfailed"):
        table.page.keyboard.press("Escape")
    table.page.keyboard.press("1")
    table.wait_for_moves(["t1-up"])
    assert table.game.seed == 32000


@pytest.mark.parametrize("typed", ["0", "1.5"])
def test_a_bad_rule_in_the_folded_form_is_named_and_shown(visit, typed):
    table = visit()
    table.new()
    table.page.click("#rule-choice summary")
    table.page.fill("[name=passes]", typed)
    table.page.click("#rule-choice summary")
    table.page.click("#deal")
    table.wait("[name=passes]")
    assert "Passes must be a number from 1" in table.page.inner_text("#deal-fault")
    assert table.game.seed == 32000


def test_untouched_deals_push_no_game_off_the_list(visit):
    table = visit("deal=32000&moves=t1-up")
    for seed in range(1, 33):
        table.open(f"deal={seed}")
    table.menu()
    assert table.page.locator("#recent a").all_inner_texts() == ["Deal 32000, Lafayette: 1 move"]


def test_undo_takes_back_a_restart_a_finish_and_a_hint_whole(visit):
    table = visit("deal=32000&moves=t1-up.draw")
    table.menu("#restart")
    table.wait_for_moves([])
    table.reload()
    table.page.keyboard.type("dzz")
    table.wait_for_moves(["t1-up", "draw"])

    table.open(game := nearly_won(moves_left=4))
    table.page.click("#offers >> text=Finish")
    table.says("Won")
    table.page.click("#undo")
    table.settle()
    assert table.game.moves == game.moves
    table.page.click("#redo")
    table.says("Won")

    table.open("deal=32002")
    line = lafayette.hint(table.game.view).line
    assert line[:2] == ["draw", "draw"]
    table.page.keyboard.press("h")
    table.page.click("#offers >> text=Play it")
    table.wait_for_moves(line)
    table.page.click("#undo")
    table.settle()
    assert not table.game.moves


@only_with_serve
def test_serve_opens_the_deal_as_given_and_offers_an_earlier_game_of_it(visit):
    earlier = visit("deal=32000&moves=t1-up")
    games = earlier.page.evaluate("localStorage['lafayette-1-games']")
    with serving(32000) as process:
        script = f"localStorage['lafayette-1-games'] = {json.dumps(games)}"
        table = visit("", at=process.address, script=script)
        assert not table.game.moves
        table.page.click("#offers >> text=Go on with it")
        table.wait_for_moves(["t1-up"])


@only_with_serve
def test_serve_fills_in_a_table_from_its_seed(visit, tmp_path):
    game = Game(lafayette.deal(32009), ["draw", "draw"])
    (tmp_path / "table.txt").write_text(game.view.to_text())
    with serving(32009, "--position", tmp_path / "table.txt") as process:
        table = visit("", at=process.address)
        table.page.keyboard.press("d")
        table.until("link().get('moves')")
        assert table.game.position == game.position.play("draw")
        assert not table.page.is_visible("#naming")


def test_an_older_safari_plays_the_deal_that_it_shows(visit):
    script = """delete AbortSignal.any; delete AbortSignal.timeout;
        for (const name of ["pushState", "replaceState"]) {
            const real = history[name].bind(history);
            history[name] = (...given) => {
                if (window.isThrottled) throw new DOMException("too often", "SecurityError");
                real(...given);
            };
        }"""
    table = visit("deal=1", script=script)
    table.page.evaluate("window.isThrottled = true")
    table.new()
    table.page.fill("#number", "32000")
    table.page.click("#deal")
    table.wait("h1 >> text=Deal 32000")
    table.page.keyboard.press("1")
    table.says("A♣")
    table.page.evaluate("window.isThrottled = false")
    table.wait_for_moves(["t1-up"])
    table.page.evaluate("history.back()")
    table.wait("h1 >> text='Deal 1'")


@only_with_serve
def test_a_browser_that_cannot_run_the_table_is_told_which_can(page, address):
    page.route("**/hands.js", lambda route: route.fulfill(body="(", content_type="text/javascript"))
    page.goto(address)
    page.wait_for_selector("#loading >> text=could not be loaded")
    assert "Safari 16.4" in page.inner_text("#loading")


def test_keys_work_on_cyrillic_and_azerty_layouts(visit):
    table = visit()
    press = """([key, code]) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }))"""
    for key, code in [("&", "Digit1"), ("в", "KeyD"), ("в", "KeyD"), ("z", "KeyW"), ("a", "KeyD")]:
        table.page.evaluate(press, [key, code])
    table.settle()
    assert (table.game.moves, table.game.undone) == (["t1-up", "draw"], ["draw"])


def test_a_won_game_takes_no_more_moves_and_is_not_called_winnable(visit):
    table = visit(game := nearly_won(moves_left=0))
    for pile in ("upC", "upH", "downS", "stock"):
        table.page.mouse.click(*table.spot(pile))
    table.page.click("#ask-loss")
    table.wait("#answer >> text=The game is won.")
    assert table.game.moves == game.moves


def test_moves_are_told_in_the_past_and_errors_in_a_players_words(visit, tmp_path):
    table = visit()
    table.page.keyboard.press("d")
    table.says("You turned the stock.")
    table.open("deal=32000&moves=r-t4")
    table.says("the 9♦")
    assert "r-t4" not in table.page.inner_text("#message")
    (tmp_path / "cut.json").write_text('{"kind": "saved ga')
    table.page.set_input_files("#file", tmp_path / "cut.json")
    table.says("damaged or cut short")


def test_on_a_small_phone_no_text_is_cut_off(visit):
    table = visit(size=PHONE)
    table.page.click("#show-solver")
    table.page.click("#watch-verdict")
    cut_off = """all => all
        .filter(e => e.scrollHeight > e.clientHeight + 2 || e.scrollWidth > e.clientWidth + 1)
        .map(e => e.id)"""
    parts = table.page.locator("h1, #memory, #solver, #message, #offers, nav button")
    assert not parts.evaluate_all(cut_off)
    table.page.click("#show-memory")
    for draw in (1, 2, 3, 7):
        rules = Rules(draw=draw, reserve=0, build="any-suit", any_space=True, transfer=False)
        turns = ["draw"] * -(-48 // draw) + ["redeal", "draw"]
        table.open(Game(lafayette.deal(32000, rules), turns, seed=32000))
        table.wait("#memory >> text=To come")
        assert not parts.evaluate_all(cut_off)
    table.new()
    assert "fewest cards are blocked" in table.page.text_content("[name=meet]")
