import fcntl
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import termios
from dataclasses import replace
from pathlib import Path

import pytest

import lafayette
from lafayette import Game, InputError, Position, Rules, deal
from lafayette._cli import play as command
from lafayette._cli.main import cli as commands
from lafayette._cli.play.console import table_text
from lafayette._formats.saved_game import from_saved, saved_text
from lafayette._game.cards import parse_card
from lafayette._game.game import after
from lafayette._game.piles import cards_in_play
from lafayette._game.view import face_up, view_of

SAVED = Path(__file__).with_name("saved-games")
OPENING = "9d ac 9c 2s 4h"  # Of deal 32000. 6S 8S 9S come next.


class Typist:
    """A console that types these lines. A function among them is called when its turn comes."""

    def __init__(self, lines, has_person):
        self.lines, self.has_person = iter(lines), has_person

    def read(self, question, words, *, offer=False):
        print(question)
        for line in self.lines:
            if not callable(line):
                return line
            line()
        raise EOFError


@pytest.fixture
def play(capsys, tmp_path, monkeypatch):
    """Runs `play` with these arguments, or on this position, and returns what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, *lines, person=False):
        if isinstance(arguments, Position):
            Path("table.txt").write_text(str(arguments))
            arguments = "--position table.txt"
        monkeypatch.setattr(command, "open_console", lambda **_: Typist(lines, person))
        commands.main(["play", *arguments.split()], standalone_mode=False)
        return capsys.readouterr().out

    return run


def saved(name="g.json"):
    return from_saved(json.loads(Path(name).read_text()))


def cards_named(text):
    return set(map(parse_card, re.findall(r"\w+[♣♦♥♠]|\b[2-9ATJQK][CDHS]\b", text)))


def test_moves_are_taken_as_people_say_them_and_a_wrong_one_gets_its_reason(play):
    lines = ("", "9c on 4h", "ac", "# a remark", "R-UP", "hnit", "2c up", "undo", "flip", "?")
    said = play("32000", "save g.json", *lines)
    assert saved().moves == ["draw", "draw"]
    assert "Move 1: play the A♣ up from column 1" in said
    assert "9C does not go on 4H" in said
    assert "'hnit' is neither a move nor a command; did you mean hint?" in said
    assert "undo 3 takes back three" in said


def test_nothing_but_solve_tells_a_hidden_card(play):
    position = deal(32000)
    other = replace(position, reserve=position.stock[:12] + position.reserve[-1:])
    other = replace(other, stock=position.reserve[:12] + position.stock[12:])
    lines = ("moves", "turn until the as shows", "", "hint", "turn until the 5s shows", "7s", "u")
    said = play(position, *lines)
    assert said == play(other, *lines)
    assert cards_named(said) == {"9D", "AC", "9C", "2S", "4H", "6S", "8S", "9S", "AS", "5S", "7S"}


def test_undo_redo_and_restart_take_a_hint_as_one(play):
    play("32000", "save g.json", "ac up", "hint", "y", "y", "undo")
    assert (saved().moves, len(saved().undone)) == (["t1-up"], 12)
    play("32000", "save h.json", "", "", "", "ac", "undo 3", "redo", "undo 9")
    assert saved("h.json").moves == ["draw", "draw"]
    play("--moves h.json", "restart", "redo 4")
    assert saved("h.json").moves == ["draw", "draw", "draw", "t1-up"]


TWO_PLACES = Position.from_text("1: 8S\n2: 7H\n3: 7S\nup: KC KD 6H 6S\ndown: 8H 9S")


@pytest.mark.parametrize(("answer", "move"), [("down", "t2-down"), ("1", "t2-t1")])
def test_a_card_with_several_places_asks_where(play, answer, move):
    said = play(TWO_PLACES, "save g.json", "7h", answer)
    assert ("Illegal" in said, saved().moves) == (False, [move])


def test_the_end_is_noticed_without_asking(play):
    assert re.search(r"(?s)Type finish.*won: all 52 cards are home", play(TWO_PLACES, "finish"))
    layout = "waste (top last): 4S TS 6S 5S 9S 8S\n1: 7S\nup: KC KD KH 3S\ndown: JS"
    assert "the game is stuck" in play(Position.from_text(layout, Rules(columns=1)), "", "")


def test_a_new_deal_says_its_number_and_leaves_the_old_file_alone(play):
    said = play("--winnable --draw 1", "save g.json", "", "new 32,000", "save h.json", "new easy")
    first, second, _ = map(int, re.findall(r"This is deal (\d+)", said))
    assert (saved().seed, saved().moves, second) == (first, ["draw"], 32000)
    assert lafayette.solve(saved().start, brief=True).verdict == "winnable"
    assert saved("h.json").start == deal(32000, Rules(draw=1))
    with pytest.raises(InputError, match="just one of"):
        play("32000 --random")


def test_solve_numbers_on_and_ends_with_its_verdict(play):
    lines = play("32000", "ac up", "solve").partition("hidden ones too.\n")[2].splitlines()
    assert lines[0].startswith(" 2. ")
    assert any(line.startswith("winnable") for line in lines[-6:])


def test_solve_names_the_last_chance_and_goes_back_there(play):
    seed, moves, review = next(
        (seed, moves, review)
        for seed in range(32000, 32020)
        for moves in [lafayette.autoplay(deal(seed), player="greedy").moves]
        for review in [lafayette.analyze(deal(seed), moves, max_nodes=100_000).game]
        if review.status == "thrown-away"
    )
    said = play(str(seed), "save g.json", " ".join(moves), "solve", "y")
    assert "looks at every card" in said
    assert f"could last be won after move {review.move_number - 1}:" in said
    assert saved().moves == moves[: review.last_winnable]
    assert "won: all 52" in play("--moves g.json", "solve", "y")


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        ("", Rules()),
        (
            "--game canfield-solvitaire --draw 1 --columns 5",
            Rules(game="canfield-solvitaire", draw=1, columns=5),
        ),
        ("--reserve 0 --passes 2", Rules(reserve=0, passes=2)),
    ],
    ids=str,
)
def test_real_cards_are_each_asked_for_once_and_the_saved_game_holds_them(play, flags, rules):
    real = deal(32002, rules)
    base = [real.base + "CDHS"[real.up.index(1)]] if rules.has_base else []
    opening = [*base, *real.reserve[-1:], *(column[0] for column in real.tableau)]
    lines, seen, position = [*opening, "save g.json"], set(opening), real
    moves = lafayette.autoplay(real, player="greedy").moves[:40]
    for move in moves:
        position = position.play(move)
        lines += [move, " ".join(card for card in face_up(position) if card not in seen) or "#"]
        seen.update(face_up(position))
    assert "No:" not in play(flags, *lines)
    assert (saved().start, saved().moves) == (view_of(real, seen), moves)


@pytest.mark.parametrize(
    ("lines", "waste"),
    [
        (["6s 8s 9s"], "6S 8S 9S"),
        (["6s", "8s", "9s"], "6S 8S 9S"),
        (["9s"], "?? ?? 9S"),
        (["6s", "??", "9s"], "6S ?? 9S"),
        (["9s", "?? ??"], "?? ?? 9S"),
        (["? ? nine of spades"], "?? ?? 9S"),
        (["8s 9s"], "?? 8S 9S"),
        (["9s", "6s 8s 9s"], "6S 8S 9S"),
        (["6s 8s 9s", "undo", ""], "6S 8S 9S"),
    ],
)
def test_the_last_card_typed_of_a_turn_is_its_top(play, lines, waste):
    said = play("", OPENING, "save g.json", "", *lines, "ac", "5s")
    assert ("No:" in said, "Illegal" in said) == (False, False)
    assert (saved().position.waste, saved().moves) == (tuple(waste.split()), ["draw", "t1-up"])


def test_a_real_card_that_was_seen_is_refused_and_a_slip_can_be_mended(play):
    lines = (
        "6s ac 9s",
        "6s 6s",
        "6s 8s ??",
        "hint",
        "9h",
        "6s 8s",
        "6s 8s 9h",
        "fix 9h 9s",
        "solve",
    )
    said = play("", OPENING, "save g.json", "", *lines, "ac up", "5h", "fix ac 3c", "fix 5h 5s")
    assert (saved().position.waste, saved().position.reserve[-1]) == (("6S", "8S", "9S"), "5S")
    for cause in (
        *("A♣ has been seen", "6♠ has been seen", "must be named", "first name", "on one line"),
        *("44 have not turned up", "a move was illegal"),
    ):
        assert cause in said


def test_a_covered_card_is_asked_for_when_it_comes_to_the_top(play):
    assert "Top card of the waste?" in play("", OPENING, "save g.json", "", "ad", "ad up", "kh")
    assert saved().start.stock[-3:] == ("AD", "KH", "??")


def test_the_last_unseen_card_is_deduced_and_still_asked_for(play):
    position = Position.from_text("1: 7S\nstock (next first): 6S\nup: KC KD KH 5S\ndown: 8S")
    assert "won: all 52" in play(replace(position, stock=("??",)), "solve", "y", "6s")


MIDDLE = ["ac", "kd", "9d", "9c", "2s", "4h", "??*11 5s", "6s 8s 9s 10s 9h", ""]


def test_real_cards_join_in_the_middle_and_a_wrong_line_is_typed_again(play):
    expected = Game(deal(32000), ["t1-up", "draw", "draw", "w-down"]).view
    play("--middle", *MIDDLE, "save g.json")
    said = play("", "middle", "ac", "kd", "9x", "9c", *MIDDLE[3:], "column 1: 9d", "save h.json")
    assert "9C is there 2 times" in said
    assert saved().start == saved("h.json").start == expected


@pytest.mark.parametrize("typed", [OPENING.split(), ["middle", *MIDDLE]], ids=len)
def test_leaving_while_the_table_is_typed_gives_lines_to_paste(play, typed):
    pasted = play("", *typed[:4], "q").partition("have typed:\n")[2].splitlines()
    play("", *pasted, *typed[4:], "save g.json")
    play("", *typed, "save h.json")
    assert saved().start == saved("h.json").start


def test_leaving_keeps_the_real_cards_in_a_new_file(play):
    def interrupt():
        raise SystemExit(130)

    assert "--moves lafayette-game.json" in play("", OPENING, "", "6s 8s 9s", "q")
    with pytest.raises(SystemExit):
        play("", OPENING, "", "9s", interrupt)
    play(Game(deal(32000)).view, "q")  # Nothing was typed.
    assert len(list(Path().glob("*.json"))) == 2
    assert saved("lafayette-game.json").position.waste == ("6S", "8S", "9S")
    assert saved("lafayette-game-2.json").position.waste == ("??", "??", "9S")


def test_the_table_reads_back():
    view = Game(deal(32000, Rules(passes=3)), ["draw"] * 12).view
    assert lafayette.hint(table_text(view), samples=1).position == view


def test_saving_spares_other_files_and_a_failure_does_not_end_the_game(play):
    Path("notes.txt").write_text("mine")
    lines = ("save notes.txt", "y", "", "save no/where", "save", 'save "my game"', "")
    assert "there is no folder" in play("32000", *lines, person=True)
    assert Path("notes.txt").read_text() == "mine"
    assert saved("my game").moves == ["draw", "draw"]


@pytest.mark.parametrize(("seed", "move"), [(32001, "draw"), (32000, "t1-up")])
def test_another_game_is_replaced_only_if_a_person_agrees(play, seed, move):
    Path("g.json").write_text(text := saved_text(Game(deal(seed), [move], seed=seed)))
    assert "not replaced" in play("32000", "", "save g.json", "y")
    play("32000", "", "save g.json", "n", "", person=True)
    assert Path("g.json").read_text() == text
    play("32000", "", "save g.json", "y", person=True)
    play("32000", "", "", "save g.json")  # It only adds a move.
    assert (saved().seed, saved().moves) == (32000, ["draw", "draw"])


def test_two_terminals_on_one_file_lose_no_move(play):
    play("32000", "save g.json", "")
    said = play("--moves g.json", lambda: play("--moves g.json", "ac up"), "", "kd down")
    assert saved().moves == ["draw", "t1-up"]
    assert saved("g-2.json").moves == ["draw", "draw", "w-down"]
    assert "--moves g-2.json" in said


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_ending_loses_a_move_of_a_saved_game(cli, tmp_path, ending, status):
    command = [sys.executable, "-m", "lafayette", "play", "32000"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        print("save game\n\nac up", file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith("Move 1"))
        process.send_signal(ending)
        assert process.wait(60) == status
    assert json.loads(cli("verify", 32000, "--moves", "game", "--json").stdout)["index"] == 2


def test_stored_games_go_on_and_keep_being_saved(cli, tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    assert "Move 2: play" in cli("play", "--moves", "seed.json", stdin="\n\n\n\n\nkd\n").stdout
    assert len(json.loads((tmp_path / "seed.json").read_text())["moves"]) == 8
    (tmp_path / "table.txt").write_text(str(Game(deal(32000)).view))
    for deal_given, lines in (((), "5s\n"), (("--position", "table.txt"), "")):
        said = cli("play", *deal_given, "--moves", "real-cards.json", stdin=lines).stdout
        assert "??*11 5♠" in said
        assert "6♠ ?? 9♠" in said


@pytest.mark.slow
def test_a_file_of_another_deal_or_a_later_format_is_left_alone(cli, tmp_path):
    saved = json.loads((SAVED / "seed.json").read_text()) | {"moves": ["draw"]}
    (tmp_path / "game").write_text(text := json.dumps(saved))
    done = cli("play", 32001, "--draw", 1, "--moves", "game", stdin="\n")
    assert "for seed 32000" in done.stderr
    assert (tmp_path / "game").read_text() == text
    done = cli("hint", "--moves", "-", stdin=json.dumps(saved | {"format": 2}))
    assert (done.returncode, "format 2" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_hint_after_moves_knows_just_the_cards_that_they_turned_up(cli):
    moves = ["draw", "t1-up"]
    position = after(deal(32000), moves)
    done = cli("hint", 32000, "--moves", "-", "--samples", 5, "--json", stdin=" ".join(moves))
    expected = lafayette.hint(view_of(position, face_up(position)), samples=5)
    assert json.loads(done.stdout) == expected.to_dict()


@pytest.mark.slow
def test_on_a_terminal_tab_completes_and_accepts_a_hint(tmp_path):
    terminal, line = pty.openpty()
    command = [sys.executable, "-m", "lafayette", "play", "32000"]
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with subprocess.Popen(command, stdin=line, stdout=line, cwd=tmp_path, env=environment) as game:
        shown = b""
        for awaited, keys in (
            ("rules:", "sa\t game\r"),
            ("Saved", "hin\t\r"),
            ("Press Tab", "\t"),
            ("Turn until", "\x03"),
        ):
            while not re.search(f"{awaited}.*>".encode(), shown, re.DOTALL):
                shown += os.read(terminal, 4096)
            os.write(terminal, keys.encode())
        assert game.wait(60) == 130
    os.close(terminal)
    os.close(line)
    assert b"\x1b[31m" in shown
    assert json.loads((tmp_path / "game").read_text())["moves"] == ["draw"] * 12


def test_the_transcripts_of_the_manual(play):
    page = (Path(__file__).parents[2] / "docs/play.md").read_text(encoding="utf-8")
    transcripts = re.findall(r"(?s)\$ lafayette play(.*?)\n(.*?)```", page)
    assert len(transcripts) == 2
    for arguments, transcript in transcripts:
        typed = re.compile(r"(?m)(?:^>|(?<=\w\?))(.*)$")
        said = play(arguments, *typed.findall(transcript))
        assert {*typed.sub("", transcript).splitlines()} - {"..."} <= {*said.splitlines()}


def test_ctrl_c_keeps_the_real_cards(tmp_path):
    arguments = [sys.executable, "-m", "lafayette", "play"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(arguments, cwd=tmp_path, **pipes) as process:
        print(f"{OPENING}\n\n6s 8s 9s", file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith("Turned up"))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert saved(tmp_path / "lafayette-game.json").position.waste == ("6S", "8S", "9S")


def on_a_terminal(folder, *arguments, stdin=None):
    """Start `play` with a terminal of its own. Return the process and the terminal's other end."""
    terminal, line = pty.openpty()
    game = subprocess.Popen(
        [sys.executable, "-m", "lafayette", "play", *arguments],
        stdin=stdin or line,
        stdout=line,
        cwd=folder,
        env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
    )
    os.close(line)
    return game, terminal


