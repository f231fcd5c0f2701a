"""The table's main tests again in Firefox, driven by Marionette.

Playwright cannot drive an ordinary Firefox ESR, so these do not share its fixtures.
"""

import shutil
import socket
from urllib.parse import urlsplit

import pytest

import lafayette
from lafayette import Game
from lafayette._web.links import game_at, link_to
from web.tabletop import PATIENCE_MS, steps_of_a_win

pytestmark = [
    pytest.mark.firefox,
    pytest.mark.parametrize("address", ["serve", "site"], indirect=True),
]

SECONDS = PATIENCE_MS / 1000


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need Firefox on the PATH"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("firefox")
    options = {"gecko_log": str(folder / "log"), "prefs": {"ui.prefersReducedMotion": 1}}
    driver = Marionette(bin=program, port=port, headless=True, workspace=str(folder), **options)
    try:
        driver.start_session()
        driver.set_window_rect(width=1280, height=800)
        driver.timeout.implicit = SECONDS
        yield driver
    finally:
        driver.cleanup()


class Tab:
    """Firefox's one tab, with the table in it."""

    def __init__(self, driver, address, game):
        self.driver = driver
        driver.navigate("about:blank")
        driver.navigate(f"{address}#{link_to(game) if isinstance(game, Game) else game}")
        self.find(".pile")

    @property
    def game(self):
        return game_at(urlsplit(self.driver.get_url()).fragment)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def until(self, condition):
        from marionette_driver import Wait

        Wait(self.driver, SECONDS, interval=0.02).until(lambda _: condition())

    def shows(self, selector, text):
        self.until(lambda: text in self.find(selector).get_property("textContent"))

    def click(self, selector):
        self.until(self.find(selector).is_displayed)
        self.find(selector).click()

    def mouse_at(self, selector, mouse=None):
        """Move the mouse to the top edge of a card or a pile."""
        box = self.find(f"#board {selector}").rect
        mouse = mouse or self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        return mouse.pointer_move(int(box["x"] + box["width"] / 2), int(box["y"] + 7), duration=0)

    def type(self, keys):
        self.driver.actions.sequence("key", "keys").send_keys(keys).perform()


def test_a_whole_game_by_dragging_and_keys(firefox, address):
    game, steps = steps_of_a_win(32000)
    tab = Tab(firefox, address, game)
    for _, card, target, played in steps:
        if card:
            holding = tab.mouse_at(f"[data-card='{card}']").pointer_down()
            tab.mouse_at(f"[data-pile={target}]", holding).pointer_up().perform()
        else:
            tab.type("d")
        tab.until(lambda played=played: tab.game.moves == played)
    assert tab.find("#won").is_displayed()


def test_a_double_click_is_one_move_and_undo_takes_back_a_restart(firefox, address):
    tab = Tab(firefox, address, "deal=32018&moves=draw.draw.draw.draw")
    tab.mouse_at("[data-card=KD]").click().click().perform()
    tab.click("#open-menu")
    tab.click("#restart")
    tab.until(lambda: not tab.game.moves)
    tab.type("z")
    tab.until(lambda: tab.game.moves)
    assert tab.game.moves[4:] == ["w-down"]


def test_the_solver_answers_and_a_hint_is_played(firefox, address):
    tab = Tab(firefox, address, "deal=32026")
    tab.click("#watch-verdict")
    tab.shows("#verdict", "Lost")
    tab.click("#ask-loss")
    tab.find(".lf-notes")
    tab = Tab(firefox, address, "deal=32000")
    line = lafayette.hint(tab.game.view).line
    tab.type("h")
    tab.shows("#message", "Hint")
    tab.type("p")
    tab.until(lambda: tab.game.moves[:1] == line[:1])


def test_the_deal_of_the_day_is_dealt_and_a_game_from_elsewhere_is_entered(firefox, address):
    tab = Tab(firefox, address, "deal=32000")
    for selector in ("#new", "[value=daily]", "#deal"):
        tab.click(selector)
    tab.shows("#deal-name", "Deal of")
    for selector in ("#new", "[value=elsewhere]", "#deal", "[data-row=r]"):
        tab.click(selector)
    tab.type("9dac9c2s4h")
    tab.click("#entry-done")
    tab.shows("#deal-name", "Your cards")
    assert tab.game.view == Game(lafayette.deal(32000)).view
