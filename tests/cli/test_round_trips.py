"""What we print, we read: every command's moves and layouts, fed to each that takes them."""

import json
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from functools import reduce
from io import StringIO
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lafayette import Position, Rules, deal
from lafayette._cli.main import cli
from lafayette.testing import deals, end_games, rules
from typing_in import said_moves

UNSHRUNK = settings.get_profile("no-shrinking")  # Each example runs dozens of commands.
LONG_RULES = Rules(draw=2, transfer=False, passes=3, reserve=7, columns=6, build="any-suit")


def folded(text, width):
    lines = (textwrap.fill(line, width, break_on_hyphens=False) for line in text.splitlines())
    return "\n".join(lines)


@st.composite
def post(draw):
    """What mail or a chat does to a text."""
    width = draw(st.just(10**6) | st.integers(30, 80))
    margin, ending = draw(st.sampled_from(["", "> ", "- ", "• "])), draw(st.sampled_from("\n\r"))
    return lambda text: textwrap.indent(folded(text, width), margin).replace("\n", ending)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command with each keyword's text as that option's file, and gives its output."""
    folder = tmp_path_factory.mktemp("round-trips")

    def output(command, typed="", **files):
        arguments = command.split()
        for option, text in files.items():
            (folder / option).write_bytes(text.encode())
            arguments += [f"--{option}", str(folder / option)]
        (folder / "typed").write_text(typed)
        with (
            (folder / "typed").open() as stdin,
            patch("sys.stdin", stdin),
            redirect_stdout(StringIO()) as stdout,
            redirect_stderr(StringIO()) as stderr,
        ):
            status = cli.main(arguments, standalone_mode=False)
        assert not status or (status, arguments[0]) == (1, "verify")
        assert "Warning" not in stderr.getvalue()
        return stdout.getvalue()

    def saved(**files):
        (path := folder / "saved.json").unlink(missing_ok=True)
        output("play", f"save {path}\nquit\n", **files)
        return path.read_text()

    output.saved = saved
    return output


def reached(run, layout, moves):
    answer = json.loads(run("verify --json", position=layout, moves=moves))
    assert answer["reason"] is None
    return Position.from_dict(answer["position"])


def printed_moves(run, layout):
    """Each printed form of a line of moves, with the moves that it stands for."""
    for command, field in (
        ("solve --max-nodes 5000", "moves"),
        ("solve --max-nodes 5000 --boards", "moves"),
        ("autoplay --player greedy", "moves"),
        ("hint --samples 2", "line"),
    ):
        as_json = run(f"{command} --json", position=layout)
        moves = json.loads(as_json)[field]
        yield as_json, moves
        yield run(command, position=layout), moves
    yield run.saved(position=layout, moves=as_json), moves


@settings(UNSHRUNK, max_examples=12)
@given(start=end_games(rules(), max_cards=12), sent=post())
@example(start=deal(32001, LONG_RULES), sent=lambda text: folded(text, 40))
def test_printed_moves_lead_where_they_led(run, start, sent):
    for text, moves in printed_moves(run, str(start)):
        assert reached(run, str(start), sent(text)) == reduce(Position.play, moves, start)


@settings(UNSHRUNK, max_examples=2)
@given(start=end_games(rules(), max_cards=9), sent=post())
def test_every_command_that_takes_moves_takes_them_alike(run, start, sent):
    for text, moves in printed_moves(run, str(start)):
        given = {"position": str(start), "moves": sent(text)}
        end = reduce(Position.play, moves, start)
        commands = ["solve --max-nodes 5000 --json"]
        if "saved game" not in text:  # That also says which cards the player has seen.
            commands.append("hint --samples 2 --json")
        for command in commands:
            assert run(command, **given) == run(command, position=str(end))
        review = json.loads(run("analyze --max-nodes 5000 --json", **given))["game"]
        assert review["played"] >= sum("-" in move for move in moves)
        assert reached(run, str(start), run.saved(**given)) == end


@pytest.mark.slow
@settings(UNSHRUNK, max_examples=8)
@given(start=end_games(rules(), max_cards=9), sent=post())
def test_every_command_that_takes_a_layout_takes_it_alike(run, start, sent):
    layout = str(start)
    commands = ["deal", "solve --max-nodes 5000", "analyze --max-nodes 5000", "hint --samples 2"]
    for command in (*commands, "autoplay --player greedy", "play"):
        assert run(command, position=sent(layout)) == run(command, position=layout)


@settings(UNSHRUNK, max_examples=30)
@given(start=deals(rules()) | end_games(rules(), max_cards=52), sent=post())
def test_printed_layouts_are_the_same_position(run, start, sent):
    given = {"position": str(start), "moves": "[]"}
    printed = [run(command, position=str(start)) for command in ("deal", "deal --json")]
    printed += [run(command, **given) for command in ("verify", "verify --json")]
    for text in (*printed, run.saved(**given)):
        assert run("deal", position=sent(text)) == f"{start}\n"


def test_advice_and_a_solution_may_be_added_to_a_game(run):
    layout, game = str(deal(32000)), "AC up\n"
    game += run("hint --samples 2", position=layout, moves=game)
    advised = reached(run, layout, game)
    assert advised != deal(32000).play("t1-up")
    game += "turn the stock\n"
    assert reached(run, layout, game) == reduce(Position.play, said_moves(advised, "turn"), advised)
    game += run("solve", position=layout, moves=game)
    assert reached(run, layout, game).is_won


def test_a_solution_may_be_wrapped_at_any_width(run):
    layout, solution = str(deal(32000)), run("solve 32000")
    for width in range(24, 100, 3):
        assert reached(run, layout, folded(solution, width)).is_won
