"""The proofs by machine: they go through, they can fail, and they are about the real thing."""

import random
from functools import partial

import pytest
import z3

from checker import theorems
from checker.meaning import bits, blurred, each, facts, opening
from checker.samples import BUILDS, positions
from checker.symbolic import Listing, Machine, as_set, is_term
from checker.theorems import SOURCE, THEOREMS, failures
from lafayette import checker
from lafayette._game.cards import DECK, card_at, height
from lafayette._game.position import moved_cards

pytestmark = pytest.mark.slow

counting = partial(theorems.counting, build="alternate")
layouts = partial(theorems.layouts, build="alternate")
showing = partial(theorems.showing, build="alternate", cards=["7H"])
following = partial(theorems.following, build="alternate", cards=["7H"])
turning = partial(theorems.turning, draw=3)


@pytest.mark.parametrize(
    "theorem",
    [one for one in THEOREMS if one[0] is not theorems.following],
    ids=lambda one: " ".join([one[0].__name__, *map(str, one[1:])]),
)
def test_the_theorem_is_proved(theorem):
    claims = list(theorem[0](Machine(SOURCE), *theorem[1:]))
    assert claims
    assert list(failures(claims)) == []


@pytest.mark.parametrize(("build", "card"), list(zip(BUILDS, ["7H", "AC", "KS"], strict=True)))
def test_the_moves_of_a_sample_of_cards_are_proved_to_be_followed(build, card):
    claims = list(theorems.following(Machine(SOURCE), build, [card]))
    assert (len(claims), list(failures(claims))) == (5, [])


FAULTS = [
    (counting, "((cards | free) & twins)", "(cards & twins)"),
    (counting, "housed + uncovered)", "housed + uncovered + 1)"),
    (counting, "rank == SEVEN", "rank == SEVEN + 1"),
    (counting, "(1 if heads < 0", "(2 if heads < 0"),
    (layouts, "range(spare + 1)", "range(spare)"),
    (layouts, "needed <= spare", "needed < spare"),
    (layouts, "if s.reserve or lists_all(rules):", "if s.reserve or rules.transfer:"),
    (showing, "card & (s.tableau | free) != 0", "card & s.tableau != 0"),
    (showing, "(ACES << height(card)) >> 1", "ACES << height(card)"),
    (following, "(lists_all(rules) or not fits)", "not fits"),
    (following, "if s.home & (card << 1", "if DECK & (card << 1"),
    (following, "free if lists_all(rules) and not s.reserve else 0", "0"),
    (following, "waste=s.front.bit_count()", "waste=s.waste"),
    (following, "require(not (s.up | s.down) & ~s.home,", "require(True,"),
    (following, "card & may_go(rules, side) != 0", "card & may_go(rules, UP) != 0"),
    (following, "~may_go(rules, side))", "~may_go(rules, UP + DOWN - side))"),
    (turning, "else s.redeals - 1", "else s.redeals - 2"),
    (turning, "place == s.front.bit_count() or ", ""),
    (theorems.refilling, "s.bottoms.bit_count() >= deal", "s.bottoms.bit_count() > deal"),
    (theorems.covering, " | a.later & a.front", ""),
    (theorems.covering, "if sooner or not card & rest:", "if not card & rest:"),
    (theorems.covering, "return rest == 0", "return True"),
]


@pytest.mark.parametrize(("theorem", "right", "wrong"), FAULTS, ids=[f[1] for f in FAULTS])
def test_a_planted_fault_gives_a_counterexample(theorem, right, wrong):
    assert SOURCE.count(right) == 1
    assert next(failures(theorem(Machine(SOURCE.replace(right, wrong)))))[1] == "false"


def test_contradictory_premises_prove_nothing():
    number = z3.Int("number")
    assert theorems.Claim("", [number < 0, number > 0], number == 7).outcome() == "empty"


def as_terms(sketch):
    counts = {name: z3.IntVal(getattr(sketch, name)) for name in ("reserve", "waste", "redeals")}
    cards = [as_set(0 if isinstance(one, tuple) else one) for one in sketch]
    return checker.Sketch(*cards)._replace(**counts, on=tuple(map(as_set, sketch.on)))


def plain(value):
    if isinstance(value, Listing):
        return [plain(item) for there, item in value if plain(there)]
    if isinstance(value, tuple):
        parts = list(map(plain, value))
        return value._make(parts) if hasattr(value, "_make") else tuple(parts)
    if not is_term(value):
        return value
    value = z3.simplify(value)
    return bool(value) if z3.is_bool(value) else value.as_long()


