import re
from dataclasses import replace

import pytest

import lafayette
from lafayette._present.pages.replay_page import replay_page
from lafayette._text.narration import narrate

START = lafayette.deal(32000)


@pytest.fixture(scope="module")
def win():
    return lafayette.solve(START)


def cards_in(page, selector):
    return tuple(page.locator(selector).evaluate_all("all => all.map(e => e.dataset.card)"))


def test_a_position_draws_itself_without_a_script():
    html = START._repr_html_()
    assert len(set(re.findall(r'data-card="(..)"', html))) == 52
    assert not re.search("<script|src=|href=|url\\(", html)


def test_a_reason_stays_text(win):
    loss = replace(win, verdict="unwinnable", moves=[], reason="<b>$x</b>")
    assert "&lt;b&gt;$x&lt;/b&gt;" in replay_page(START, loss)


@pytest.mark.browser
def test_buttons_and_keys_step_through_the_win_on_a_phone(page, win, tmp_path):
    path, troubles = tmp_path / "win.html", []
    path.write_text(replay_page(START, win, 32000), encoding="utf-8")
    page.on("pageerror", troubles.append)
    page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request))
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(path.as_uri())
    steps = narrate(START, win.moves)

    def assert_shows(number):
        step = steps[number - 1]
        assert page.inner_text("#caption") == f"Step {number} of {len(steps)}: {step.text}"
        assert cards_in(page, ".lf-marked") == step.cards
        assert cards_in(page, "[data-pile=t1] .lf-card") == step.position.tableau[0]
        assert cards_in(page, "[data-pile=waste] .lf-card") == step.position.waste
        assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page.keyboard.press("ArrowLeft")
    assert cards_in(page, "[data-pile=stock] .lf-card") == START.stock[::-1]
    page.click("#next")
    assert_shows(1)
    page.keyboard.press("ArrowRight")
    assert_shows(2)
    page.click("#previous")
    assert_shows(1)
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert_shows(len(steps))
    page.locator("#slider").fill("20")
    page.keyboard.press("ArrowRight")
    assert_shows(21)
    page.click("#first")
    assert not cards_in(page, ".lf-marked")
    assert not troubles


@pytest.mark.browser
def test_a_loss_marks_its_knot(page, win):
    loss = replace(win, verdict="unwinnable", moves=[], reason="A knot.", knot=("4D", "9C"))
    page.set_content(replay_page(START, loss))
    assert cards_in(page, ".lf-marked") == ("9C", "4D")
    assert page.inner_text("#caption") == "A knot."
    assert not page.is_visible("#next")
