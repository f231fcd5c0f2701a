import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lafayette
from analysis.critical import CRITICAL
from lafayette import Game, InputError, Rules
from lafayette._analysis.difficulty import difficulty
from lafayette._formats.saved_game import from_saved, saved_text, to_saved
from lafayette._game.cards import pretty
from lafayette._game.games import GAMES
from lafayette._game.rules import RULES
from lafayette._web.api import Api
from lafayette._web.links import MOST_MOVES, game_at, link_to
from naive import naive_verdict
from serving import twins

TESTS = Path(__file__).parents[1]
VARIANTS = [
    {},
    {"game": "canfield-solvitaire"},
    {"game": "storehouse"},
    {"draw": 7, "columns": 7, "reserve": 20, "build": "any-suit"},
    {"draw": 1, "passes": 3, "reserve": 0, "any_space": True, "space_runs": False},
    {"worry_back": False, "transfer": False, "whole_columns": True},
    {"up_only": True, "draw": 1},
    {"meet": {"C": 9, "D": 13, "H": None, "S": 8}},
]
API = Api()


def call(route, **body):
    status, text = API.respond(route, json.dumps(body))
    if status == 400:
        raise InputError(text[0].lower() + text[1:])
    return json.loads(text)


def play(table, command, **details):
    return call("play", game=table["link"], command=command, **details)


def ask(table, question):
    return call("ask", game=table["link"], question=question)


def shown(game):
    return play({"link": link_to(game)}, "show")


def piles(table):
    return {pile["name"]: pile for pile in table["piles"]}


def enter(rules=None, at_start=False, hidden=None, **tapped):
    cards = {name: text.split() for name, text in tapped.items()}
    return call("enter", rules=rules or {}, atStart=at_start, hidden=hidden or {}, piles=cards)


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_the_win_that_is_shown_plays_out_by_the_legal_moves(rules):
    tables = (call("deal", rules=rules, seed=str(seed)) for seed in range(32000, 32020))
    table = next(each for each in tables if ask(each, "verdict")["verdict"] == "winnable")
    position = lafayette.deal(table["seed"], Rules(**rules))
    for step in ask(table, "win")["line"]:
        assert [move["move"] for move in table["legal"]] == position.legal_moves()
        assert step["card"] is None or step["card"] in piles(table)[step["source"]]["cards"]
        table, position = play(table, "play", moves=[step["move"]]), position.play(step["move"])
        assert step["card"] is None or step["card"] in piles(table)[step["target"]]["cards"]
    assert (table["status"], table["said"][:3]) == ("won", "Won")


def test_foundations_show_which_way_they_build():
    met = piles(call("deal", rules={"meet": "C=9,D=13,H=0,S=free"}, seed="1"))
    captions = [met[side + suit]["caption"] for suit in "CDHS" for side in ("up", "down")]
    assert captions == ["A ↑ 9", "K ↓ 10", "A ↑ K", "none", "none", "K ↓ A", "A ↑ K", "K ↓ A"]
    canfield = piles(call("deal", rules={"game": "canfield"}, seed="32001"))
    assert (canfield["upH"]["caption"], "downH" in canfield) == ("4 ↑ 3", False)


def test_every_rule_can_be_chosen_and_every_choice_is_dealt_in_some_game():
    setup = call("setup")
    assert sorted(field["name"] for field in setup["fields"]) == sorted(RULES)
    for field in setup["fields"]:
        for value, _ in field.get("choices", []):
            game = "rainbow" if field["name"] == "start" else "lafayette"
            assert call("deal", rules={"game": game, field["name"]: value}, seed="1")["status"]


@pytest.mark.parametrize("game", GAMES)
def test_every_game_is_drawn_worded_and_entered_again_from_its_table(game):
    table = play(call("deal", rules=call("setup")["games"][game], seed="32001"), "turn")
    view = game_at(table["link"]).view
    assert (table["rulesName"], table["home"]) == (GAMES[game].title, sum(view.up))
    assert len(table["primer"]) == 3 < len(call("record", game=table["link"])["rules"])
    draft = call("form", game=table["link"])["draft"]
    assert call("count", **draft) == {"stock": len(view.stock)}
    assert game_at(call("enter", **draft)["link"]).view == view


