"""Playing at the table in a real browser, with the solver beside it."""

import json
import re
from itertools import combinations
from urllib.parse import urlsplit

import pytest

import lafayette
from analysis.critical import CRITICAL
from lafayette import Game, Position, Rules
from lafayette._game.cards import pretty
from lafayette._game.games import GAMES
from lafayette._game.position import moved_cards
from naive import naive_verdict
from serving import serving, twins
from web.tabletop import (
    BESIDE,
    DESK,
    ON_ITS_SIDE,
    PHONE,
    RUN,
    laid_out,
    nearly_won,
    only_with_serve,
    steps_of_a_win,
)


def test_a_whole_game_by_dragging_with_a_reload(visit):
    game, steps = steps_of_a_win(32000)
    table = visit(game)
    for number, (_, card, target, played) in enumerate(steps):
        if card:
            table.drag(card, target, miss=(20, 15))
        else:
            table.page.mouse.click(*table.spot("stock"))
        table.wait_for_moves(played)
        if number == 30:
            table.reload()
    table.wait("#won >> text=You won")


def test_the_end_of_a_game_of_canfield_by_touch(visit):
    game, steps = steps_of_a_win(32003, game="canfield-solvitaire")
    game.play_all(steps[-51][3])
    table = visit(game, PHONE, has_touch=True, is_mobile=True)
    for _, card, target, played in steps[-50:]:
        table.page.touchscreen.tap(60, 20)  # Or two taps on one spot would be a double tap.
        if table.page.is_visible("#offers >> text=Finish"):
            break
        table.page.touchscreen.tap(*table.spot(card or "stock"))
        if table.offers_a_choice(played):
            table.page.touchscreen.tap(*table.spot(target))
        table.wait_for_moves(played)
    table.page.tap("#offers >> text=Finish")
    table.says("Won")
    assert table.game.position.is_won


@only_with_serve
def test_a_whole_game_by_keyboard(visit):
    game, steps = steps_of_a_win(32000)
    table = visit(game)
    for move, card, _, played in steps:
        table.page.keyboard.press(move.source[-1] if card else "d")
        if table.offers_a_choice(played):
            place = move.target.replace("t", "column ").capitalize()
            while not table.page.inner_text(":focus").endswith(place):
                table.page.keyboard.press("ArrowRight")
            table.page.keyboard.press("Enter")
        table.wait_for_moves(played)
    table.says("Won")


def test_arrows_go_among_the_piles_and_a_screen_reader_is_told(visit):
    table = visit()
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"]:
        table.page.keyboard.press(key)
    assert table.page.get_attribute(":focus", "aria-label") == "Column 1: Ace of clubs"
    table.page.keyboard.press("Enter")
    table.wait_for_moves(["t1-up"])
    assert table.page.get_attribute(":focus", "aria-label") == "Column 1: 9 of diamonds"
    told = table.page.locator("body").aria_snapshot()
    assert "You played the Ace of clubs up from column 1" in told
    assert "Up foundation of clubs, from A to K: Ace of clubs" in told
    assert not re.search("[♣♦♥♠]", told)


def test_a_card_with_several_moves_shows_them_and_a_refusal_says_why(visit):
    table = visit(Game(laid_out([RUN[:5], *BESIDE])))
    table.page.mouse.click(*table.spot("7C"))
    table.says("Where does the 7♣")
    assert (table.marked(), table.marked(".target")) == (["7C"], ["8D", "8H"])
    table.page.keyboard.press("Escape")
    table.drag("9C", "upC")
    table.says("not free to move")
    table.drag("8H", "t1")
    table.wait_for_moves(["t4-t1"])
    table.drag("9S", "r")
    table.says("No card is ever put on the reserve")


def test_a_finger_drags_a_run(visit):
    table = visit(Game(laid_out([["TD"], *BESIDE])), PHONE, has_touch=True, is_mobile=True)
    finger = table.page.context.new_cdp_session(table.page)
    (x, y), (to_x, to_y) = table.spot("9C"), table.spot("t1")
    path = {"touchStart": [{"x": x, "y": y}], "touchMove": [{"x": to_x, "y": to_y + 70}]}
    for kind, points in (path | {"touchEnd": []}).items():
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    table.wait_for_moves(["t4-t1:2"])


