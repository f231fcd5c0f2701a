import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from html import unescape
from pathlib import Path

import pytest

import lafayette
from analysis.critical import CRITICAL
from lafayette import Position, Rules
from lafayette._engine.flags import SearchFlags
from lafayette._formats.narration import narrate
from lafayette._game.cards import pretty
from lafayette._game.game import Game
from lafayette._game.games import GAMES
from lafayette._game.moves import parse_move
from lafayette._present.pages.replay_page import page_of, replay_page, step_frames
from naive import naive_verdict

START = lafayette.deal(32000)
PHONE, ON_ITS_SIDE, DESK = (320, 568), (568, 320), (1280, 720)


@pytest.fixture(scope="module")
def win():
    return lafayette.solve(START)


@pytest.fixture
def visit(page, tmp_path):
    """Opens a page from a file, and fails the test if it errs or asks for anything else."""
    path, troubles = tmp_path / "page.html", []
    page.on("pageerror", troubles.append)
    page.on("request", lambda asked: asked.url.startswith(path.as_uri()) or troubles.append(asked))

    def open_page(html, size=PHONE, fragment=""):
        path.write_text(html, encoding="utf-8")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(path.as_uri() + fragment)

    yield open_page
    assert not troubles


def cards_in(page, selector):
    found = page.locator(f".lafayette-board {selector}")
    return tuple(found.evaluate_all("all => all.map(e => e.dataset.card)"))


def in_sight(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"]


def thrown_away_by(is_wanted):
    return next(
        (position, move)
        for position in CRITICAL
        for move in position.legal_moves()
        if is_wanted(move) and naive_verdict(position.play(move)) == "unwinnable"
    )


def test_a_position_draws_itself_without_a_script():
    html = START._repr_html_()
    assert len(set(re.findall(r'data-card="(..)"', html))) == 52
    assert not re.search(r'<script|src=|href=|url\((?!"data:)', html)


def test_a_board_has_the_columns_and_the_passes_of_its_rules():
    html = lafayette.deal(32000, Rules(columns=7, passes=3))._repr_html_()
    assert re.findall(r'data-pile="t(\d)"', html) == list("1234567")
    assert "2 redeals left" in html


def test_a_reason_stays_text(win):
    loss = replace(win, verdict="unwinnable", moves=[], reason="<b>{{ x }}", notes={"4D": '"><u>'})
    html = replay_page(START, loss)
    assert "&lt;b&gt;{{ x }}" in html
    assert "<u>" not in html


def test_the_frames_of_a_win_are_the_steps_that_solve_prints(win):
    *frames, last = step_frames(START, win.moves)
    *steps, final = narrate(START, win.moves)
    assert [(f.text, f.position) for f in frames] == [(s.full_text, s.position) for s in steps]
    assert last.text == f"{final.full_text}. The game is won!"


def test_the_frames_of_a_game_are_positions_that_it_had():
    moves = [parse_move(move) for move in ("draw", "t1-up", "draw")]
    frames = list(step_frames(START, moves))
    assert [f.position for f in frames] == [reduce(Position.play, moves[:n], START) for n in (2, 3)]
    assert re.fullmatch("turn .*, then play the A♣ up .*", frames[0].text)


def test_a_losing_turn_is_marked_as_one():
    position, _ = thrown_away_by(lambda move: move == "draw")
    html = replay_page(position, ["draw"])
    assert "Turning past the" in html
    assert re.findall(r'lf-fatal" data-card="(..)"', html) == [position.waste[-1]]


@pytest.mark.parametrize(
    ("subject", "cause"),
    [(3, "list of moves"), ("draw", "list of moves"), (["redeal"], "move 1")],
)
def test_what_cannot_be_shown_is_refused(subject, cause):
    with pytest.raises(lafayette.InputError, match=cause):
        replay_page(START, subject)


def commands_on(html):
    return [unescape(text) for text in re.findall("<code[^>]*>(.*?)</code>", html)]


def run_as_printed(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"stdin": subprocess.DEVNULL, "start_new_session": True, "encoding": "utf-8"}
    environment = os.environ | {"PATH": path}
    return subprocess.check_output(command, shell=True, cwd=folder, env=environment, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        ("32000 --draw 2 --max-nodes 2", "Seed 32000: undecided"),
        ("32000 --moves g.txt --max-nodes 2", "Seed 32000 after move 1: undecided"),
        ("--position p.json --moves g.txt --max-nodes 2", "This position after move 1: undecided"),
    ],
)
def test_the_advice_on_an_undecided_deal_runs_as_printed(cli, tmp_path, arguments, title):
    (tmp_path / "g.txt").write_text("t1-up\ndraw\n")
    (tmp_path / "p.json").write_text(json.dumps(START.to_dict()))
    html = cli("solve", *arguments.split(), "--html", "-").stdout
    assert f"<h1>{title}</h1>" in html
    (elsewhere := tmp_path / "elsewhere").mkdir()
    _, longer, each_move = commands_on(html)
    direct = cli("solve", *arguments.split()[:-2], "--json").stdout
    answer = run_as_printed(f"{longer} --json", elsewhere)
    assert json.loads(answer)["moves"] == json.loads(direct)["moves"] != []
    assert run_as_printed(each_move, elsewhere).startswith("winnable")


