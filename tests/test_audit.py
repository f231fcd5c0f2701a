"""The audit of a bundle: what it accepts, and each way to doctor one."""

import gzip
import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import lafayette
from lafayette import Position, Rules, audit, checker
from lafayette._game.games import GAMES
from reference_cases import family_cases

STORED = Path(__file__).parent / "runs/bundle-format-1"
SEEDS = STORED / "seeds.jsonl.gz"  # 32010..32015, of which 32014 is lost.


def lines(path=SEEDS):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def saved(folder, content):
    text = "".join(f"{json.dumps(line)}\n" for line in content)
    (path := folder / "bundle").write_bytes(gzip.compress(text.encode()))
    return str(path)


@pytest.mark.parametrize(
    ("name", "counts"), [("seeds", (5, 1, 0)), ("positions", (1, 1, 0)), ("policy", (2, 0, 0))]
)
def test_stored_bundles_are_accepted(name, counts):
    found = audit.audit(str(STORED / f"{name}.jsonl.gz"))
    assert tuple(found[verdict] for verdict in audit.VERDICTS) == counts
    assert (found["low"], found["high"]) == pytest.approx(lafayette.interval(*counts))


def test_it_needs_only_the_checker_and_the_standard_library(tmp_path):
    for module in (audit, checker):
        shutil.copy(module.__file__, tmp_path)
    command = [sys.executable, "-I", "-S", tmp_path / "audit.py", SEEDS]
    assert json.loads(subprocess.check_output([*command, "--json"]))["deals"] == 6
    assert b"5 are winnable and 1 unwinnable" in subprocess.check_output(command)
    assert len(Path(audit.__file__).read_text().splitlines()) <= 240


@pytest.mark.parametrize(
    "rules", [*(Rules(game=game) for game in GAMES), Rules(reserve=0, columns=7)], ids=str
)
@pytest.mark.parametrize("seed", [1, 31999, 32000, 2**32, 10**20 - 1])
def test_it_deals_what_the_solver_deals(seed, rules):
    dealt = Position.from_dict(audit.dealt(seed, rules.to_dict()), rules)
    assert dealt == lafayette.deal(seed, rules)


def changed(index, **fields):
    return lambda all: all[index].update(fields)


def with_rules(**rules):
    return lambda all: all[0]["rules"].update(rules)


DOCTORED = {
    "a line dropped": (lambda all: all.pop(5), "seed 32014: it is missing"),
    "the last dropped": (lambda all: all.pop(), "seed 32015: it is missing"),
    "a line twice": (lambda all: all.insert(2, all[1]), "seed 32011: it is missing"),
    "the last twice": (lambda all: all.append(all[-1]), "after seed 32015: a line is one too many"),
    "two swapped": (lambda all: all.insert(1, all.pop(2)), "seed 32010: it is missing"),
    "another's win": (
        lambda all: all.__setitem__(5, all[4] | {"seed": "32014"}),
        "seed 32014: move",
    ),
    "another's loss": (lambda all: all.__setitem__(4, all[5] | {"seed": "32013"}), "seed 32013: "),
    "a verdict flipped": (changed(5, verdict="winnable"), "seed 32014: "),
    "a proof called unknown": (changed(5, verdict="unknown"), "seed 32014: "),
    "a win cut short": (lambda all: all[2]["moves"].pop(), "seed 32011: after the last move"),
    "a state dropped": (lambda all: all[5]["states"].pop(), "seed 32014: "),
    "its own position": (changed(1, position={}), "seed 32010: it has a field"),
    "its own rules": (changed(1, rules={"draw": 1}), "seed 32010: "),
    "its own heights": (changed(1, meet=9), "seed 32010: "),
    "other rules": (with_rules(draw=1), "seed 32010: move"),
    "another game": (with_rules(game="canfield-solvitaire"), "the header: "),
    "an unknown rule": (with_rules(jokers=2), "the header: "),
    "a policy with no heights": (with_rules(meet="best"), "seed 32010: it does not say"),
    "a range twice": (
        changed(0, seeds=["32010..32015", "32015..32015"]),
        "seed 32015 is there twice",
    ),
    "a wider range": (changed(0, seeds=["32010..32016"]), "seed 32016: it is missing"),
    "no deals": (changed(0, seeds=[]), "one too many"),
    "a later format": (changed(0, format=2), "reads format 1"),
    "no header": (lambda all: all.pop(0), "not a bundle"),
}


