import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lafayette
from analysis.critical import CRITICAL
from lafayette import analyze
from lafayette._analysis.review import bracket
from lafayette._formats.narration import narrate, numbered
from naive import naive_verdict


def fatal_game(position):
    """A move that keeps the win if one leaves a way to lose, the fatal move, and a few more."""
    moves = []
    for move in position.legal_moves():
        if naive_verdict(position.play(move)) == "winnable" and losing(position.play(move)):
            moves, position = [move], position.play(move)
            break
    moves.append(losing(position)[0])
    fatal, position = len(moves), position.play(moves[-1])
    while position.legal_moves() and len(moves) < 7:
        moves.append(position.legal_moves()[0])
        position = position.play(moves[-1])
    return moves, fatal


def losing(position):
    return [m for m in position.legal_moves() if naive_verdict(position.play(m)) == "unwinnable"]


@pytest.mark.parametrize("position", CRITICAL)
def test_the_fatal_move_is_found(position):
    moves, fatal = fatal_game(position)
    game = analyze(position, moves, max_nodes=50_000).game
    assert (game.status, game.first_lost, game.move) == ("thrown-away", fatal, moves[fatal - 1])
    assert game.instead
    assert game.move not in [choice.line[0] for choice in game.instead]


def test_games_without_a_fatal_move():
    position = CRITICAL[0]
    win = lafayette.solve(position).moves
    assert analyze(position, win).game.status == "won"
    assert analyze(position, win[:2]).game.status == "still-winnable"
    assert analyze(position.play(losing(position)[0]), []).game.status == "never-winnable"


def test_a_game_that_was_won_settles_an_undecided_deal():
    position = lafayette.deal(32000)
    analysis = analyze(position, lafayette.solve(position).moves, max_nodes=2)
    assert (analysis.verdict, analysis.game.status) == ("winnable", "won")


def test_an_unproved_game_blames_no_move():
    analysis = analyze(lafayette.deal(32000), ["draw", "draw"], max_nodes=2)
    assert (analysis.game.status, analysis.game.move) == ("undecided", None)
    assert "is undecided" in str(analysis)


@given(st.integers(0, 40), st.integers(0, 41), st.sets(st.integers(0, 40), max_size=12))
def test_the_bracket_is_the_tightest_that_proved_verdicts_allow(played, fatal, undecided):
    verdicts = [
        "unknown" if count in undecided else "winnable" if count < fatal else "unwinnable"
        for count in range(played + 1)
    ]
    won = [count for count, verdict in enumerate(verdicts) if verdict == "winnable"]
    lost = [count for count, verdict in enumerate(verdicts) if verdict == "unwinnable"]
    expected = max(won, default=None), min(lost, default=None)
    assert bracket(played, verdicts[0], verdicts.__getitem__) == expected


@pytest.mark.parametrize(
    ("moves", "message"),
    [(["draw", "redeal"], "move 2: redeal"), ([3], "move 1: 3"), ("draw", "list of moves")],
)
def test_bad_moves_are_refused(moves, message):
    with pytest.raises(lafayette.InputError, match=message):
        analyze(lafayette.deal(32000), moves)


def test_the_command_names_the_line_of_the_fatal_move(command, tmp_path):
    position = CRITICAL[0]
    moves, fatal = fatal_game(position)
    (tmp_path / "game.txt").write_text("\n".join(["# my game", *moves]))
    (tmp_path / "p.txt").write_text(str(position))
    done = command("analyze", "--position", "p.txt", "--moves", "game.txt")
    number = 1 + sum("-" in move for move in moves[: fatal - 1])
    assert f"thrown away at move {number} (line {fatal + 1})" in done.stdout


@pytest.mark.slow
def test_moves_are_numbered_as_they_are_printed(cli, tmp_path):
    position = lafayette.deal(32001)
    steps = narrate(position, lafayette.autoplay(position, player="greedy").moves)
    (tmp_path / "game.txt").write_text("\n".join(numbered(steps)), encoding="utf-8")
    done = cli("analyze", 32001, "--moves", "game.txt", "--html", "game.html")
    move, line = map(int, re.search(r"at move (\d+) \(line (\d+)\)", done.stdout).groups())
    assert move == line
    verdicts = [lafayette.solve(step.position, brief=True).verdict for step in steps]
    assert verdicts.index("unwinnable") == move - 1
    assert done.stderr.endswith("Wrote game.html.\n")
    assert f"thrown away at step {move}." in (tmp_path / "game.html").read_text(encoding="utf-8")


def test_the_command_refuses_an_illegal_game(cli):
    done = cli("analyze", 32000, "--moves", "-", stdin="draw\nredeal\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert "line 2" in done.stderr