def test_a_new_switch_needs_no_change_to_the_table_or_the_replay_page(tmp_path):
    package = tmp_path / "lafayette"
    shutil.copytree(
        Path(lafayette.__file__).parent, package, ignore=shutil.ignore_patterns("__py*")
    )
    switch = '    lucky: bool = _switch(False, "Luck is allowed.", on="luck", off="no luck")\n'
    source = (package / "_game/rules.py").read_text()
    (package / "_game/rules.py").write_text(
        source.replace("    draw: int", f"{switch}    draw: int")
    )
    code = """if True:
        from lafayette import Rules, deal
        from lafayette._present.pages.board import standalone_board
        from lafayette._web.api import Api
        api = Api()
        table = api.deal({"rules": {"lucky": True}, "seed": "1"})
        print(api.setup({})["fields"], table["rulesName"], table["link"])
        api.form({"game": table["link"]}), api.record({"game": table["link"]})
        print(standalone_board(deal(1, Rules(lucky=True)))[-40:])
    """
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}, "text": True}
    output = subprocess.check_output([sys.executable, "-c", code], **options)
    assert "'label': 'Luck', 'kind': 'switch', 'note': 'Luck is allowed.'" in output
    assert (output.count("Lafayette with luck"), "&lucky=true" in output) == (2, True)


def test_twin_deals_get_the_same_replies_until_the_solver_is_asked():
    *deals, hidden = twins()
    transcripts = []
    for position in deals:
        tables = [shown(Game(position))]
        for command in ["turn", "turn", "undo", "redo", "turn"]:
            tables.append(play(tables[-1], command))
        tables.append(play(tables[-1], "lift", card="AC"))
        replies = [table | {"link": len(table["link"]), "deal": None} for table in tables]
        replies += [ask(tables[-1], "hint"), call("record", game=tables[-1]["link"])]
        for card in sorted(hidden):
            for command in ("lift", "move"):
                with pytest.raises(InputError) as refusal:
                    play(tables[-1], command, card=card, target="t1")
                replies.append(str(refusal.value).replace(pretty(card), "it"))
        transcripts.append(replies)
    assert transcripts[0] == transcripts[1]
    text = json.dumps(transcripts[0][:9], ensure_ascii=False)
    assert not [card for card in hidden if f'"{card}"' in text or f" {pretty(card)}" in text]


@pytest.mark.parametrize(
    ("command", "details", "cause"),
    [
        ("move", {"card": "4H", "target": "t2"}, "4♥ does not go on the 9♣; it takes the 8♦ or 8♥"),
        ("move", {"card": "4H", "target": "upH"}, "it takes the A♥"),
        ("move", {"card": "AC", "target": "upS"}, "takes only spades"),
        ("move", {"card": "4H", "target": "r"}, "no card is ever put on the reserve"),
        ("lift", {"card": "4H"}, "4♥ has nowhere to go"),
        ("undo", {}, "no move to take back"),
        ("finish", {}, "it takes more than that"),
    ],
)
def test_a_refusal_says_why(command, details, cause):
    with pytest.raises(InputError, match=cause):
        play({"link": "deal=32000"}, command, **details)


def test_the_aid_to_memory_has_the_seen_cards_in_their_threes():
    table = play({"link": "deal=32000&moves=draw.draw.w-down"}, "show")
    assert table["nextPass"][:3] == [["6S", "8S", "9S"], ["TS", "9H", "??"], ["??"] * 3]
    assert (len(table["thisPass"]), len(table["nextPass"])) == (10, 12)


def test_a_new_deal_is_as_it_was_asked_for():
    hard = call("pick", rules={"draw": 2}, grade="very hard")
    position = lafayette.deal(hard["seed"], Rules(draw=2))
    assert difficulty(position).grade == "very hard"
    for _ in range(5):
        winnable = call("pick", rules={"game": "canfield"}, winnable=True)
        assert ask(winnable, "verdict")["verdict"] == "winnable"


