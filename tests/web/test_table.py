"""The table in a real browser."""

import json
import re
from itertools import combinations
from urllib.parse import urlsplit

import pytest

import lafayette
from analysis.critical import CRITICAL
from lafayette import Game, Position, Rules
from lafayette._game.cards import DECK, pretty
from lafayette._game.position import moved_cards
from lafayette._web.links import game_at, link_to
from naive import naive_verdict
from serving import serving, twins

pytestmark = pytest.mark.browser

PHONE, ON_ITS_SIDE, DESK = (360, 640), (640, 360), (1280, 720)
PATIENCE_MS = 60_000

RUN = [rank + "SH"[index % 2] for index, rank in enumerate("KQJT98765432A")]
BESIDE = [["7C"], ["8D"], ["9C", "8H"]]


def laid_out(columns, rules=None):
    rest = [card for card in DECK if not any(card in column for column in columns)]
    return Position.from_dict({"tableau": columns, "reserve": rest[:13], "stock": rest[13:]}, rules)


@pytest.fixture(scope="module")
def address():
    with serving() as process:
        yield process.address


class Table:
    """A tab with the table in it. It finds cards where a player would see them come to rest."""

    def __init__(self, page):
        self.page = page

    def wait(self, selector):
        return self.page.wait_for_selector(selector)

    def wait_for_moves(self, moves):
        """Until the address holds just these moves."""
        wait = """async moves => {
            const played = () => new URLSearchParams(location.hash.slice(1)).get("moves") ?? "";
            for (let tries = 0; played() !== moves && tries < 12000; tries++) {
                await new Promise(resume => setTimeout(resume, 5));
            }
            return played();
        }"""
        assert self.page.evaluate(wait, ".".join(moves)) == ".".join(moves)

    def says(self, text):
        self.page.locator("#message", has_text=text).wait_for()

    def spot(self, name):
        """The top edge of a card, or the middle of a pile."""
        find = """name => {
            const card = document.querySelector(`#board [data-card="${name}"]`);
            const element = card ?? document.querySelector(`[data-pile="${name}"]`);
            const [x, y] = element.style.translate.split(" ").map(parseFloat);
            const board = document.getElementById("board").getBoundingClientRect();
            const down = card ? 7 : element.offsetHeight / 2;
            return [board.x + x + element.offsetWidth / 2, board.y + y + down];
        }"""
        return self.page.evaluate(find, name)

    def drag(self, card, pile, miss=(0, 0)):
        self.page.mouse.move(*self.spot(card))
        self.page.mouse.down()
        x, y = self.spot(pile)
        self.page.mouse.move(x + miss[0], y + miss[1], steps=2)
        self.page.mouse.up()

    def marked(self, selector=".lf-marked"):
        found = self.page.locator(f"#board {selector}")
        return sorted(found.evaluate_all("all => all.map(e => e.dataset.card)"))

    @property
    def game(self):
        return game_at(urlsplit(self.page.url).fragment)


@pytest.fixture
def visit(page, address):
    """Opens a game, and fails the test if the page errs or asks anything of another host."""
    troubles = []

    def open_table(game="deal=32000", size=DESK, at=address, tab_of=None, **options):
        viewport = {"width": size[0], "height": size[1]}
        options.setdefault("reduced_motion", "reduce")
        browser = page.context.browser
        context = (
            tab_of.page.context if tab_of else browser.new_context(viewport=viewport, **options)
        )
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("pageerror", troubles.append)
        tab.on("request", lambda asked: at in asked.url or troubles.append(asked.url))
        link = link_to(game) if isinstance(game, Game) else game
        tab.goto(f"{at}#{link}" if link else at)
        tab.wait_for_selector(".pile")
        return Table(tab)

    yield open_table
    assert not troubles


def steps_of_a_win(seed, **rules):
    """A game, and each move of a win with its card, its target and the moves played by then."""
    start = lafayette.deal(seed, Rules(**rules))
    game, steps = Game(start), []
    for move in lafayette.solve(start).moves:
        card = next(iter(moved_cards(game.position, move)), None)
        target = move.target + card[1] if move.target in ("up", "down") else move.target
        game.play(move)
        steps.append((move, card, target, game.moves.copy()))
    assert game.position.is_won
    return Game(start, seed=seed), steps


def wait_for_move_or_choice(table, played):
    """Whether the table now offers a choice, rather than having made the move."""
    wait = """async moves => {
        const played = () => new URLSearchParams(location.hash.slice(1)).get("moves");
        for (let tries = 0; tries < 12000 && played() !== moves; tries++) {
            if (document.querySelector("#board .target")) return true;
            await new Promise(resume => setTimeout(resume, 5));
        }
        return false;
    }"""
    return table.page.evaluate(wait, ".".join(played))


def test_a_whole_game_by_dragging_with_a_reload(visit):
    game, steps = steps_of_a_win(32003)
    table = visit(game)
    for number, (_, card, target, played) in enumerate(steps):
        if card:
            table.drag(card, target, miss=(20, -15))
        else:
            table.page.mouse.click(*table.spot("stock"))
        table.wait_for_moves(played)
        if number == 30:
            table.page.reload()
            table.wait(".pile")
    table.wait("#won >> text=You won")


def test_a_whole_game_of_canfield_by_touch(visit):
    game, steps = steps_of_a_win(32003, game="canfield-solvitaire")
    table = visit(game, PHONE, has_touch=True, is_mobile=True)
    for _, card, target, played in steps:
        if table.page.is_visible("#offers >> text=Finish"):
            break
        table.page.touchscreen.tap(*table.spot(card or "stock"))
        if wait_for_move_or_choice(table, played):
            table.page.touchscreen.tap(*table.spot(target))
        table.wait_for_moves(played)
    table.page.tap("#offers >> text=Finish")
    table.says("Won")
    assert table.game.position.is_won


