"""No false claim of a loss passes, however well it is forged."""

import copy
import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path

import pytest

from checker.maker import heading
from checker.meaning import opening
from checker.samples import lost_endgames, searcher, slow, with_verdict
from lafayette import InputError, Position, Rules, checker
from lafayette import deal as dealt
from lafayette._game.games import GAMES


@cache
def stored(name="assorted"):
    certificates = checker.read(Path(__file__).parent / f"format-1/{name}.json.gz")
    return [(Position.from_dict(one["position"]), one) for one in certificates]


def some_stored():
    return stored()[::4] + stored("new-rules")[::4]


def family():
    return stored("family")


@cache
def fresh():
    """The solver's own certificates, for tight endgames and for whole deals."""
    deals = with_verdict("unwinnable", [dealt(seed) for seed in range(32000, 34000)])
    found = []
    for position in (*islice(lost_endgames(1), 600), *deals):
        solver = searcher(position.rules)
        found.append((position, solver.certificate(position, solver.solve(position))))
    return [(position, one) for position, one in found if len(one["states"]) <= 20]


def is_accepted(certificate):
    try:
        return checker.check(certificate) == "unwinnable"
    except ValueError:
        return False


def swapped(data, one, other):
    trade = {one: other, other: one}
    return json.loads(re.sub(f"{one}|{other}", lambda card: trade[card[0]], json.dumps(data)))


def with_best_hints(certificate):
    """The same states, with hints that pass wherever a cover exists."""
    position = Position.from_dict(certificate["position"])
    (deal, start), base = opening(position), checker.read_position(certificate["position"])[3]
    states = [checker.read_state(state, base)[0] for state in certificate["states"]]

    def hints(owed):
        owed = [checker.refilled(deal, sketch) for sketch in reversed(owed)]
        covers = [[checker.covers(deal, state, sketch) for state in states] for sketch in owed]
        return [found.index(True) if any(found) else "" for found in covers]

    listed = [
        data | {"hints": hints(checker.successors(deal, state))}
        for data, state in zip(certificate["states"], states, strict=True)
    ]
    return certificate | {"start": hints([start]), "states": listed}


def assert_refused(position, certificate):
    forged = certificate | heading(position, "unwinnable")
    assert not is_accepted(forged), str(position)
    assert not is_accepted(with_best_hints(forged)), str(position)


@cache
def winnable_swaps(losses):
    rng, found = random.Random(8), []
    for position, certificate in losses():
        cards = [*position.reserve, *position.stock, *position.waste, *sum(position.tableau, ())]
        pairs = {}
        for pair in (rng.sample(cards, 2) for _ in range(2 * len(cards))):
            with suppress(InputError):
                pairs[Position.from_dict(swapped(position.to_dict(), *pair))] = pair
        found += [(one, certificate, pairs[one]) for one in with_verdict("winnable", list(pairs))]
    return found


def test_the_forger_can_succeed_with_a_true_loss():
    assert sum(is_accepted(with_best_hints(one)) for _, one in some_stored()) > 5


@pytest.mark.parametrize(
    ("losses", "least"), [(some_stored, 30), slow(family, 100), slow(fresh, 2000)]
)
def test_two_cards_swapped_to_make_a_win(losses, least):
    assert len(winnable_swaps(losses)) >= least
    for position, certificate, pair in winnable_swaps(losses):
        assert not is_accepted(certificate | heading(position, "unwinnable"))
        assert_refused(position, swapped(certificate, *pair))


def loosened(position):
    loosest = {"draw": 1, "passes": None, "build": "any-suit", "any_space": True}
    loosest |= {"worry_back": True, "transfer": True, "space_runs": True}
    loosest |= {"whole_columns": False, "up_only": False, "meet": None}
    loosest |= {"wrap": True, "run_moves": "any", "refill": False, "waste_spaces": False}
    for name, value in loosest.items():
        if getattr(position.rules, name) != value:
            with suppress(InputError):
                rules = replace(position.rules, **{name: value})
                yield (
                    name,
                    replace(position, rules=rules, redeals=rules.passes and position.redeals),
                )
    if position.rules.passes and position.redeals + 1 < position.rules.passes:
        yield "redeals", replace(position, redeals=position.redeals + 1)


@cache
def winnable_loosenings(losses):
    return [
        (name, looser, certificate)
        for position, certificate in losses()[:300]
        for name, looser in loosened(position)
        if with_verdict("winnable", [looser])
    ]


@pytest.mark.parametrize(("losses", "kinds"), [(some_stored, 4), (family, 6), slow(fresh, 12)])
def test_looser_rules_that_make_a_win(losses, kinds):
    assert len({name for name, _, _ in winnable_loosenings(losses)}) >= kinds
    for _, position, certificate in winnable_loosenings(losses):
        assert_refused(position, certificate)


@pytest.mark.slow
def test_the_forgeries_start_from_a_loss_of_every_game():
    games = {position.rules.game for position, _ in family()}
    assert games == GAMES.keys() - {"lafayette"}
    assert games == {position.rules.game for position, _, _ in winnable_swaps(family)}