def test_the_losing_move_is_found_with_the_way_back():
    position, move = next(
        (position, move)
        for position in CRITICAL
        for move in position.legal_moves()
        if move.target and naive_verdict(position.play(move)) == "unwinnable"
    )
    table = shown(Game(position))
    expected = {each: naive_verdict(position.play(each)) for each in position.legal_moves()}
    assert ask(table, "moves")["verdicts"] == expected
    lost = play(table, "play", moves=[move])
    review = ask(lost, "review")
    assert (ask(lost, "verdict")["verdict"], review["fatal"]["move"]) == ("unwinnable", move)
    assert play(lost, "go_to", count=review["backTo"])["piles"] == table["piles"]


def test_a_loss_lays_open_the_pile_that_hides_its_cards():
    loss, position = ask({"link": "deal=32026"}, "loss"), lafayette.deal(32026)
    assert {"5S", "AS", "2S"} <= set(loss["notes"])
    assert [list(position.reserve)] in loss["rows"].values()
    assert "r" in loss["hiddenIn"]


def test_asking_why_a_winnable_game_is_lost_shows_no_card():
    assert ask({"link": "deal=32000"}, "loss") == {
        "verdict": "winnable",
        "text": "The game can still be won.",
    }


def test_the_heights_are_those_of_analyze():
    expected = lafayette.analyze(lafayette.deal(32000)).heights
    found = ask({"link": "deal=32000"}, "heights")["heights"]
    for suit, verdicts in expected.items():
        assert all(
            a == b or "unknown" in (a, b) for a, b in zip(found[suit], verdicts, strict=True)
        )
        assert "winnable" in found[suit]
    assert "heights" not in ask({"link": "deal=32000&game=canfield"}, "heights")


def test_real_cards_are_named_as_they_turn_up_and_corrected():
    table = play(enter(at_start=True, r="9D", t1="AC", t2="9C", t3="2S", t4="4H"), "turn")
    assert (table["wanted"], table["legal"]) == (
        [{"kind": "waste", "depth": n} for n in range(3)],
        [],
    )
    table = play(table, "name", cards=["??", "8S", "9H"])
    assert (table["wanted"], piles(table)["w"]["cards"]) == ([], ["??", "8S", "9H"])
    table = play(play(table, "correct", wrong="9H", right="9S"), "lift", card="AC")
    assert (table["wanted"], piles(table)["w"]["cards"][-1]) == (
        [{"kind": "reserve", "depth": 11}],
        "9S",
    )
    with pytest.raises(InputError, match="must know every card"):
        ask(table, "verdict")
    assert ask(play(table, "name", cards=["5S"]), "hint")["line"]


def test_a_game_is_entered_in_the_middle():
    columns = {"t1": "9C 8H", "t2": "5S", "t3": "JD", "t4": "4H"}
    table = enter(hidden={"r": 7, "w": 4}, r="9D", w="6S 7S", up="2C AD", down="QS", **columns)
    sizes = {name: len(pile["cards"]) for name, pile in piles(table).items()}
    assert [sizes[name] for name in ("r", "w", "upC", "downS", "stock")] == [8, 6, 2, 2, 28]
    columns["t1"] = "9C"
    canfield = enter({"game": "canfield"}, hidden={"r": 11}, base="QH", up="AH", r="9D", **columns)
    assert piles(canfield)["upH"]["cards"] == ["QH", "KH", "AH"]
    with pytest.raises(InputError, match=r"^the 4♥ is there 2 times: in column 4 and [\w ]+\.$"):
        enter(hidden={"r": 11}, r="9D", up="5H", **columns)
    with pytest.raises(InputError, match="column 2 needs 1 card"):
        enter(at_start=True, r="9D", t1="AC")


SAVED_GAMES = sorted(TESTS.glob("*/saved-games/*.json"))


@pytest.mark.parametrize("path", SAVED_GAMES, ids=lambda path: path.name)
@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"], ids=["plain", "marked"])
def test_the_saved_games_of_play_open_and_save_whole(path, start):
    content = start + path.read_bytes().replace(b"\n", b"\r\n")
    table = call("open", content=base64.b64encode(content).decode())
    expected = saved_text(from_saved(json.loads(path.read_bytes())))
    assert call("save", game=table["link"])["saved"] == expected


@pytest.mark.parametrize("rules", VARIANTS, ids=str)
@pytest.mark.parametrize("seed", [32000, None])
def test_a_link_is_the_game_so_far(rules, seed):
    game = Game(lafayette.deal(32000, Rules(**rules)), ["draw"] * 3, seed=seed)
    game.undo()
    link = link_to(game)
    assert to_saved(game_at(link)) == to_saved(game)
    assert re.fullmatch(r"[\w=&.,:-]+", link)


