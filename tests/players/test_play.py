import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from functools import reduce
from pathlib import Path

import pytest

import lafayette
from lafayette import Position, Rules, deal
from lafayette._cli.play.dialogue import Dialogue
from lafayette._cli.play.real_cards import ask_for_opening
from lafayette._cli.play.table_text import table_text
from lafayette._game.cards import parse_card
from lafayette._game.game import Game
from lafayette._game.view import face_up, view_of

SAVED = Path(__file__).with_name("saved-games")
OPENING = view_of(deal(32000), face_up(deal(32000)))  # 9D, then AC 9C 2S 4H; 6S 8S 9S come next.


class Typist:
    yes_key = "Type y"

    def __init__(self, lines):
        self.lines, self.questions = iter(lines), []

    def read(self, question, words, *, offer=False):
        self.questions.append(question)
        for line in self.lines:
            return line
        raise EOFError


@pytest.fixture
def sit(capsys, tmp_path, monkeypatch):
    """Types the lines into a game, and returns what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(game, *lines):
        with pytest.raises(EOFError):
            Dialogue(game, lines[0] if isinstance(lines[0], Typist) else Typist(lines), None).run()
        return capsys.readouterr().out

    return run


def cards_named(text):
    return set(map(parse_card, re.findall(r"\w+[♣♦♥♠]|\b[2-9ATJQK][CDHS]\b", text)))


def test_moves_are_taken_as_people_say_them_and_a_wrong_one_gets_its_reason(sit):
    game = Game(deal(32000), seed=32000)
    said = sit(
        game, "", "9c on 4h", "ac", "# a remark", "R-UP", "hnit", "2c up", "undo", "", "t1-t2"
    )
    assert game.moves == ["draw", "draw"]
    assert "Move 1: play the A♣ up from column 1" in said
    assert "9C does not go on 4H" in said
    assert "'hnit' is neither a move nor a command" in said


def test_nothing_but_solve_tells_a_hidden_card(sit):
    position = deal(32000)
    other = replace(position, reserve=position.stock[:12] + position.reserve[-1:])
    other = replace(other, stock=position.reserve[:12] + position.stock[12:])
    lines = ("moves", "", "hint", "5s up", "turn until the 5s shows, then play it up", "7s", "undo")
    said = sit(Game(position), *lines)
    assert said == sit(Game(other), *lines)
    assert cards_named(said) == {"9D", "AC", "9C", "2S", "4H", "6S", "8S", "9S", "AS", "5S", "7S"}


def test_a_hint_is_accepted_and_undone_as_one(sit):
    game = Game(deal(32000))
    sit(game, "hint", "y", "y")
    assert game.moves == ["draw"] * 12
    sit(game := Game(deal(32000)), "ac up", "hint", "y", "undo")
    assert game.moves == ["t1-up"]


def test_solve_names_the_last_chance_and_goes_back_there(sit):
    seed, moves, review = next(
        (seed, moves, review)
        for seed in range(32000, 32020)
        for moves in [lafayette.autoplay(deal(seed), player="greedy").moves]
        for review in [lafayette.analyze(deal(seed), moves, max_nodes=100_000).game]
        if review.status == "thrown-away"
    )
    game = Game(deal(seed))
    said = sit(game, " ".join(moves), "solve", "y")
    assert "looks at every card" in said
    assert f"could last be won after move {review.move_number - 1}:" in said
    assert game.moves == moves[: review.last_winnable]
    assert "won: all 52" in sit(game, "solve", "y")


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(game="canfield", draw=1, columns=5), Rules(reserve=0, passes=2)],
    ids=str,
)
def test_real_cards_are_each_asked_for_once_and_the_saved_game_holds_them(sit, rules):
    real, saved = deal(32002, rules), Path("game.json")
    base = [real.base + "CDHS"[real.up.index(1)]] if rules.game == "canfield" else []
    opening = [*base, *real.reserve[-1:], *(column[0] for column in real.tableau)]
    game = Game.with_real_cards(ask_for_opening(Typist(opening), rules))
    lines, seen, position = ["save game.json"], set(opening), real
    moves = lafayette.autoplay(real, player="greedy").moves
    for move in moves:
        position = position.play(move)
        lines += [move, *(card for card in face_up(position) if card not in seen)]
        seen.update(face_up(position))
    said = sit(game, typist := Typist(lines))
    assert "No:" not in said
    assert len(list(filter(None, typist.questions))) == len(seen) - len(opening)
    assert game.position == view_of(position, seen)
    data = json.loads(saved.read_text())
    assert (data["position"], data["moves"]) == (view_of(real, seen).to_dict(), moves)


def test_a_real_card_that_was_seen_is_refused_and_a_slip_can_be_mended(sit):
    game = Game.with_real_cards(OPENING)
    said = sit(game, "", "6s ac 9s", "6s 6s", "6s 8s ??", "hint", "6s 8s 9h", "fix 9h 9s", "solve")
    assert game.position.waste == ("6S", "8S", "9S")
    for cause in ("A♣ has been seen", "6♠ has been seen", "must be named", "44 have not turned up"):
        assert cause in said
    assert "a move was illegal" in sit(game, "ac up", "5h", "fix ac 3c", "undo", "ac up", "5s")
    assert game.position.reserve[-1] == "5S"


def test_a_covered_card_is_asked_for_when_it_comes_to_the_top(sit):
    game = Game.with_real_cards(OPENING)
    sit(game, typist := Typist(["", "?? ?? ad", "ad up", "kh"]))
    assert typist.questions[3] == "Top card of the waste?"
    assert game.start.stock[-3:] == ("AD", "KH", "??")


def test_the_last_unseen_card_is_deduced_and_still_asked_for(sit):
    layout = "column 1: 7S\nstock (next first): 6S\nup: KC KD KH 5S\ndown: 8S"
    game = Game.with_real_cards(replace(Position.from_text(layout), stock=("??",)))
    assert "won: all 52" in sit(game, "solve", "y", "6s")


def test_the_table_reads_back(reserve_unseen):
    view = reserve_unseen(32000, Rules(passes=3)).play("draw")
    advice = lafayette.hint(re.sub(r"\x1b\[\d+m", "", table_text(view)), samples=1)
    assert advice.position == view


def test_saving_spares_other_files_and_a_failure_does_not_end_the_game(sit):
    Path("notes.txt").write_text("mine")
    game = Game(deal(32000), seed=32000)
    said = sit(game, "save notes.txt", "", "y", "save no/where", "save", 'save "my game"', "")
    assert Path("notes.txt").read_text() == "mine"
    assert "there is no folder" in said
    assert json.loads(Path("my game").read_text())["moves"] == ["draw", "draw"]


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_ending_loses_a_move_of_a_saved_game(cli, tmp_path, ending, status):
    command = [sys.executable, "-m", "lafayette", "play", "32000"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        print("save game\n\nac up", file=process.stdin, flush=True)
        next(line for line in process.stdout if line.startswith("Move 1"))
        process.send_signal(ending)
        assert process.wait(10) == status
    assert json.loads(cli("verify", 32000, "--moves", "game", "--json").stdout)["index"] == 2


def test_stored_games_go_on_and_keep_being_saved(cli, tmp_path):
    shutil.copytree(SAVED, tmp_path, dirs_exist_ok=True)
    assert "Move 2: play" in cli("play", "--moves", "seed.json", stdin="\n\n\n\n\nkd\n").stdout
    assert len(json.loads((tmp_path / "seed.json").read_text())["moves"]) == 8
    (tmp_path / "table.txt").write_text(str(OPENING))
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
    position = reduce(Position.play, moves, deal(32000))
    done = cli("hint", 32000, "--moves", "-", "--samples", 5, "--json", stdin=" ".join(moves))
    expected = lafayette.hint(view_of(position, face_up(position)), samples=5)
    assert json.loads(done.stdout) == expected.to_dict()


@pytest.mark.slow
def test_on_a_terminal_tab_completes_and_accepts_a_hint(tmp_path):
    import pty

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
        assert game.wait(10) == 130
    os.close(terminal)
    os.close(line)
    assert b"\x1b[31m" in shown
    assert json.loads((tmp_path / "game").read_text())["moves"] == ["draw"] * 12