@cache
def winnable_relabellings():
    """The same cards under the name of another game, in which they can be won."""
    found = []
    for (position, certificate), game in product(family(), GAMES):
        data = position.to_dict() | {"rules": {"game": game}, "redeals": None}
        with suppress(InputError):
            winnable = with_verdict("winnable", [Position.from_dict(data)])
            found += [(position.rules.game, one, certificate) for one in winnable]
    return found


def test_a_loss_relabelled_as_a_game_in_which_it_is_won():
    games = {game for game, _, _ in winnable_relabellings()}
    assert games == GAMES.keys() - {"lafayette", "chameleon"}  # No other has three columns.
    for _, position, certificate in winnable_relabellings():
        assert_refused(position, certificate)


def test_a_needed_state_removed():
    removed = 0
    for position, certificate in some_stored():
        deal, _ = opening(position)
        base = checker.read_position(certificate["position"])[3]
        listed = certificate["states"]
        states = [checker.read_state(state, base)[0] for state in listed]
        for index in range(len(listed)):
            fewer = certificate | {"states": listed[:index] + listed[index + 1 :]}
            assert not is_accepted(fewer)
            if not any(checker.free_cards(deal, state) for state in states):
                covers = sum(checker.covers(deal, one, two) for one in states for two in states)
                removed += covers == len(states)
                assert covers > len(states) or not is_accepted(with_best_hints(fewer))
    assert removed > 5


def test_a_hint_removed_added_or_out_of_range():
    for _, certificate in some_stored():
        for index in range(-1, min(3, len(certificate["states"]))):
            for change, fault in (
                (lambda hints: hints[:-1], "a move has no hint"),
                (lambda hints: [*hints, 0], "more hints than moves"),
                (lambda hints: [len(forged["states"]), *hints[1:]], "not listed"),  # noqa: B023
            ):
                forged = copy.deepcopy(certificate)
                holder, key = (forged, "start") if index < 0 else (forged["states"][index], "hints")
                if holder.get(key):
                    holder[key] = change(holder[key])
                    step = "the start" if index < 0 else f"state {index}"
                    with pytest.raises(ValueError, match=f"^{step}: .*{fault}"):
                        checker.check(forged)


def last_card(rules):
    data = {"tableau": [[]] * 4, "waste": ["KC"], "up": {"C": 12, "D": 13, "H": 13, "S": 13}}
    return Position.from_dict(data, rules)


@pytest.mark.parametrize(
    ("state", "rules", "fault"),
    [
        ({}, {}, "it may be won"),
        ({"home": "AC", "waste": 1}, {}, "it may be won"),
        *(({pile: "KC"}, {}, "a move has no hint") for pile in ("front", "later")),
        ({"tableau": "7C"}, {}, "a move has no hint"),
        ({"reserve": 1}, {}, "no such length"),
        ({"front": "KC", "bottoms": "KH"}, {}, "not in the tableau"),
        *(({"front": "KC", f"on{s}": "2H"}, {}, "not in the tableau") for s in "CDHS"),
        *(({"tableau": "2H", f"on{s}": "2H"}, {}, "parents are not noted") for s in "CDHS"),
        *(({"front": "KC", side: "2H"}, {"transfer": False}, "at home") for side in ("up", "down")),
        *(({"front": "KC", "home": "2H", side: "2H"}, {}, "transfers") for side in ("up", "down")),
    ],
)
def test_a_state_that_the_theorem_does_not_allow(state, rules, fault):
    certificate = heading(last_card(Rules(**rules)), "unwinnable")
    with pytest.raises(ValueError, match=f"^state 0: .*{fault}"):
        checker.check(certificate | {"start": [1], "states": [state, {"front": "KC"}]})


def test_a_state_from_the_kernel_cannot_have_a_negative_count():
    deal, exact = opening(last_card(Rules()))
    for count in ("waste", "reserve"):
        with pytest.raises(ValueError, match="no such length"):
            checker.check_form(deal, exact._replace(**{count: -1}))


def test_a_case_split_must_list_every_case():
    """The Five needs a red Six, and both are free."""
    position = last_card(Rules())
    deal = opening(position)[0]
    sketch = checker.read_state({"front": "KC", "tableau": "5S 7C"}, 0)[0]
    cases = [sketch._replace(tableau=checker.card_set(f"5S 7C 6{s}", 0, "")) for s in "DH"]

    def discharge(*hints):
        checker.discharge(deal, [sketch], cases, checker.read_hints(list(hints), 0))

    discharge("6D 6H", 1, 0)
    discharge("6D 6H 5S KC", 1, 0)  # Cards that are not free make no case.
    for hints in ([""], ["6D", 0], ["6H", 1], ["6C 6S", 0, 0]):
        with pytest.raises(ValueError, match="a case is left out"):
            discharge(*hints)
    for hints in ([0], ["6D 6H", 0, 1], ["6D 6H", 1, 1]):
        with pytest.raises(ValueError, match="does not cover"):
            discharge(*hints)


def test_a_state_with_a_column_left_empty_covers_nothing():
    for position, _ in some_stored():
        deal, exact = opening(position)
        if position.reserve and position.rules.refill:
            short = exact._replace(bottoms=exact.bottoms & exact.bottoms - 1)
            for owed in (exact, *checker.successors(deal, exact)):
                with pytest.raises(ValueError, match="does not cover"):
                    checker.discharge(deal, [owed], [short], [0])