@pytest.mark.parametrize("name", DOCTORED)
def test_a_doctored_bundle_fails_at_a_named_place(tmp_path, capsys, name):
    doctor, fault = DOCTORED[name]
    doctor(content := lines())
    assert audit.main([saved(tmp_path, content), "--json"]) == 1
    printed = capsys.readouterr()
    assert (printed.out, fault in printed.err) == ("", True), printed.err


def test_no_junk_in_any_field_gives_a_traceback(tmp_path):
    for index in (0, 1, 5):
        for field in lines()[index].keys() - {"version"}:
            for junk in (None, 7, "x", [[]], {"a": 1}):
                changed(index, **{field: junk})(content := lines())
                assert audit.main([saved(tmp_path, content)]) == 1


def test_a_damaged_or_missing_file_is_refused(tmp_path, capsys):
    for content in (SEEDS.read_bytes()[:-30], SEEDS.read_bytes()[:-8] + bytes(8), b"", b"\xff\0"):
        (tmp_path / "bundle").write_bytes(content)
        assert audit.main([str(tmp_path / "bundle")]) == 1
    assert audit.main([str(tmp_path / "nothing")]) == 2
    assert capsys.readouterr().out == ""


def test_slices_share_the_work_and_check_only_their_own(tmp_path):
    assert [audit.audit(str(SEEDS), part=(k, 4))["deals"] for k in (1, 2, 3, 4)] == [2, 2, 1, 1]
    (content := lines())[1]["moves"].pop()
    assert audit.audit(saved(tmp_path, content), range(32014, 32016))["unwinnable"] == 1
    assert audit.main([saved(tmp_path, content), "--seeds", "32010..32010"]) == 1


def test_it_names_just_the_deals_that_it_checked():
    assert audit.audit(str(SEEDS), range(32012, 32015))["seeds"] == ["32012..32014"]
    assert audit.audit(str(SEEDS), part=(2, 4))["seeds"] == ["32011..32011", "32015..32015"]


@pytest.mark.parametrize(("seeds", "absent"), [("32014..99999", 32016), ("32009..32011", 32009)])
def test_seeds_that_the_bundle_lacks_are_refused(capsys, seeds, absent):
    assert audit.main([str(SEEDS), "--seeds", seeds]) == 1
    assert f"seed {absent} was asked for, but is not in" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_policy_is_not_repeated_as_if_it_were_proved(tmp_path, capsys, flags):
    content = lines(STORED / "policy.jsonl.gz")
    content[0]["rules"]["meet"] = "down-first"
    assert audit.main([saved(tmp_path, content), *flags]) == 0
    printed = capsys.readouterr().out
    assert ('"meet": "per deal"' in printed, "down-first" in printed) == (True, False)
    content[1]["meet"] = dict.fromkeys("CDHS")
    assert audit.main([saved(tmp_path, content), *flags]) == 1


@pytest.mark.parametrize(("files", "counts"), [([SEEDS, SEEDS], [6, 6]), ([STORED], [2, 2, 6])])
def test_several_bundles_give_a_list(capsys, files, counts):
    assert audit.main([*map(str, files), "--json"]) == 0
    assert [found["deals"] for found in json.loads(capsys.readouterr().out)] == counts


def test_a_missing_checker_is_named(tmp_path):
    script = shutil.copy(audit.__file__, tmp_path)
    done = subprocess.run([sys.executable, script, SEEDS], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "checker.py" in done.stderr) == (2, 1, True)


def test_it_deals_what_pysolfc_deals():
    for position, row in family_cases("deals"):
        dealt = audit.dealt(int(row["seed"]), position.rules.to_dict())
        assert Position.from_dict(dealt, position.rules) == position


def test_memory_does_not_grow_with_the_deals(tmp_path):
    header = lines()[0] | {"seeds": ["1..5000"]}
    path = saved(
        tmp_path, [header, *({"seed": str(n), "verdict": "unknown"} for n in range(1, 5001))]
    )
    tracemalloc.start()
    try:
        assert audit.audit(path)["unknown"] == 5000
        assert tracemalloc.get_traced_memory()[1] < 400_000
    finally:
        tracemalloc.stop()