def test_a_whole_game_by_keyboard(visit):
    game, steps = steps_of_a_win(32000)
    table = visit(game)
    for move, card, _, played in steps:
        table.page.keyboard.press(move.source[-1] if card else "d")
        if wait_for_move_or_choice(table, played):
            place = move.target.replace("t", "column ").capitalize()
            while not table.page.inner_text(":focus").endswith(place):
                table.page.keyboard.press("ArrowRight")
            table.page.keyboard.press("Enter")
        table.wait_for_moves(played)
    table.says("Won")


def test_arrows_go_among_the_piles_and_a_screen_reader_is_told(visit):
    table = visit()
    for key in ["Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight"]:
        table.page.keyboard.press(key)
    assert table.page.get_attribute(":focus", "aria-label") == "Column 1: Ace of clubs"
    table.page.keyboard.press("Enter")
    table.wait_for_moves(["t1-up"])
    assert table.page.get_attribute(":focus", "aria-label") == "Column 1: 9 of diamonds"
    told = table.page.locator("body").aria_snapshot()
    assert "play the Ace of clubs up from column 1" in told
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


def test_twin_deals_send_the_same_and_nothing_unseen(page, tmp_path):
    *deals, hidden = twins()
    transcripts = []
    for position in deals:
        (tmp_path / "deal.json").write_text(json.dumps(position.to_dict()))
        with serving("--position", tmp_path / "deal.json") as process:
            tab, replies = page.context.browser.new_page(), []
            tab.set_default_timeout(PATIENCE_MS)
            tab.on(
                "response", lambda reply, into=replies: "/api/" in reply.url and into.append(reply)
            )
            tab.goto(process.address)
            tab.wait_for_selector(".pile")
            tab.keyboard.type("dd1dzh")
            Table(tab).says("Hint")
            text = "\n".join([*(reply.text() for reply in replies), tab.inner_html("main")])
            transcripts.append(re.sub(r'cards=[\w-]+|"deal":"\w+"', "", text))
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
    game, steps = steps_of_a_win(32000)
    table = visit(Game(game.start, steps[-9][3], seed=32000), PHONE)
    table.page.click("#show-solver")
    table.page.click("#ask-win")
    made = sum(bool(card) for _, card, _, _ in steps[:-8])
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
    table.page.evaluate("location.hash = 'deal=32000'")
    table.page.click("#ask-heights")
    table.wait(".lf-heights td.winnable")
    assert table.page.locator(".lf-heights td").count() == 4 * 14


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
    page.check("[name=worry_back]")
    page.click("#deal")
    table.wait("h1 >> text=Deal 32001")
    meet = {"C": 9, "D": None, "H": None, "S": None}
    assert table.game.start.rules == Rules(draw=1, passes=2, worry_back=False, meet=meet)
    page.keyboard.press("?")
    table.wait("#rule-lines >> text=2 passes")
    page.click("#change-rules")
    page.select_option("[name=game]", "Canfield")
    page.click("#deal")
    table.wait("h1 >> text=Canfield")
    assert table.game.start == lafayette.deal(
        32001, Rules(game="canfield-solvitaire", draw=1, passes=2)
    )
    page.go_back()
    page.go_back()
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


def test_a_game_from_elsewhere_is_entered_named_and_corrected(visit):
    table = visit(size=PHONE, has_touch=True)
    page = table.page

    def pick(picker, cards):
        for card in cards.split():
            page.tap(f"#{picker}-picker [data-card='{card}']")

    page.tap("#new")
    page.tap("text=A game from elsewhere")
    page.tap("#deal")
    pick("entry", "9D AC 9C 2S")
    page.reload()
    page.tap("#entry-done")
    table.wait("#entry-prompt >> text=column 4")
    page.tap("[data-row=t4]")
    page.keyboard.type("4d")
    page.tap("#entry-done")
    table.wait("h1 >> text=Your cards")
    page.touchscreen.tap(*table.spot("stock"))
    pick("naming", "AC")
    table.says("named already")
    page.click("#message")  # Which fails if the cards to pick from cover it.
    pick("naming", "9S 8S")
    page.tap("text=I can’t see more")
    table.says("Turned up")
    page.tap("#open-menu")
    page.tap("#correct")
    pick("naming", "4D 4H")
    table.says("Corrected")
    view = table.game.view
    assert (view.waste, view.tableau) == (("??", "8S", "9S"), lafayette.deal(32000).tableau)

    page.tap("#open-menu")
    page.tap("#edit")
    page.tap("[data-row=up]")
    pick("entry", "2H")
    page.tap("#entry-done")
    table.wait("#board [data-card='2H']")
    edited = table.game.view
    assert (edited.waste, edited.up, len(edited.stock)) == (view.waste, (0, 0, 2, 0), 30)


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
    ]
    for game in games:
        table = visit(game, size)
        [board] = table.page.locator("#board").evaluate_all(boxes)
        for box in table.page.locator(".lf-card, .caption").evaluate_all(boxes):
            assert board["left"] <= box["left"] <= box["right"] <= board["right"]
            assert board["top"] <= box["top"] <= box["bottom"] <= board["bottom"] <= size[1]
        piles = table.page.locator(".pile").evaluate_all(boxes)
        captions = table.page.locator(".caption").evaluate_all(boxes)
        for a, b in [*combinations(piles, 2), *combinations(captions, 2)]:
            across, down = ("left", "right"), ("top", "bottom")
            assert any(a[to] <= b[at] or b[to] <= a[at] for at, to in (across, down))
        assert min(pile["width"] for pile in piles) >= 32
        table.page.context.close()