def test_the_advice_after_a_memory_limit_asks_the_same_search_with_more_memory(win):
    full = replace(win, verdict="unknown", method="memory-limit", moves=[], nodes=900)
    html = page_of(Game(START, seed=32000), full, SearchFlags(plain=True, memory=400))
    larger = "--max-nodes 20000000 --memory 1600 --plain"
    assert commands_on(html)[1] == f"lafayette solve 32000 {larger}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [32000, None, 32001], ids=["seed", "none", "another deal's"])
def test_the_command_of_a_step_plays_on_from_it(tmp_path, seed):
    position = lafayette.deal(32000, Rules(draw=2))
    win = lafayette.solve(position)
    frame = list(step_frames(position, win.moves))[4]
    table = run_as_printed(commands_on(replay_page(position, win, seed))[6], tmp_path)
    for number, column in enumerate(frame.position.tableau, 1):
        assert re.search(rf"column {number}.*: +{' '.join(map(pretty, column))}\n", table)


def test_an_undecided_page_does_not_name_the_folder_of_the_users_policy(command, tmp_path):
    (folder := tmp_path / "secret-project").mkdir()
    (folder / "mine.py").write_text("def nine(position): return dict.fromkeys('CDHS', 9)")
    for flag in ("--policy", "--meet"):
        options = (flag, f"{folder}/mine.py:nine", "--max-nodes", 2, "--html", "-")
        html = command("solve", 32000, *options).stdout
        assert ("undecided</h1>" in html, "secret-project" in html) == (True, False)


def test_a_score_is_stepped_through():
    position = lafayette.deal(32000, Rules(game="casino-canfield"))
    best = lafayette.solve(position, score=True)
    html = replay_page(position, best)
    assert f"{best.most_home} of the 52 cards" in html
    assert html.count("</template>") == 1 + len(narrate(position, best.score_moves)) > 1


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_a_page_that_names_it(game):
    position = lafayette.deal(32001, Rules(game=game))
    html = unescape(replay_page(position, lafayette.solve(position, max_nodes=2000), 32001))
    assert GAMES[game].title in html
    assert html.startswith("<!doctype html>\n<!-- lafayette: replay page -->")


@pytest.mark.browser
@pytest.mark.parametrize("size", [PHONE, DESK])
def test_the_name_of_a_long_command_is_in_sight(page, visit, win, size):
    visit(replay_page(START, win, 32000), size, fragment="#step=999")
    page.locator("#play-on").scroll_into_view_if_needed()
    assert page.locator("#play-on").evaluate("""code => {
        const name = new Range(), start = code.textContent.indexOf("lafayette");
        name.setStart(code.firstChild, start);
        name.setEnd(code.firstChild, start + 9);
        const { x, y, width, height } = name.getClientRects()[0];
        return document.elementFromPoint(x + width / 2, y + height / 2) === code;
    }""")


