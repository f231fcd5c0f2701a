"""Plays at the table in a browser tab, as a person would."""

from urllib.parse import urlsplit

import pytest

import lafayette
from lafayette import Game, Position, Rules
from lafayette._game.cards import DECK
from lafayette._game.position import moved_cards
from lafayette._web.links import game_at, link_to

PHONE, ON_ITS_SIDE, DESK = (360, 640), (640, 360), (1280, 720)
PATIENCE_MS = 60_000

# Where the page comes from. A test runs against both, unless it needs the server itself.
SERVE = pytest.param("serve", marks=pytest.mark.browser)
SITE = pytest.param("site", marks=pytest.mark.site)
only_with_serve = pytest.mark.parametrize("address", [SERVE], indirect=True)

RUN = [rank + "SH"[index % 2] for index, rank in enumerate("KQJT98765432A")]
BESIDE = [["7C"], ["8D"], ["9C", "8H"]]


def laid_out(columns, rules=None):
    rest = [card for card in DECK if not any(card in column for column in columns)]
    return Position.from_dict({"tableau": columns, "reserve": rest[:13], "stock": rest[13:]}, rules)


def steps_of_a_win(seed, **rules):
    """Return a game, and each move of a win with its card, its target and the moves so far."""
    start = lafayette.deal(seed, Rules(**rules))
    game, steps = Game(start), []
    for move in lafayette.solve(start).moves:
        card = next(iter(moved_cards(game.position, move)), None)
        target = move.target + card[1] if move.target in ("up", "down") else move.target
        game.play(move)
        steps.append((move, card, target, game.moves.copy()))
    assert game.position.is_won
    return Game(start, seed=seed), steps


def nearly_won(seed=32000, moves_left=8):
    game, steps = steps_of_a_win(seed)
    return Game(game.start, steps[-1 - moves_left][3], seed=seed)


class Table:
    """A tab with the table in it. It finds cards where a player would see them come to rest."""

    def __init__(self, page):
        self.page = page

    @property
    def game(self):
        return game_at(urlsplit(self.page.evaluate("location.href")).fragment)

    def wait(self, selector):
        return self.page.wait_for_selector(selector)

    def until(self, condition, value=None):
        """Wait for an expression in the page. Its security policy forbids Playwright's way."""
        wait = f"""async value => {{
            const link = () => new URLSearchParams(location.hash.slice(1));
            for (let tries = 0; tries < 12000; tries++) {{
                if ({condition}) return true;
                await new Promise(resume => setTimeout(resume, 5));
            }}
        }}"""
        assert self.page.evaluate(wait, value), (self.game.moves, self.page.inner_text("#message"))

    def wait_for_moves(self, moves):
        self.until("(link().get('moves') ?? '') === value", ".".join(moves))

    def offers_a_choice(self, played):
        """Wait until the table has made the move or offers a choice, and say whether it offers."""
        self.until(
            "link().get('moves') === value || document.querySelector('#board .target')",
            ".".join(played),
        )
        return self.page.locator("#board .target").count() > 0

    def settle(self):
        """Wait until all input so far has been answered."""
        self.page.evaluate("import('./game.js').then(game => game.inTurn(() => {}))")

    def open(self, game):
        """Go to another game's link without loading the page again."""
        change = """link => new Promise(done => {
            addEventListener("hashchange", done, { once: true });
            location.hash = link;
        }).then(() => {})"""
        self.page.evaluate(change, link_to(game) if isinstance(game, Game) else game)
        self.settle()

    def reload(self):
        self.page.reload()
        self.wait(".pile")

    def says(self, text):
        self.page.locator("#message", has_text=text).wait_for()

    def spot(self, name):
        """Return the top edge of a card, or the middle of a pile."""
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
        """Put a card's top edge on that of the pile, or beside it by `miss`."""
        self.page.mouse.move(*self.spot(card))
        self.page.mouse.down()
        box = self.page.locator(f"[data-pile={pile}]").bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2 + miss[0], box["y"] + 7 + miss[1], steps=2)
        self.page.mouse.up()

    def marked(self, selector=".lf-marked"):
        found = self.page.locator(f"#board {selector}")
        return sorted(found.evaluate_all("all => all.map(e => e.dataset.card)"))

    def menu(self, action=None):
        self.page.click("#open-menu")
        self.wait("#menu")
        if action:
            self.page.click(action)

    def new(self, kind=None, game=None):
        self.page.click("#new")
        self.wait("#dealing")
        if game:
            self.page.select_option("[name=game]", f'"{game}"')
        if kind:
            self.page.check(f"[name=kind][value={kind}]")

    def pick(self, picker, cards):
        for card in cards.split():
            self.page.click(f"#{picker}-picker [data-card='{card}']")

    def enter(self, **rows):
        """Tap cards into rows of the entry form."""
        for row, cards in rows.items():
            self.page.click(f"[data-row={row}]")
            self.pick("entry", cards)