def test_the_machine_computes_what_python_does():
    """On constants disguised as terms, so that it takes both sides of the branches."""
    rng, machine = random.Random(5), Machine(SOURCE)

    for position in positions(8):
        deal, exact = opening(position)
        sketch = blurred(rng, exact, position)
        sketch = sketch._replace(home=sum(each(sketch.home)[::5]), up=0, down=0)
        switches = {name: z3.BoolVal(getattr(deal.rules, name)) for name in checker.SWITCHES}
        rules, free = deal.rules._replace(**switches), checker.free_cards(deal, sketch)
        disguised, known = as_terms(sketch), deal._replace(rules=rules)

        card = rng.choice(each(exact.tableau or checker.DECK))
        machine.using(range=lambda *ends: Listing.of(range(*map(plain, ends))))
        open_rules = rules._replace(any_space=deal.rules.any_space)
        found = machine.run("can_show", open_rules, disguised, as_set(free), card)
        assert plain(found) == checker.can_show(deal.rules, sketch, free, card)

        found = machine.using().run("covers", known, disguised, as_terms(exact))
        assert plain(found) == checker.covers(deal, sketch, exact)

        machine.using(
            cards_of=lambda cards: Listing.of(checker.cards_of(plain(cards))),
            has_layout=lambda *values: z3.BoolVal(checker.has_layout(*map(plain, values))),
            free_cards=lambda _, s, deal=deal: as_set(checker.free_cards(deal, plain(s))),
        )
        found = machine.run("successors", known, disguised._replace(reserve=sketch.reserve))
        assert plain(found) == checker.successors(deal, sketch)


def table_of(position):
    real = facts(position)
    heads = bits([column[0] for column in position.tableau if column], position.base)
    return theorems.Table(real.reserve, real.tableau, heads, real.on, real.up, real.down)


def model_of(position):
    """A solver in which the model's variables have this position's values."""
    table, rules, solver = table_of(position), position.rules, z3.SimpleSolver()
    reserve = [bits([card], position.base) for card in position.reserve]
    tops = bits([column[-1] for column in position.tableau if column], position.base)
    solver.add(theorems.are_equal(theorems.REAL, table), tops == theorems.UNCOVERED)
    solver.add(sum(facts(position).talon) == theorems.TALON, sum(reserve[-1:]) == theorems.TOP)
    solver.add(position.tableau.count(()) == theorems.SPACES)
    solver.add(theorems.FIRST_OF_RESERVE(len(reserve)) == sum(reserve))
    solver.add(theorems.FIRST_OF_RESERVE(len(reserve) - 1) == sum(reserve[:-1]))
    solver.add([term == getattr(rules, name) for name, term in vars(theorems.SWITCH).items()])
    for side, term in theorems.MAY_GO.items():
        solver.add(term == bits(one for one in DECK if rules.may_go(side, one[1], height(one))))
    assert solver.check() == z3.sat
    return solver.model()


def test_the_model_has_the_plain_engines_positions_and_moves():
    sources = {"r": "reserve", "w": "talon", "t": "column", "u": "up", "d": "down"}
    rng, seen = random.Random(6), set()
    for position in positions(120):
        model, build = model_of(position), position.rules.build
        assert model.eval(theorems.listed(theorems.REAL)) == facts(position).bottoms
        moves = [move for move in position.legal_moves() if move.target]
        for move in rng.sample(moves, min(2, len(moves))):
            moved, after = moved_cards(position, move)[0], table_of(position.play(move))
            card = card_at(height(moved, position.base), moved[1])
            assert model.eval(z3.And(theorems.is_a_position(build, card)))
            if move.source != "r" and after.reserve < len(position.reserve):
                refill = bits(position.reserve[-1:], position.base)
                piles = after.tableau & ~refill, after.heads & ~refill
                after = theorems.Table(after.reserve + 1, *piles, *after[3:])
            modelled = theorems.moves(build, card, sources[move.source[0]])
            same = [z3.And(legal, theorems.are_equal(table, after)) for legal, table in modelled]
            assert model.eval(z3.Or(same)), f"{position}\n{move}"
            seen.add((move.source[0], move.target[0]))
    assert len(seen) >= 12