def test_links_of_version_1_open():
    for line in (TESTS / "web/links-1.jsonl").read_text().splitlines():
        case = json.loads(line)
        game = game_at(case["link"])
        assert (game.view.to_dict(), game.undone) == (case["view"], case["undone"])


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("", "names one deal"),
        ("v=2&deal=1", "upgrade"),
        ("deal=1&deal=2", "twice"),
        ("deal=0", "bad seed"),
        ("deal=1&draw=9", "draw must be"),
        ("deal=1&draw=²", "draw must be"),
        ("deal=1&meet=os:getcwd", "names code"),
        ("deal=1&moves=redeal", "move 1"),
        (link_to(Game(lafayette.deal(1)))[:-9], "cut short"),
        ("cards=é", "damaged"),
        ("deal=1&moves=" + "draw." * (MOST_MOVES + 1), "at most 3,000"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_link_is_refused_with_its_cause(link, cause):
    with pytest.raises(InputError, match=cause):
        game_at(link)


JUNK = [
    None,
    True,
    -1,
    10**30,
    1.5,
    "",
    "x",
    "\ud800",
    "??",
    [],
    [None],
    [[]],
    ["??"],
    {},
    {"": []},
]
CARDS = {"r": ["9D"], "t1": ["AC"], "t2": ["9C"], "t3": ["2S"], "t4": ["4H"]}
REAL = link_to(Game.with_real_cards(Game(lafayette.deal(32000)).view)) + "&moves=draw"
REQUESTS = [
    ("play", {"game": "deal=32000", "command": "play", "moves": ["draw"]}),
    ("play", {"game": "deal=32000", "command": "move", "card": "AC", "target": "upC"}),
    ("play", {"game": "deal=32000", "command": "go_to", "count": 0}),
    ("play", {"game": REAL, "command": "name", "cards": ["6S"]}),
    ("play", {"game": REAL, "command": "correct", "wrong": "AC", "right": "AD"}),
    ("ask", {"game": "deal=32000", "question": "verdict"}),
    ("deal", {"rules": {"draw": 1, "meet": 9, "game": "lafayette"}, "seed": "1"}),
    ("play", {"game": "deal=32000", "command": "restore", "moves": ["draw"]}),
    ("pick", {"rules": {}, "day": "2030-01-31"}),
    ("form", {"rules": {"passes": 2}}),
    ("form", {"game": REAL}),
    ("count", {"rules": {}, "atStart": False, "piles": CARDS, "hidden": {"r": 12}}),
    ("pick", {"rules": {}, "winnable": False}),
    ("enter", {"rules": {}, "atStart": True, "piles": CARDS, "hidden": {}}),
    ("enter", {"rules": {"passes": 2}, "atStart": False, "piles": CARDS | {"up": [], "base": []},
               "hidden": {"r": 12}, "redeals": 1}),
    ("open", {"content": base64.b64encode(SAVED_GAMES[0].read_bytes()).decode()}),
]  # fmt: skip


def spoiled(body):
    """The body with junk in one place, for each place and each kind of junk."""
    for name, value in body.items():
        inner = spoiled(value) if isinstance(value, dict) else []
        yield from (body | {name: junk} for junk in [*JUNK, *inner])
        yield {other: body[other] for other in body if other != name}


@pytest.mark.parametrize(("route", "body"), REQUESTS)
def test_junk_in_any_field_is_bad_input_or_harmless(route, body):
    assert call(route, **body)
    refused = 0
    for junk in spoiled(body):
        try:
            call(route, **junk)
        except InputError:
            refused += 1
    assert refused >= len(JUNK) - 1


@pytest.mark.parametrize("game", [Game(lafayette.deal(1), seed=1), game_at(REAL)], ids=repr)
def test_junk_in_a_saved_game_is_bad_input_or_harmless(game):
    refused = 0
    for junk in [*spoiled(to_saved(game)), *JUNK]:
        try:
            call("open", content=base64.b64encode(json.dumps(junk).encode()).decode())
        except InputError:
            refused += 1
    assert refused > 3 * len(JUNK)
