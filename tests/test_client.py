"""A client of release 1.0.0: every public name, argument, field and flag that it had.

Nothing here may change to suit a later release. It passes against 1.0.0 too.
"""

import copy
import dataclasses
import json
import os
import pickle
import re

import pytest
from hypothesis import find

import lafayette
from lafayette import IllegalMoveError, InputError, InvalidPositionError, Position, Rules, testing

SMALL = {
    "reserve": ["6D", "JH"],
    "tableau": [["9H"], ["3D"], ["TH"], ["8H"]],
    "stock": [],
    "waste": ["7D", "4D", "5D"],
    "up": {"C": 6, "D": 2, "H": 7, "S": 12},
    "down": {"C": 7, "D": 6, "H": 2, "S": 1},
}
RULES = {"game": "lafayette", "draw": 2, "worry_back": False, "transfer": False}
RULES |= {"whole_columns": True, "any_space": True, "up_only": True}
SEARCH = {"max_nodes": 100_000, "memory": 64, "policy": "balanced", "plain": True}
RULE_FLAGS = """--game lafayette --draw 2 --no-worry-back --no-transfer --whole-columns --any-space
    --up-only"""
SEARCH_FLAGS = "--max-nodes 100000 --memory 64 --policy balanced --plain"

RESULT = "verdict moves nodes method reason knot shortest lower_bound rules"
ANALYSIS = """verdict reason rules nodes moves stock_moves features win meetings needs_worry_back
    needs_part_of_column difficulty game"""
HINT = "status reason line moves samples unseen next_turn"
GAME = "won moves cards_left player rules"
STATS = """deals winnable unwinnable unknown low high confidence rules player seeds source search
    version complete basis checked nodes methods budgets warnings"""
VERSUS = """pairs only_a only_b both neither unknown low high confidence rules complete first_only_a
    first_only_b warnings"""
ROW = "seed verdict nodes method max_nodes memory version checked"
FEATURES = """aces_in_tableau aces_in_reserve aces_in_stock aces_reserve_depth aces_under_first_turn
    kings_in_tableau kings_in_reserve kings_in_stock kings_reserve_depth kings_under_first_turn
    first_pass_playable first_pass_home first_pass_wait opening_plays tableau_colour_gap
    tableau_distance reserve_top_distance first_turn_distance reserve_blocks reserve_buried_parents
    first_turn_blocks two_turns_blocks two_turns_buried_parents"""

small = Position.from_dict(data=SMALL, rules=None)


def has_keys(data, names):
    return set(names.split()) <= set(data)


def has_fields(result, names):
    """As attributes, and in the JSON form."""
    data = result if isinstance(result, dict) else result.to_dict()
    in_json = has_keys(json.loads(json.dumps(data)), names)
    return in_json and all(hasattr(result, name) for name in names.split())


def test_names_and_errors():
    names = """POLICIES IllegalMoveError InputError InvalidPositionError Position Rules __version__
        analyze autoplay batch deal features hint interval open_run solve"""
    assert has_keys(lafayette.__all__, names)
    assert has_keys(lafayette.POLICIES, "meeting-point balanced up-first down-first")
    assert re.match(r"\d+\.\d+\.\d+", lafayette.__version__)
    assert issubclass(InputError, ValueError)
    assert all(issubclass(error, InputError) for error in (IllegalMoveError, InvalidPositionError))
    assert InvalidPositionError(faults=["a"]).faults == ("a",)


@pytest.mark.filterwarnings("ignore:Canfield")
def test_rules():
    rules = Rules(**RULES)
    assert {name: getattr(rules, name) for name in RULES} == RULES
    assert rules.to_dict().items() >= RULES.items()
    assert Rules(**rules.to_dict()) == pickle.loads(pickle.dumps(rules)) == rules
    assert str(dataclasses.replace(Rules(), draw=1)) == "Lafayette with draw 1"
    assert Rules(game="canfield", worry_back=True) == Rules(game="canfield")


def test_positions():
    start = lafayette.deal(seed="#ms1", rules=Rules(draw=1))
    names = ("reserve", "tableau", "stock", "waste", "up", "down", "base", "rules")
    fields = {name: getattr(start, name) for name in names}
    assert Position(**fields) == Position(*fields.values()) == copy.deepcopy(start) == start
    assert {pickle.loads(pickle.dumps(start)), Position.from_dict(start.to_dict())} == {start}
    assert dataclasses.replace(start, rules=Rules()).play(move="draw").waste == start.stock[:-4:-1]
    assert (small.to_dict(), small.is_won) == (SMALL, False)
    assert str(small).startswith("reserve (top last):  6D JH\n")
    assert repr(small).startswith("Position(reserve=('6D', 'JH')")
    assert "J♥" in small._repr_html_()
    move = next(move for move in small.legal_moves() if move == "t2-up")
    assert (move.source, move.target, move.size) == ("t2", "up", 1)
    with pytest.raises(IllegalMoveError):
        small.play("draw")