def test_an_analysis_pictures_the_heights():
    analysis = lafayette.analyze(position := START.play("t1-up"))
    opening = replay_page(position, analysis).partition("<template>")[0]
    cells = [verdict or "passed" for suit in "CDHS" for verdict in analysis.heights[suit]]
    assert re.findall(r'<td class="(\w+)"', opening) == cells
    assert {"passed", "winnable"} <= set(cells)


def test_the_rules_are_in_words():
    position = lafayette.deal(32001, Rules(game="canfield-solvitaire", draw=1, whole_columns=True))
    html = replay_page(position, lafayette.solve(position, max_nodes=2), 32001)
    assert "(canfield-solvitaire) with 1 card a turn and only whole columns moving" in html
    assert "wraps from King to Ace" in html


def test_autoplay_writes_the_page_of_its_game(command):
    done = command("autoplay", 32001, "--player", "greedy", "--html", "-")
    assert "<h1>Seed 32001: thrown away</h1>" in done.stdout


def test_a_page_and_json_cannot_share_standard_output(cli):
    done = cli("analyze", 32000, "--html", "-", "--json")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.browser
def test_buttons_and_keys_step_through_the_win(page, visit, win):
    visit(replay_page(START, win, 32000))
    steps = narrate(START, win.moves)

    def assert_shows(number):
        step = steps[number - 1]
        assert page.inner_text("#caption").startswith(
            f"Step {number} of {len(steps)}: {step.full_text}"
        )
        assert cards_in(page, ".lf-marked:not(.lf-refill)") == step.cards
        assert cards_in(page, "[data-pile=t1] .lf-card") == step.position.tableau[0]
        assert cards_in(page, "[data-pile=waste] .lf-chip") == step.position.waste

    page.keyboard.press("ArrowLeft")
    assert cards_in(page, "[data-pile=stock] .lf-chip") == START.stock[::-1]
    page.click("#next")
    assert_shows(1)
    page.keyboard.press("ArrowRight")
    assert_shows(2)
    page.click("#previous")
    assert_shows(1)
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    assert_shows(len(steps))
    assert page.inner_text("#caption").endswith("The game is won!")
    page.locator("#slider").fill("20")
    page.keyboard.press("ArrowRight")
    assert_shows(21)
    page.click("#first")
    assert not cards_in(page, ".lf-marked")


@pytest.mark.browser
def test_the_address_keeps_the_step(page, visit, win):
    visit(replay_page(START, win), fragment="#step=7")
    page.click("#next")
    page.reload()
    assert page.url.endswith("#step=8")
    assert page.inner_text("#caption").startswith("Step 8 ")
    page.goto("about:blank")
    page.go_back()
    assert page.inner_text("#caption").startswith("Step 8 ")
    for fragment, start in [
        ("step=3", "Step 3 "),
        ("step=x", "A win"),
        ("step=999", "The game is"),
    ]:
        page.evaluate("fragment => location.hash = fragment", fragment)
        page.locator("#caption", has_text=start).wait_for(timeout=5000)


@pytest.mark.browser
@pytest.mark.parametrize("size", [PHONE, ON_ITS_SIDE, DESK])
def test_the_controls_stay_still_in_sight_and_apart(page, visit, win, size):
    visit(replay_page(START, win, 32000), size)
    box = page.locator("#next").bounding_box()
    assert min(box["width"], box["height"]) >= 48
    for step in range(0, 52, 4):
        page.evaluate("for (const e of document.querySelectorAll('html, main')) e.scrollTop = 9999")
        assert page.locator("#next").bounding_box() == box
        assert in_sight(page, "#next")
        assert in_sight(page, "#caption")
        page.locator("#slider").fill(str(step + 4))
    page.click("#first")
    for near in (box["y"] - 8, box["y"] + box["height"] + 7):
        page.mouse.click(box["x"] + box["width"] / 2, near)
        assert page.input_value("#slider") == "0"