def converse(terminal, *turns):
    """Wait for each pattern to be shown, and then type its keys."""
    shown = b""
    for awaited, keys in turns:
        while not re.search(awaited.encode(), shown, re.DOTALL):
            shown += os.read(terminal, 4096)
        os.write(terminal, keys.encode())


@pytest.mark.slow
def test_after_moves_from_a_pipe_the_game_goes_on_at_the_terminal(tmp_path):
    game, terminal = on_a_terminal(tmp_path, "32000", "--moves", "-", stdin=subprocess.PIPE)
    with game:
        game.stdin.write(b"t1-up")
        game.stdin.close()
        converse(
            terminal, ("rules:.*>", "save g.json\r"), ("Saved.*>", "\r"), ("Turn the.*>", "q\r")
        )
        assert game.wait(60) == 0
    os.close(terminal)
    assert saved(tmp_path / "g.json").moves == ["t1-up", "draw"]


def test_closing_the_terminal_keeps_the_real_cards(tmp_path):
    game, terminal = on_a_terminal(tmp_path)
    with game:
        converse(terminal, ("reserve.", f"{OPENING}\r"), ("rules:.*>", "\r"))
        converse(terminal, (r"Turn the.*\?", "9s\r"), ("Turned up.*rules:.*>", ""))
        os.close(terminal)
        game.wait(60)
    assert saved(tmp_path / "lafayette-game.json").position.waste == ("??", "??", "9S")


@pytest.mark.parametrize("game", ["superior-canfield", "storehouse", "chameleon"])
def test_real_cards_of_the_family_start_from_what_lies_face_up(play, game):
    view = Game(deal(32000, Rules(game=game))).view
    first = [] if game == "storehouse" else [cards_in_play(view)[-1]]
    reserve = [card for card in view.reserve if card != "??"]
    play(f"--game {game}", " ".join([*first, *reserve, *sum(view.tableau, ())]), "save g.json")
    assert saved().start == view


def test_force_replaces_a_file_that_is_no_saved_game_but_never_an_input(play):
    Path("notes.txt").write_text("mine")
    Path("table.txt").write_text(table := str(deal(32000)))
    said = play("--position table.txt --force", "save table.txt", "save notes.txt", "")
    assert "would overwrite an input" in said
    assert (saved("notes.txt").moves, Path("table.txt").read_text()) == (["draw"], table)
