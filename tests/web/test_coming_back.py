"""The table as a game to come back to: the first visit, the cards, the clock and the record."""

from datetime import UTC, datetime

import lafayette
from web.tabletop import PHONE, nearly_won, steps_of_a_win


def test_the_first_visit_shows_the_rules_and_no_question_marks(visit):
    table = visit(size=PHONE, first_visit=True)
    assert "up from the Ace and down from the King" in table.page.inner_text("#primer")
    assert table.page.locator("#primer .lf-card:visible").count() > 5
    assert not table.page.is_visible("#memory")
    table.page.mouse.click(*table.spot("AC"))
    table.wait_for_moves(["t1-up"])
    table.page.click("#close-primer")
    assert not table.page.is_visible("#primer")
    table.reload()
    assert not table.page.is_visible("#primer")
    table.page.click("#show-memory")
    table.wait("#memory .lf-chip")


def test_the_four_colour_deck_and_the_hidden_clock_are_remembered(visit):
    def colours():
        cards = table.page.locator(
            "#board :is([data-card=AC], [data-card='9D'], [data-card='4H'], [data-card='2S'])"
        )
        return set(cards.evaluate_all("all => all.map(card => getComputedStyle(card).color)"))

    table = visit()
    assert (len(colours()), table.page.is_visible("#clock")) == (2, True)
    table.menu("#four-colours")
    table.page.click("#hide-clock")
    table.reload()
    assert (len(colours()), table.page.is_visible("#clock")) == (4, False)


def test_the_clock_runs_from_the_first_move_to_the_win_which_is_recorded_once(visit):
    def pass_seconds(count):
        table.page.evaluate("count => { while (count--) tick() }", count)

    script = """const real = setInterval;
        window.setInterval = (work, ms) => ms === 1000 ? window.tick = work : real(work, ms)"""
    game, steps = steps_of_a_win(32000)
    table = visit(game, script=script)
    pass_seconds(5)
    table.page.keyboard.press("d")
    table.wait_for_moves(["draw"])
    pass_seconds(65)
    table.reload()
    assert table.page.inner_text("#clock") == "1:05"
    table.page.keyboard.press("z")
    table.page.evaluate(
        "moves => import('./game.js').then(game => game.command('play', { moves }))", steps[-1][3]
    )
    pass_seconds(5)
    table.page.keyboard.type("zy")
    table.settle()
    assert "in 1:05" in table.page.inner_text("#won")

    table.open(nearly_won(32001, moves_left=0))  # Somebody else's win.
    table.open("deal=32002")
    table.page.keyboard.press("d")
    table.menu()
    moves = str(sum(bool(card) for _, card, _, _ in steps))
    assert table.page.locator("#record td").all_inner_texts() == ["1 of 2", "1:05", moves]


def test_the_deal_of_the_day_is_winnable_and_the_same_everywhere(visit):
    seeds = set()
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        table = visit(timezone_id=zone)
        table.page.clock.set_fixed_time(datetime(2030, 1, 31, 10, 30, tzinfo=UTC))
        table.new("daily")
        table.page.click("#deal")
        table.wait("h1 >> text=Deal of 2030-01-31")
        seeds.add(table.game.seed)
    [seed] = seeds
    assert lafayette.solve(lafayette.deal(seed), brief=True).verdict == "winnable"


def test_every_card_flies_at_a_win_and_undo_puts_them_back(visit):
    flying = "document.getAnimations().filter(each => each.effect.getTiming().fill === 'forwards')"
    table = visit(nearly_won(moves_left=2), reduced_motion="no-preference")
    table.page.click("#offers >> text=Finish")
    table.until(f"{flying}.length === 52")
    table.page.click("#undo")
    table.until(f"{flying}.length === 0")
    assert table.page.is_hidden("#won")
