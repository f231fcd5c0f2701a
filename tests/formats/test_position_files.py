import contextlib
import json
import pickle
import re
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import InputError, Position, Rules, deal
from lafayette._formats.files import (
    MAX_FILE,
    MAX_LINE,
    MAX_LINES,
    position_lines,
)
from lafayette._formats.game_files import read_moves, read_position
from lafayette._formats.move_reader import ListedGame
from lafayette._game.validity import faults
from lafayette.testing import end_games, rules
from reference_cases import read_cases

LAYOUT = (Path(__file__).parents[1] / "game/small.txt").read_text()
SMALL = Position.from_dict(read_cases("positions")[0]["position"])
JSON = json.dumps(SMALL.to_dict())


def test_the_layout_is_written_as_documented():
    assert str(SMALL) == LAYOUT + "rules: standard Lafayette"


@given(position=end_games(rules(), max_cards=52))
def test_the_layout_round_trips(saved, position):
    assert read_position(saved(str(position)), {}) == position
    assert Position.from_text(position.to_text()) == position


@pytest.mark.parametrize(
    "text",
    [
        LAYOUT.lower(),
        LAYOUT.upper(),
        LAYOUT.replace("TH", "10h"),
        LAYOUT.replace("TH", "10♥"),
        LAYOUT.replace("TH", "10 ♥\ufe0f"),
        LAYOUT.replace(" ", ", "),
        LAYOUT.replace(" ", "\t\u00a0"),
        LAYOUT.replace(" ", ""),
        LAYOUT.replace("\n", "\r\n\r\n"),
        LAYOUT.replace("\n", "\r"),
        LAYOUT.replace("\n", "  # AS is home\n"),
        LAYOUT.replace("stock (next first):\n", ""),
        LAYOUT.replace("(next first):", "(next first): (empty)"),
        LAYOUT.replace("(top last):    7D 4D 5D", "(top first): 5D 4D 7D"),
        LAYOUT.replace("column 1 (top last)", "column 1"),
        "\n".join(reversed(LAYOUT.splitlines())),
        "\ufeff" + LAYOUT,
        *(re.sub(r"column (.) \(top last\)", rf"{c}\1", LAYOUT) for c in ("col", "Col ", "t", "")),
        LAYOUT.replace("6C", "AC 2C 3C 4C 5C 6C").replace("QH", "KH QH"),
        LAYOUT.replace("7D 4D", "Seven of diamonds, 4 of diamonds,"),
        "Tuesday's game: stuck on the 7H again\n=====\n" + LAYOUT,
        "Stuck: 7H\n" + LAYOUT,
        "[My game]\n" + LAYOUT,
        LAYOUT.replace(" 4D 5D", "\n4D\n\n5D").replace(" QS", "\n  QS"),
        LAYOUT.replace("(top last):    7D 4D 5D", "(top first):\n5D 4D\n7D"),
        *(textwrap.indent(LAYOUT, margin) for margin in ("- ", "* ", " • ", "> ", ">> - ")),
        textwrap.indent(json.dumps(SMALL.to_dict(), indent=2), "> "),
        LAYOUT.replace("9H", "\x1b[1;31m9H\x1b[0m"),
        f'{JSON[:-1]}, "rules": {{"draw": 3.0}}}}',
        JSON.upper(),
        f'{{"Position": {JSON.title()}, "Rules": {{"Draw": 3}}}}',
        JSON,
        "\ufeffMy game\r\n// saved today\r\n" + json.dumps(SMALL.to_dict(), indent=2),
        "2024-05-01 game\n" + JSON,
        f"```json\n{JSON}\n```",
        JSON.replace(": 12", ": 12.0"),
        JSON.replace("TH", "10♥"),
        f'{{"status": "unfinished", "position": {JSON}}}',
    ],
    ids=lambda text: "",
)
def test_a_position_reads_the_same_however_it_is_typed(saved, text):
    assert read_position(saved(text), {}) == SMALL


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no position"),
        ("# nothing\n\n", "holds no position"),
        (LAYOUT.replace("4D", "4X"), "line 7: '4X' is not a card"),
        (LAYOUT.replace("4D", "JH"), "line 1 and line 7: JH is there 2 times"),
        (
            LAYOUT.replace("waste (top last)", "waste"),
            "line 7: the waste could be read from either",
        ),
        (LAYOUT.replace("waste (top last)", "waste (top)"), "line 7: 'top' is not an order"),
        (LAYOUT.replace("reserve", "resreve"), "line 1: .* no known label"),
        (LAYOUT.replace(" 5D", "\n5D 5X"), "line 8: '5D 5X' has cards but no known label"),
        (LAYOUT.replace("column 4", "column 5"), "line 5: there is no column 5"),
        (LAYOUT + "up: AS", "line 10: up is given twice, first on line 8"),
        (LAYOUT.replace("6C", "4C 6C"), "line 8: up names two clubs"),
        (LAYOUT + "rules: draw one", "line 10: 'draw' is not a rule"),
        (LAYOUT + "rules: draw 1, draw 2", "line 10: draw is given as both"),
        ("draw: 1\n" + LAYOUT, "line 1: .* after `rules:`"),
        (LAYOUT + "rule: draw 1", "line 10: .* after `rules:`"),
        ("\n" * (MAX_LINES + 1), "over the limit of .* lines"),
        (LAYOUT + "base: 1", "line 10: the base must be a rank"),
        (LAYOUT.replace("6D", "??"), "only `hint`, `play` and `serve` take"),
        (LAYOUT.replace("6D", "??*999"), "line 1: the pile has far more cards"),
        (LAYOUT.encode("utf-16"), "line 1 is not UTF-8"),
        (LAYOUT.encode("utf-16-le"), "line 1 is not UTF-8"),
        (f"{LAYOUT}# café".encode("cp1252"), "line 10 is not UTF-8"),
        (f"# title\n{JSON[:-1]}", "bad JSON at line 2"),
        (f'{JSON[:-1]}, "waste": []}}', "'waste' is given twice"),
        (f'{JSON[:-1]}, "Waste": []}}', "unknown field 'Waste'"),
        ('{"seed": "1", "moves": []}', "moves and no position"),
        (LAYOUT + "redeal: 0\nrules: passes 2", "line 10: 'redeal' is not a label"),
        (LAYOUT + "redeals: some", "line 10: redeals must be the number"),
        (LAYOUT + "redeals: 2\nrules: passes 2", "line 10: .*redeals must be 0 to 1"),
        *((pickle.dumps("PySolFC", protocol), "PySolFC.*game number") for protocol in range(6)),
        ("[" * 100_000, "nested over the limit"),
        ('{"up": ' + "1" * 5000 + "}", "number is too long"),
        ("x" * (MAX_LINE + 1), "line 1 is over the limit"),
        (("x" * 999 + "\n") * (MAX_FILE // 999), "the file is over the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=rf"(?s)typed\.txt: .*{message}"):
        read_position(saved(text), {})


def test_from_text_takes_rules_and_pasted_text():
    pasted = "\ufeff" + LAYOUT.replace("\n", "\r\n")
    assert Position.from_text(pasted, Rules(passes=2)) == replace(SMALL, rules=Rules(passes=2))
    with pytest.raises(InputError, match="a layout is text"):
        Position.from_text(None)


def test_a_missing_file_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="nowhere: cannot read it"):
        read_position(str(tmp_path / "nowhere"), {})


def test_unseen_cards_are_read_when_allowed(saved):
    text = re.sub(r"reserve.*( ..)\n", r"reserve: ??*11 ??\1\n", str(deal(1)))
    position = read_position(saved(text), {}, allow_unseen=True)
    assert position.reserve == ("??",) * 12 + deal(1).reserve[-1:]


OPENING = "1: ac\n2: 9c\n3: 2s\n4: 4h\n"


@pytest.mark.parametrize(
    ("piles", "sizes"),
    [
        ("reserve: ??*12 9d\nstock: ??*29\nwaste: ??", (13, 29, 6)),
        ("reserve: ??*12 9d\nstock: ??*29\nwaste: ?? 9s", (13, 29, 6)),
        ("reserve: ?? 9d\nstock: ??", (13, 35, 0)),
        ("reserve: ??*9 9d\nstock: ??\nup: 2d 3h", (10, 33, 0)),
    ],
)
def test_a_lone_unseen_mark_stands_for_the_count_that_follows_from_the_rest(saved, piles, sizes):
    position = read_position(saved(OPENING + piles), {}, allow_unseen=True)
    assert tuple(map(len, (position.reserve, position.stock, position.waste))) == sizes


@pytest.mark.parametrize(
    ("piles", "message"),
    [
        (
            "reserve: ??*12 9d\nstock: ??\nwaste: ?? 9s",
            "line 6: say how many .* stock and the waste",
        ),
        ("reserve: ??*12 9d\nstock: ??*29\nwaste (top last): 6s ?? 9s", "42 cards are marked"),
        ("reserve: ??*2 9d\nstock: ??", "have 45 cards, and hold at most 35"),
    ],
)
def test_a_count_that_does_not_follow_is_asked_for(saved, piles, message):
    with pytest.raises(InputError, match=message):
        read_position(saved(OPENING + piles), {}, allow_unseen=True)


@pytest.mark.parametrize(
    "label", ["stock (next first)", "reserve (top last)", "column 2 (top last)"]
)
def test_one_bad_label_is_one_fault(saved, label):
    with pytest.raises(InputError, match=r"position: line \d: 'pack: .* no known label[^\n]*$"):
        read_position(saved(str(deal(1)).replace(label, "pack")), {})


def test_a_saved_game_of_pysolfc_says_its_seed(tmp_path):
    path = tmp_path / "Lafayette-37500088040934891520.pso"
    path.write_bytes(pickle.dumps("PySolFC"))
    for read in (lambda: read_position(str(path), {}), lambda: deal(path.name)):
        with pytest.raises(InputError, match="name is the seed: give 37500088040934891520"):
            read()


def test_flags_add_to_the_stated_rules_but_may_not_clash(saved):
    path = saved(LAYOUT + "Rules: --draw 1 --no-transfer")
    expected = Rules(draw=1, transfer=False, any_space=True)
    assert read_position(path, {"draw": 1, "any_space": True}).rules == expected
    with pytest.raises(InputError, match=r"line 10: .*clashes"):
        read_position(path, {"draw": 3})


def test_positions_stream_with_their_line_numbers(saved):
    text = f'\ufeffMy deals\r\n{JSON}\r\n\r\n# hard\r\n{{"id": 7, "position": {JSON}}}\r\nnull\r\n'
    stream = position_lines(saved(text), {})
    assert [next(stream), next(stream)] == [(2, SMALL, None), (5, SMALL, 7)]
    with pytest.raises(InputError, match=r"typed\.txt: line 6: .*JSON object"):
        next(stream)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "holds no positions"),
        (f"{JSON[9:]}\n{JSON}", "line 1: bad JSON"),
        (LAYOUT, "line 1"),
        (f"[{JSON}]", "line 1: .*no list"),
    ],
)
def test_a_bad_file_of_positions_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(position_lines(saved(text), {}))


STEPS = "winnable\n1. turn until the 5♦ shows, then move it onto the 6♣ in column 2\nt1-t2:3 draw"
pieces = st.text(max_size=3) | st.sampled_from([*'\n:,{}[]"#(*-9', "??", "up", "base: 7", "it"])


@st.composite
def damaged_files(draw):
    text = draw(st.sampled_from([LAYOUT, JSON, STEPS, '{"moves": ["draw", "t4-up"]}']))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(pieces) + text[start + draw(st.integers(0, 6)) :]
    return text


@settings(max_examples=200)
@given(content=damaged_files() | st.binary(max_size=30))
def test_nothing_but_our_own_error_comes_out(saved, content):
    path = saved(content)
    with contextlib.suppress(InputError):
        assert not faults(read_position(path, {}))
    with contextlib.suppress(InputError):
        assert not any(faults(position) for _, position, _ in position_lines(path, {}))
    with contextlib.suppress(InputError):
        assert not faults(ListedGame(SMALL, read_moves(path)).position)
