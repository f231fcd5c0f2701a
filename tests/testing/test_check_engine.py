import json
import runpy
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from lafayette import InputError, Position, Rules, testing
from lafayette._game.piles import cards_left
from lafayette.testing import check_engine
from reference_cases import read_cases

ENGINE_FILE = Path(__file__).with_name("other_engine.py")
_module = runpy.run_path(str(ENGINE_FILE))
FAULTS, OtherEngine = _module["FAULTS"], _module["OtherEngine"]


def complaint(engine, **options):
    with pytest.raises(AssertionError) as caught:
        check_engine(engine, **{"seed": 1, **options})
    return str(caught.value)


def counterexample(message):
    return json.loads(message.partition("As JSON: ")[2].splitlines()[0])


def our_engine(data):
    position = Position.from_dict(data)
    return {move: position.play(move).to_dict() for move in position.legal_moves()}


def test_the_other_engine_agrees_with_pysolfc():
    for row in read_cases("pysolfc_moves"):
        assert OtherEngine()(row["position"]) == row["moves"]


@pytest.mark.slow
def test_a_right_engine_passes_on_as_many_positions_as_asked_for():
    seen = []
    check_engine(lambda data: seen.append(json.dumps(data)) or OtherEngine()(data), seed=1)
    assert len(seen) == 1000
    assert len(set(seen)) > 900


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_shrunk(fault):
    data = counterexample(complaint(OtherEngine(fault)))
    assert OtherEngine(fault)(data) != OtherEngine()(data)
    # These two need many cards to show at all.
    most = {"no-draw-from-full-stock": 39, "runs-of-six-at-most": 26}.get(fault, 12)
    assert cards_left(Position.from_dict(data)) <= most


def test_the_message_names_the_move_and_the_rule():
    assert "an empty column takes only a Seven, not K" in complaint(OtherEngine("king-to-space"))
    assert "is legal, but the engine lacks it: transfer" in complaint(OtherEngine("no-transfer"))
    assert 'after redeal, "stock" should be' in complaint(OtherEngine("redeal-keeps-order"))


def test_a_seed_repeats_a_check():
    first = complaint(OtherEngine("no-refill"), seed=None)
    seed = int(first.rpartition("seed=")[2].rstrip("."))
    assert complaint(OtherEngine("no-refill"), seed=seed) == first


@pytest.mark.parametrize(
    "rules",
    [
        *({"draw": 2}, {"transfer": False}, {"whole_columns": True}, {"any_space": True}),
        *({"passes": 1}, {"build": "any-suit"}, {"build": "same-suit"}, {"space_runs": False}),
    ],
    ids=str,
)
def test_a_standard_engine_fails_under_a_variant(rules):
    assert counterexample(complaint(OtherEngine(), rules=Rules(**rules)))["rules"] == rules


@pytest.mark.parametrize(
    "rules", [Rules(reserve=0, columns=7), Rules(reserve=20, columns=1)], ids=str
)
def test_the_other_engine_plays_any_size_of_table(rules):
    check_engine(OtherEngine(), rules, max_examples=100, seed=1)


def test_a_strategy_of_rules_tries_many_variants():
    seen = set()
    engine = lambda data: seen.add(Position.from_dict(data).rules) or our_engine(data)  # noqa: E731
    check_engine(engine, testing.rules(), max_examples=150, seed=1)
    assert len(seen) > 20
    assert len({rules.game for rules in seen}) > 8


def test_an_engine_may_spoil_its_input_and_leave_out_what_never_changes():
    def engine(data):
        answer = our_engine(data)
        data["tableau"].clear()
        return {
            move: {name: value for name, value in after.items() if value and name != "rules"}
            for move, after in answer.items()
        }

    check_engine(engine, Rules(draw=1), max_examples=50, seed=1)


def test_a_function_that_raises_is_shrunk_and_keeps_its_traceback():
    with pytest.raises(AssertionError, match="raised IndexError") as caught:
        check_engine(lambda data: data["waste"][-1] and our_engine(data), seed=1)
    assert isinstance(caught.value.__cause__, IndexError)
    assert Position.from_dict(counterexample(str(caught.value))).is_won


def test_a_function_that_hangs_is_named():
    release = threading.Event()
    assert "no answer within" in complaint(lambda data: release.wait(), timeout=0.05)
    release.set()


@pytest.mark.parametrize("answer", [None, [], {"draw": 3}, {1: {}}, {"draw": {"up": [[]]}}])
def test_a_nonsense_answer_is_a_failure(answer):
    assert "The engine fails" in complaint(lambda data: answer)


def test_a_command_is_checked_like_a_function():
    check_engine([sys.executable, ENGINE_FILE], max_examples=100, seed=1)
    by_command = complaint([sys.executable, ENGINE_FILE, "no-run-to-space"])
    assert by_command == complaint(OtherEngine("no-run-to-space"))


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo oh dear >&2; exit 3", ["exited with status 3", "ends:\noh dear"]),
        ("echo hello; cat", ["printed 'hello', which is not one line of JSON"]),
        ("sleep 60; true", ["no answer within", "flush"]),
    ],
)
def test_a_broken_command_gets_a_clear_message(script, words):
    message = complaint(["sh", "-c", script], timeout=0.2 if "sleep" in script else 15)
    assert all(word in message for word in words)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["node engine.js"], "an engine is a function or a command"),
        ([["./no-such-engine"]], "cannot start"),
        ([our_engine, {"draw": 1}], "rules must be"),
        ([our_engine, None, 0], "max_examples must be"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        check_engine(*arguments)


def test_a_missing_hypothesis_names_the_extra():
    script = "import sys; sys.modules['hypothesis'] = None; import lafayette.testing"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'MissingExtraError: lafayette.testing needs the "testing" extra' in done.stderr


@pytest.mark.slow
def test_the_command_passes_a_right_engine_and_fails_a_wrong_one(cli):
    options = ["check-engine", "--max-examples", 30, "--seed", 1]
    right = cli(*options, "--", sys.executable, "-u", ENGINE_FILE)
    assert (right.returncode, right.stdout[:7]) == (0, "passed:")
    wrong = cli(*options, "--json", "--passes", 2, "--", sys.executable, ENGINE_FILE)
    answer = json.loads(wrong.stdout)
    assert (wrong.returncode, answer["status"], answer["rules"]["passes"]) == (1, "failed", 2)
    assert "redeal" in answer["report"]
    assert answer["report"].endswith("add --seed 1.")
