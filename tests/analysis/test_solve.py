import gzip
import json
import statistics
import threading
from collections import deque
from dataclasses import replace
from functools import reduce

import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings

import lafayette
from lafayette import Position, Rules, checker, testing
from lafayette._analysis.race import race
from lafayette._analysis.short_wins import ShortWin
from lafayette._cli.main import cli as commands
from lafayette._engine.flags import SearchFlags
from lafayette._engine.lines import LineSearch
from lafayette._engine.searcher import Decision, Searcher
from lafayette._engine.threads import SearchStoppedError, current_stop
from lafayette._formats.narration import card_moves
from lafayette._game.piles import cards_left
from reference_cases import judged_positions

WON, LOST = 32000, 20000160


@pytest.mark.parametrize(("seed", "verdict"), [(WON, "winnable"), (LOST, "unwinnable")])
@pytest.mark.parametrize("workers", [1, 3])
def test_the_checker_accepts_what_certify_gives(seed, verdict, workers):
    position = lafayette.deal(seed, Rules(draw=2))
    certificate = lafayette.certify(position, workers=workers)
    assert checker.check(json.loads(json.dumps(certificate))) == verdict
    assert lafayette.Position.from_dict(certificate["position"]) == position


def test_an_undecided_deal_has_no_certificate(tmp_path):
    assert lafayette.certify(lafayette.deal(WON), max_nodes=1, workers=2) is None
    done = solved(WON, "--max-nodes", 1, "--certificate", tmp_path / "proof")
    assert (done.exit_code, list(tmp_path.iterdir())) == (0, [])
    assert "No certificate was written: the deal is undecided." in done.stderr


def solved(*arguments):
    return CliRunner().invoke(commands, ["solve", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.slow
def test_a_zipped_certificate_has_no_time_in_it_and_verifies(cli, tmp_path):
    solved(LOST, "--certificate", path := tmp_path / "proof.json.gz")
    assert path.read_bytes()[4:8] == bytes(4)
    assert gzip.decompress(path.read_bytes()) == solved(LOST, "--certificate", "-").stdout_bytes
    assert cli("verify", LOST, "--certificate", path).returncode == 0


def test_the_certificate_of_a_win_holds_the_win_that_is_printed(tmp_path):
    printed = json.loads(solved(WON, "--json", "--certificate", tmp_path / "proof").stdout)
    assert checker.read(tmp_path / "proof")["moves"] == printed["moves"]


def test_a_failure_to_certify_names_the_deal(monkeypatch, tmp_path):
    def fail(*arguments):
        raise lafayette.SolverError("no proof")

    monkeypatch.setattr(Searcher, "certificate", fail)
    with pytest.raises(lafayette.SolverError, match=f"seed {LOST}: no proof"):
        solved(LOST, "--certificate", tmp_path / "proof")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["--certificate", "-", "--json"],
        ["--certificate", "-", "--html", "-"],
        ["--certificate", "nowhere/proof"],
        ["--workers", 0],
    ],
)
def test_what_cannot_be_done_is_refused(arguments):
    with pytest.raises(lafayette.InputError):
        solved(WON, *arguments)


def test_a_race_waits_for_a_verdict_and_then_stops_the_rest(monkeypatch):
    gave_up, ended, stops = threading.Event(), threading.Event(), []
    numbers = iter(range(3))

    def decide(search, check):
        stops.append(current_stop())
        if number := next(numbers):
            (gave_up if number == 1 else ended).wait(60)
        gave_up.set()
        return Decision("unwinnable" if number == 1 else "unknown", "", number, [])

    monkeypatch.setattr(LineSearch, "decide", decide)
    _, decision = race(lafayette.deal(LOST), SearchFlags(memory=1), 3, True)
    ended.set()
    assert decision.verdict == "unwinnable"
    with pytest.raises(SearchStoppedError):
        stops[0].require_going()


@pytest.mark.parametrize("seed", [WON, LOST])
def test_a_verdict_is_checked_unless_that_is_switched_off(seed):
    position = lafayette.deal(seed)
    assert lafayette.solve(position).checked
    assert not lafayette.solve(position, check=False).checked
    assert lafayette.analyze(position, max_nodes=5000).checked
    assert json.loads(solved(seed, "--json").stdout)["checked"] is True
    assert json.loads(solved(seed, "--json", "--no-check").stdout)["checked"] is False