@only_with_serve
def test_quick_input_is_all_played_while_cards_fly_and_the_server_lags(visit):
    table, held = visit(reduced_motion="no-preference"), []
    table.page.route("**/api/play", lambda route: held.append(route), times=1)
    for name in ("stock", "stock", "w", "t1"):
        table.page.mouse.click(*table.spot(name))
    table.page.keyboard.type("dzd")
    assert not table.game.moves
    held[0].continue_()
    table.wait_for_moves(["draw", "draw", "w-down", "t1-up", "draw"])


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_cards_fly_unless_motion_is_reduced(visit, motion):
    table = visit(reduced_motion=motion)
    table.page.evaluate("() => { Element.prototype.animate = () => window.flew = true }")
    table.page.keyboard.press("1")
    table.wait_for_moves(["t1-up"])
    assert table.page.evaluate("window.flew ?? false") == (motion != "reduce")


@only_with_serve
def test_a_closed_tab_and_a_lost_server_lose_nothing(visit):
    with serving(32000) as first:
        table = visit("", at=first.address)
        table.page.keyboard.type("1ddz")
        table.page.wait_for_url("**undone=draw")
        later = visit("", at=first.address, tab_of=table)
        table.page.close()
        assert later.game.moves == ["t1-up", "draw"]
    later.page.keyboard.press("y")
    later.wait("#offline")
    with serving(port=urlsplit(first.address).port):
        later.wait_for_moves(["t1-up", "draw", "draw"])
        assert not later.page.is_visible("#offline")


@only_with_serve
def test_twin_deals_send_the_same_and_nothing_unseen(visit, tmp_path):
    *deals, hidden = twins()
    transcripts = []
    for position in deals:
        (tmp_path / "deal.json").write_text(json.dumps(position.to_dict()))
        with serving("--position", tmp_path / "deal.json") as process:
            table, replies = visit("", at=process.address), []
            tab = table.page
            tab.on("response", lambda reply, to=replies: "/api/" in reply.url and to.append(reply))
            table.reload()
            tab.keyboard.type("dd1dzh")
            table.says("Hint")
            text = "\n".join([*(reply.text() for reply in replies), tab.inner_html("main")])
            transcripts.append(re.sub(r'cards=[\w-]+|"(deal|run)":"\w+"', "", text))
    assert transcripts[0] == transcripts[1]
    assert not [card for card in hidden if f'"{card}"' in text or f" {pretty(card)}" in text]


def thrown_away():
    return next(
        (position, move)
        for position in CRITICAL
        for move in position.legal_moves()
        if move.target and naive_verdict(position.play(move)) == "unwinnable"
    )


def test_the_verdict_follows_the_game_and_leads_back_to_the_losing_move(visit):
    position, move = thrown_away()
    table = visit(Game(position, [move]))
    assert not table.page.inner_text("#verdict")
    table.page.click("#watch-verdict")
    table.wait("#verdict >> text=Lost")
    table.page.click("#ask-review")
    table.page.click("text=Go back to just before it")
    table.wait("#verdict >> text=Can be won")
    table.says("Do not")
    assert table.marked(".lf-fatal") == [moved_cards(position, move)[0]]
    table.page.click("#watch-moves")
    table.wait("#kept >> text=Loses")
    assert moved_cards(position, move)[0] in table.marked("[data-keeps]:not([data-keeps=winnable])")


@only_with_serve
def test_a_late_answer_is_not_shown_for_a_later_position(visit):
    position, move = thrown_away()
    game, held = Game(position, [move]), []
    game.undo()
    table = visit(game)
    table.page.route("**/api/ask", lambda route: held.append((route, route.fetch())), times=2)
    table.page.click("#watch-verdict")
    table.page.click("#hint")
    while len(held) < 2:
        table.page.wait_for_timeout(20)
    table.page.click("#redo")
    table.wait("#verdict >> text=Lost")
    for route, reply in held:
        route.fulfill(response=reply)
    table.page.click("#open-menu")
    table.wait("#menu")
    assert table.page.inner_text("#verdict") == "Lost"
    assert "Hint" not in table.page.inner_text("#message")