@pytest.mark.browser
@pytest.mark.parametrize("columns", [4, 7])
def test_every_ten_fits_its_card_on_a_phone(page, visit, win, columns):
    tens = [[card] for card in ("TC", "TD", "TH", "TS")]
    hearts = [rank + "H" for rank in "JQK"]
    others = [rank + suit for rank in "JQK" for suit in "CDS"]
    layouts = [
        {"tableau": tens + [[]] * (columns - 4), "up": dict.fromkeys("CDHS", 9)},
        {"tableau": [[]] * columns, "up": dict.fromkeys("CDHS", 10)},
    ]
    positions = [
        Position.from_dict({**data, "stock": hearts + others}, Rules(columns=columns))
        for data in layouts
    ]
    for position in [*positions, lafayette.deal(32000, Rules(columns=columns, passes=2))]:
        visit(replay_page(position, replace(win, moves=[], rules=position.rules)))
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.outerHTML)"
        assert not page.locator("html, main, .lf-card, .lf-label").evaluate_all(too_wide)


@pytest.mark.browser
def test_the_card_that_fills_a_space_is_marked(page, visit):
    visit(replay_page(START, ["t1-up"]), fragment="#step=1")
    assert cards_in(page, ".lf-refill") == START.reserve[-1:]
    assert "filled a space" in page.inner_text("#legend")


@pytest.mark.browser
@pytest.mark.parametrize("size", [PHONE, DESK])
def test_each_marked_card_of_a_loss_has_its_reason(page, visit, size):
    position = lafayette.deal(20000160)
    loss = lafayette.solve(position)
    visit(replay_page(position, loss), size)
    assert page.inner_text("#caption") == loss.reason
    assert sorted(cards_in(page, ".lf-marked")) == sorted(loss.notes) != []
    for card, note in loss.notes.items():
        assert note in page.inner_text(f"[data-about='{card}']")
    assert not page.is_visible("#next")


@pytest.mark.browser
def test_the_moved_card_is_in_sight_on_a_small_phone(page, visit):
    position = lafayette.deal(32002, Rules(build="any-suit", columns=7, reserve=20))
    win = lafayette.solve(position)
    visit(replay_page(position, win), (375, 553))
    is_on_top = """card => {
        const { x, y } = card.getBoundingClientRect();
        return card.contains(document.elementFromPoint(x + 8, y + 8));
    }"""
    for _ in narrate(position, win.moves):
        page.keyboard.press("ArrowRight")
        assert page.locator(".lf-card.lf-marked:not(.lf-refill)").first.evaluate(is_on_top)


@pytest.mark.browser
def test_with_scripts_off_the_moves_are_listed(page, win):
    plain = page.context.browser.new_context(java_script_enabled=False).new_page()
    plain.set_content(replay_page(START, win))
    listed = plain.locator("#moves li").all_inner_texts()
    assert listed == [frame.text for frame in step_frames(START, win.moves)]
    assert plain.is_visible("#moves li:last-child")
    assert not plain.is_visible("#next")


@pytest.mark.browser
def test_a_link_leads_to_the_losing_move(page, visit):
    position, move = thrown_away_by(lambda move: move.target)
    visit(replay_page(position, [move]))
    page.click("text=Go to the losing move")
    assert page.inner_text(".alert") == "This move lost the game."
    assert cards_in(page, ".lf-fatal") == narrate(position, [move])[0].cards
    assert page.locator("#words li").count() > 0


@pytest.mark.browser
def test_the_page_follows_the_colour_scheme(page, visit, win):
    visit(replay_page(START, win))
    papers = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert papers == ["rgb(248, 245, 236)", "rgb(20, 26, 23)"]