def test_a_win_is_numbered_on_from_the_moves_played(tmp_path):
    (tmp_path / "moves").write_text("t1-up draw draw w-down")
    assert "\n\n 3. " in solved(WON, "--moves", tmp_path / "moves").stdout


def test_a_loss_that_cannot_be_certified_is_unknown_and_names_the_limit():
    def results(seed):
        position, search = lafayette.deal(seed, Rules(passes=2)), {"memory": 1, "max_nodes": 10**5}
        return [lafayette.solve(position, check=c, brief=True, **search) for c in (False, True)]

    pairs = map(results, range(32000, 32100))
    found, checked = next((a, b) for a, b in pairs if a.verdict != b.verdict)
    assert (found.verdict, checked.verdict, checked.checked) == ("unwinnable", "unknown", False)
    assert (checked.method, "larger --memory" in checked.reason) == ("memory-limit", True)


def test_a_shortened_win_that_does_not_replay_is_an_error(monkeypatch):
    def shorten(search, moves):
        return ShortWin(moves[:-1], 0)

    monkeypatch.setattr("lafayette._analysis.solve.shorten", shorten)
    with pytest.raises(lafayette.SolverError, match=f"seed {WON}: a win ends with cards left"):
        solved(WON)


def fewest_card_moves(start, limit):
    """Breadth first, by moves made plus cards left. None if lost, or past `limit` positions."""
    queues, seen = {cards_left(start): deque([(start, 0)])}, set()
    while queues and len(seen) < limit:
        least = min(queues)
        here, made = queues[least].pop()
        if not queues[least]:
            del queues[least]
        if here.is_won:
            return made
        if here not in seen:
            seen.add(here)
            for move in here.legal_moves():
                after, cost = here.play(move), made + bool(move.target)
                after = replace(after, tableau=tuple(sorted(after.tableau)))
                queues.setdefault(cost + cards_left(after), deque()).append((after, cost))
    return None


def assert_shortest(position, expected):
    result = lafayette.solve(position, shortest=True)
    assert (card_moves(result.moves), result.lower_bound) == (expected, expected)
    assert result.shortest
    assert reduce(Position.play, result.moves, position).is_won


@settings(max_examples=60)
@given(testing.end_games(testing.rules(), max_cards=14))
def test_shortest_equals_a_breadth_first_search(position):
    expected = fewest_card_moves(position, 600)
    assume(expected is not None)
    assert_shortest(position, expected)


@pytest.mark.slow
def test_shortest_counts_worry_backs_and_transfers():
    small = [
        p for p, verdict in judged_positions() if verdict == "winnable" and cards_left(p) <= 12
    ]
    needy = [
        p for p in small if any(m.source[0] in "ud" and m.target for m in lafayette.solve(p).moves)
    ]
    known = {p: fewest for p in needy[:12] if (fewest := fewest_card_moves(p, 800))}
    assert len(known) >= 3
    for position, expected in known.items():
        assert_shortest(position, expected)


def test_wins_are_short_by_default():
    results = [lafayette.solve(lafayette.deal(seed)) for seed in range(32000, 32040)]
    wins = [result for result in results if result.verdict == "winnable"]
    assert statistics.median(card_moves(win.moves) for win in wins) <= 54
    assert all(win.shortest == (card_moves(win.moves) == win.lower_bound) for win in wins)


def test_shortest_is_not_claimed_without_a_proof(command):
    seed = next(s for s in range(32000, 32100) if not lafayette.solve(lafayette.deal(s)).shortest)
    result = json.loads(command("solve", seed, "--shortest", "--max-nodes", 5000, "--json").stdout)
    assert not result["shortest"]
    assert 52 <= result["lower_bound"] < sum("-" in move for move in result["moves"])


@pytest.mark.parametrize("seed", [32013, 32027])
def test_a_win_that_only_a_wandering_search_finds_is_shortened_too(seed):
    result = lafayette.solve(lafayette.deal(seed, Rules(game="canfield-pysolfc")))
    assert 51 <= card_moves(result.moves) <= 230