def test_solve_and_analyze():
    result = lafayette.solve(position=small, shortest=True, brief=False, **SEARCH)
    assert (result.verdict, has_fields(result, RESULT)) == ("winnable", True)
    analysis = lafayette.analyze(position=small, moves=result.moves, **SEARCH)
    assert has_fields(analysis, ANALYSIS)
    assert has_fields(analysis.moves[0], "move line text verdict distinct")
    assert has_fields(
        analysis.game, "status played last_winnable first_lost move text position instead"
    )
    assert (analysis.game.status, analysis.game.played) == ("won", len(result.moves))
    assert has_keys(analysis.meetings["D"], "up down last")
    assert has_keys(analysis.features, FEATURES)
    difficulty = lafayette.analyze(lafayette.deal(32000)).difficulty
    assert has_keys(dir(difficulty), "percentile at_least grade sample")
    assert has_keys(lafayette.features(seeds=[1], rules=Rules(draw=1)), f"seed {FEATURES}")


def test_fair_play():
    for given in (small, SMALL, str(small).replace("6D JH", "?? JH")):
        hint = lafayette.hint(position=given, samples=2)
        assert (hint.status, hint.position.tableau) == ("open", small.tableau)
        assert has_fields(hint, HINT)
    assert has_keys(dir(hint.moves[0]), "line plan winnable unwinnable unknown")
    assert has_keys(hint.to_dict()["moves"][0], "line plan winnable unwinnable unknown")
    for player in ("fair", "greedy"):
        game = lafayette.autoplay(position=small, player=player)
        assert (game.player, has_fields(game, GAME)) == (player, True)


def test_runs(tmp_path):
    options = {"rules": Rules(draw=1), "workers": 1, "check": True, "scheduler": None, **SEARCH}
    run = lafayette.batch(seeds=range(32000, 32003), out=tmp_path / "a", **options)
    assert (run.path, os.fspath(run), run.rules.draw) == (tmp_path / "a", str(run.path), 1)
    stats = lafayette.open_run(path=run).stats()
    assert has_fields(stats, STATS)
    assert has_keys(stats.budgets[0], "max_nodes memory version deals")
    assert (stats.deals, stats.checked, stats.search) == (3, stats.winnable, stats.search | SEARCH)
    counts = {name: stats[name] for name in ("winnable", "unwinnable", "unknown")}
    assert lafayette.interval(**counts) == (stats.low, stats.high)
    assert has_fields(run.versus(other=lafayette.batch(["32001"], tmp_path / "b")), VERSUS)
    assert has_keys(run.to_pandas(), ROW)
    assert list(lafayette.batch([small], tmp_path / "c").to_pandas().line) == [1]


def test_testing():
    def engine(data):
        position = Position.from_dict(data)
        return {move: position.play(move).to_dict() for move in position.legal_moves()}

    testing.check_engine(engine=engine, rules=Rules(), max_examples=3, seed=1, timeout=None)
    for strategy in (
        testing.deals(rules=testing.rules()),
        testing.reachable_positions(rules=None, max_moves=2),
        testing.end_games(rules=Rules(), max_cards=3),
    ):
        assert isinstance(find(strategy, lambda position: True), Position)


# Each command, its exit status, and the fields of the JSON that it prints.
COMMANDS = [
    ("--version", 0, ""),
    (f"deal 1 --json {RULE_FLAGS}", 0, "reserve tableau stock waste up down rules"),
    ("deal --position small.json", 0, ""),
    ("deal 0", 2, ""),
    (f"solve 1 --json {RULE_FLAGS} {SEARCH_FLAGS}", 0, f"{RESULT} seed"),
    ("solve --position small.json --shortest --boards --html page.html", 0, ""),
    (
        f"verify 1 --moves moves.txt --json {RULE_FLAGS}",
        1,
        "status index reason position legal_moves rules",
    ),
    (f"analyze 1 --moves moves.txt --json {RULE_FLAGS} {SEARCH_FLAGS}", 0, f"{ANALYSIS} seed"),
    ("hint --position small.json --samples 2 --json --draw 1", 0, f"{HINT} rules"),
    ("autoplay --position small.json --player fair --json", 0, f"{GAME} seed"),
    (
        f"autoplay --seeds 32000..32001 --player greedy --workers 1 --json {RULE_FLAGS}",
        0,
        "games wins low high confidence player seeds rules",
    ),
    (
        f"batch --seeds 1..2 --out a --workers 1 --check --json {RULE_FLAGS} {SEARCH_FLAGS}",
        0,
        STATS,
    ),
    ("batch --seeds 1..2 --out b", 0, ""),
    ("batch --positions small.json --out c", 0, ""),
    ("stats a a --json", 0, STATS),
    ("stats a --versus b --json", 0, VERSUS),
    (
        "export b --format jsonl --verdict winnable --verdict unknown --all-stored --out b.jsonl",
        0,
        "",
    ),
    ("report b --out report.html", 0, ""),
]


@pytest.mark.slow
def test_commands(cli, tmp_path):
    (tmp_path / "small.json").write_text(json.dumps(SMALL))
    (tmp_path / "moves.txt").write_text("draw")
    for command, status, fields in COMMANDS:
        done = cli(*command.split())
        assert done.returncode == status, (command, done.stderr)
        assert not fields or has_keys(json.loads(done.stdout), fields), command
    assert has_keys(os.listdir(tmp_path), "page.html b.jsonl report.html")  # noqa: PTH208
    assert "--scheduler ADDRESS" in cli("batch", "-h").stdout