def test_a_hint_is_shown_on_the_cards_and_played(visit):
    moves = [*["draw"] * 12, "t1-up"]
    game = Game(lafayette.deal(32000), moves, seed=32000)
    line = lafayette.hint(game.view).line
    table = visit(game)
    table.page.keyboard.press("h")
    table.says("Hint")
    assert len(table.marked()) == 1
    table.page.keyboard.press("p")
    first = next((index for index, move in enumerate(line, 1) if move.target), len(line))
    table.wait_for_moves(moves + line[:first])


def test_the_win_is_played_out_at_the_players_pace(visit):
    game = nearly_won()
    table = visit(game, PHONE)
    table.page.click("#show-solver")
    table.page.click("#ask-win")
    made = sum(bool(move.target) for move in game.moves)
    table.says(f"Move {made + 1} of")
    table.page.click("#answer >> text=Next")
    table.says(f"Move {made + 2} of")
    table.page.click("#answer >> text=Back")
    table.says(f"Move {made + 1} of")
    table.page.locator("#pace").fill("4")
    table.page.click("#run")
    table.wait("#won >> text=You won")


def test_a_loss_and_the_heights_are_pictured(visit):
    table = visit("deal=32026")
    table.page.click("#ask-loss")
    table.wait(".lf-notes")
    for card in ("5S", "AS", "2S"):
        assert table.page.is_visible(f"#answer .turns .lf-marked[data-card='{card}']")
    table.open("deal=32000")
    table.page.click("#ask-heights")
    table.wait(".lf-heights td.winnable")
    assert table.page.locator(".lf-heights td").count() == 4 * 14
    assert "“?” says" in table.page.inner_text("#answer")


def test_it_says_when_no_move_is_left(visit):
    stock = ["3C", "4C", "5C"]
    homes = {"up": {"C": 0, "D": 13, "H": 13, "S": 13}, "down": {"C": 6}}
    position = {"tableau": [["2C"]], "reserve": ["AC", "7C", "6C"], "stock": stock, **homes}
    table = visit(Game(Position.from_dict(position, Rules(columns=1))))
    table.page.keyboard.press("d")
    table.says("stuck")
    table.page.click("#offers >> text=Undo")
    table.wait_for_moves([])


def test_a_deal_and_its_rules_are_chosen_and_read_on_the_page(visit):
    table = visit(size=PHONE)
    page = table.page
    page.click("#new")
    page.fill("#number", "x")
    page.click("#deal")
    table.wait("#deal-fault >> text=Bad seed")
    page.fill("#number", "32001")
    page.click("#rule-choice summary")
    page.select_option("[name=draw]", "1")
    page.select_option("[name=meet]", "by suit")
    page.select_option("[name=meet-C]", "9")
    page.fill("[name=passes]", "2")
    page.uncheck("[name=worry_back]")
    page.click("#deal")
    table.wait("h1 >> text=Deal 32001")
    meet = {"C": 9, "D": None, "H": None, "S": None}
    assert table.game.start.rules == Rules(draw=1, passes=2, worry_back=False, meet=meet)
    page.keyboard.press("?")
    table.wait("#rule-lines >> text=2 passes")
    page.click("#change-rules")
    page.select_option("[name=game]", '"rainfall"')
    page.fill("[name=passes]", "2")
    page.click("#deal")
    table.wait("h1 >> text=Rainfall with 2 passes")
    assert table.game.start == lafayette.deal(32001, Rules(game="rainfall", passes=2))
    page.evaluate("history.go(-2)")
    table.wait("h1 >> text=Deal 32000")


def test_it_saves_and_opens_the_games_of_play(visit, cli, tmp_path):
    table = visit("deal=32000&moves=t1-up")
    table.page.click("#open-menu")
    with table.page.expect_download() as saving:
        table.page.click("#save")
    saving.value.save_as(tmp_path / "g.json")
    assert cli("play", "--moves", "g.json", stdin="draw\nquit\n").returncode == 0
    table.page.set_input_files("#file", tmp_path / "g.json")
    table.wait_for_moves(["t1-up", "draw"])
    table.page.click("#open-menu")
    table.page.click("#restart")
    table.wait_for_moves([])


def test_the_best_score_is_shown_and_can_be_played(visit):
    table = visit("deal=32000&game=casino-canfield")
    best = lafayette.solve(table.game.position, score=True)
    assert not table.page.is_visible("#ask-heights")
    table.page.click("#ask-score")
    table.wait(f"#answer >> text=best score is {best.most_home} of 52")
    table.page.locator("#pace").fill("4")
    table.page.click("#answer >> text=Next")
    table.until("link().get('moves')")
    assert table.game.moves == best.score_moves[: len(table.game.moves)]
    table.open(Game(table.game.start, best.score_moves, seed=32000))
    assert table.page.inner_text("#score") == f"{best.most_home} home"


def test_an_open_reserve_shows_whole_and_its_top_card_fills_a_space_by_hand(visit):
    data = lafayette.deal(32001, Rules(game="superior-canfield")).to_dict()
    data["tableau"][1], data["up"] = [], {"C": 1, "S": 4}
    for name in ("reserve", "stock"):
        data[name] = [card for card in data[name] if card not in ("4S", "5S", "6S")]
    table = visit(Game(Position.from_dict(data)))
    assert table.marked("[data-in=r]:not(.lf-back, .buried)") == sorted(data["reserve"])
    table.page.mouse.click(*table.spot(data["reserve"][3]))
    table.says("Only the top card of the reserve")
    table.drag(data["reserve"][-1], "t2")
    table.wait_for_moves(["r-t2"])


def test_a_stored_canfield_opens_as_solvitaires(visit):
    old_rules = {"game": "canfield", "draw": 3, "worry_back": False, "any_space": True}
    old = {"link": "v=1&deal=32003&game=canfield&moves=draw", "deal": "0", "rules": old_rules}
    old |= {"dealName": "Deal 32003", "rulesName": "Canfield", "cardMoves": 0, "status": "open"}
    table = visit("", script=f"localStorage['lafayette-1-games'] = {json.dumps(json.dumps([old]))}")
    assert (table.game.start.rules, table.game.moves) == (
        Rules(game="canfield-solvitaire"),
        ["draw"],
    )
    assert "Solvitaire" in table.page.inner_text("#rules-name")


@pytest.mark.parametrize("size", [PHONE, ON_ITS_SIDE, DESK])
def test_the_whole_table_is_in_sight_and_no_two_piles_touch(visit, size):
    boxes = "all => all.map(element => element.getBoundingClientRect().toJSON())"
    others = [["5D"], ["5C"], ["KD"]]
    games = [
        Game(laid_out([RUN, ["7C"], ["8D"], ["8C"]]), ["draw"]),
        Game(laid_out([["7C"], ["8D"], ["8C"], *others, RUN], Rules(columns=7, draw=7)), ["draw"]),
        *(f"deal=1&moves=draw&{rules}" for rules in ("columns=1", "columns=5", "columns=6")),
        "deal=1&moves=draw&game=canfield&columns=7",
        "deal=1&moves=draw&game=canfield&passes=3",
        *(f"deal=1&moves=draw&game={game}" for game in GAMES),
        *(f"deal=1&open_reserve=true&reserve=20&columns={columns}" for columns in (4, 7)),
        Game(
            laid_out(
                [
                    RUN + [rank + "DC"[n % 2] for n, rank in enumerate("KQJT9")],
                    ["7C"],
                    ["8D"],
                    ["8C"],
                ],
                Rules(wrap=True),
            )
        ),
    ]
    table = visit(size=size)
    for game in games:
        table.open(game)
        assert "does not open" not in table.page.inner_text("#message")
        [board] = table.page.locator("#board").evaluate_all(boxes)
        for box in table.page.locator("#board .lf-card, .caption").evaluate_all(boxes):
            assert board["left"] <= box["left"] <= box["right"] <= board["right"]
            assert board["top"] <= box["top"] <= box["bottom"] <= board["bottom"] <= size[1]
        piles = table.page.locator(".pile").evaluate_all(boxes)
        captions = table.page.locator(".caption").evaluate_all(boxes)
        for a, b in [*combinations(piles, 2), *combinations(captions, 2)]:
            across, down = ("left", "right"), ("top", "bottom")
            assert any(a[to] <= b[at] or b[to] <= a[at] for at, to in (across, down))
        assert min(pile["width"] for pile in piles) >= (24 if size == ON_ITS_SIDE else 32)
