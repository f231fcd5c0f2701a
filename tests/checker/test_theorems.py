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
going_round = partial(theorems.going_round, build="alternate")
layouts = partial(theorems.layouts, build="alternate")
showing = partial(theorems.showing, build="alternate", cards=["7H", "AC"])
running = partial(theorems.running, build="alternate", cards=["7H"])
following = partial(theorems.following, build="alternate", cards=["7H"])
wrapping = partial(theorems.following, build="alternate", cards=["KH"])
turning = partial(theorems.turning, draw=3)
setting_aside = partial(theorems.setting_aside, draw=3)
covering = partial(theorems.covering, draw=3)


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
    (counting, "columns += orphans - housed", "columns += orphans"),
    (counting, "chain & (s.tableau | bare)", "s.tableau | bare"),
    (counting, "chain & heads, chain & bare", "chain & heads, bare"),
    (going_round, "while orphans != carried:", "while orphans > carried:"),
    (going_round, "columns += more", "columns += more + orphans"),
    (going_round, "        if other:", "        if False:"),
    (going_round, "tally(other, s, free, s.bottoms,", "tally(other, s, free, 0,"),
    (layouts, "return spare >= 0", "return spare > 0"),
    (layouts, "s.bottoms | may_head", "s.bottoms"),
    (layouts, "spare if may_head else min(spare, 0)", "min(spare, 0)"),
    (layouts, "rules.chains[0].bit_count() == 26", "False"),
    (layouts, "if chain and rules.wrap:", "if chain and not rules.wrap:"),
    (layouts, "return not reserve or not rules.refill", "return not reserve"),
    (showing, "card & (s.tableau | free) != 0", "card & s.tableau != 0"),
    (showing, "(height(card) + 12) % 13", "height(card)"),
    (running, "s.on[suit_number(card)] & ACES", "s.tableau & ACES"),
    (running, "run | card, child & -child", "run | ~card, child & -child"),
    (following, "if not fits or lists_all(rules) or notes", "if not fits or notes"),
    (following, "if s.home & (card << 1", "if DECK & (card << 1"),
    (following, "free if lists_all(rules) and stays_empty(rules, s.reserve) else 0", "0"),
    (following, "waste=s.front.bit_count()", "waste=s.waste"),
    (following, "require(not (s.up | s.down) & ~s.home,", "require(True,"),
    (following, "card & may_go(rules, side) != 0", "card & may_go(rules, UP) != 0"),
    (following, "~may_go(rules, side))", "~may_go(rules, UP + DOWN - side))"),
    (following, "s.home & ~rules.fixed", "s.home & rules.fixed"),
    (following, "card & (s.front | s.later | free) != 0", "card & (s.front | s.later) != 0"),
    (following, "rules.run_moves != NO_RUN or can_show", "rules.run_moves == ANY_RUN or can_show"),
    (following, "elif (on != s.on or lists_all(rules))", "elif lists_all(rules)"),
    (following, "if on != s.on and (is_alone", "if not on != s.on and (is_alone"),
    (following, "(is_alone or rules.run_moves == ANY_RUN)", "is_alone"),
    (following, "is_alone or (rules.run_moves == ANY_RUN and rules.space_runs)", "is_alone"),
    (following, "(notes_parents(rules) or not fits)", "(rules.whole_columns or not fits)"),
    (following, "& ~run_of(rules, s, card)", "& run_of(rules, s, card)"),
    (following, "not rules.space_runs or rules.waste_spaces", "not rules.space_runs"),
    (following, "is_strict or (notes_parents(rules) and not rules.any_space)", "is_strict"),
    (wrapping, "ACES & chain >> 1 if", "ACES & chain if"),
    (turning, "else s.redeals - 1", "else s.redeals - 2"),
    (turning, "place == s.front.bit_count() or ", ""),
    (
        setting_aside,
        "deal.rules.draw > 1 and s.redeals > 0",
        "deal.rules.draw > 1 and s.redeals > 1",
    ),
    (setting_aside, "s.front if deal.rules.draw == 1 else turned", "s.front"),
    (setting_aside, "waste=s.waste - (gone & turned).bit_count()", "waste=s.waste"),
    (partial(theorems.setting_aside, draw=1), "(gone & turned).bit_count()", "gone.bit_count()"),
    (theorems.refilling, "s.bottoms.bit_count() >= deal", "s.bottoms.bit_count() > deal"),
    (theorems.refilling, "if stays_empty(deal.rules, s.reserve) or", "if not s.reserve or"),
    (covering, " | a.later & a.front", ""),
    (covering, "~(a.front | a.later))", "~a.front)"),
    (covering, "a.bottoms & ~x.bottoms | ", ""),
    (covering, " & ~unlisted(deal.rules, a.reserve)", " & ~takes_space(deal.rules)"),
    (covering, "x.waste if x.waste else deal.rules.draw", "x.waste + deal.rules.draw"),
    (covering, "soonest >= size", "soonest + 1 >= size"),
    (covering, "soonest) >= x.redeals", "soonest) >= 0"),
    (covering, " and a.front == first_cards(deal, x.front, size)", ""),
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


def can_show(rules, sketch, free, card):
    """The machine also asks where Python would not have come, and so about no card."""
    return card != 0 and checker.can_show(rules, sketch, free, card)


def test_the_machine_computes_what_python_does():
    """On constants disguised as terms, so that it takes both sides of the branches."""
    rng, machine = random.Random(5), Machine(SOURCE)

    for position in positions(16):
        deal, exact = opening(position)
        sketch = blurred(rng, exact, position)
        sketch = sketch._replace(home=sum(each(sketch.home)[::5]), up=0, down=0)
        switches = {name: z3.BoolVal(getattr(deal.rules, name)) for name in checker.SWITCHES}
        rules, free = deal.rules._replace(**switches), checker.free_cards(deal, sketch)
        disguised, known = as_terms(sketch), deal._replace(rules=rules)

        card = rng.choice(each(exact.tableau or checker.DECK))
        machine.using(columns_in_ring=lambda *values: checker.columns_in_ring(*map(plain, values)))
        found = machine.run("can_show", rules, disguised, as_set(free), card)
        assert plain(found) == checker.can_show(deal.rules, sketch, free, card)

        found = machine.using().run("covers", known, disguised, as_terms(exact))
        assert plain(found) == checker.covers(deal, sketch, exact)

        machine.using(
            cards_of=lambda cards: Listing.of(checker.cards_of(plain(cards))),
            has_layout=lambda *values: z3.BoolVal(checker.has_layout(*map(plain, values))),
            can_show=lambda *values: z3.BoolVal(can_show(*map(plain, values))),
            run_of=lambda *values: as_set(checker.run_of(*map(plain, values))),
            free_cards=lambda _, s, deal=deal: as_set(checker.free_cards(deal, plain(s))),
        )
        found = machine.run("successors", known, disguised._replace(reserve=sketch.reserve))
        assert plain(found) == checker.successors(deal, sketch)


def table_of(position):
    real = facts(position)
    return theorems.Table(real.reserve, real.tableau, real.bottoms, real.on, real.up, real.down)


def model_of(position, run):
    """A solver in which the model's variables have this position's values, with `run` lifted."""
    table, rules, solver = table_of(position), position.rules, z3.SimpleSolver()
    reserve = [bits([card], position.base) for card in position.reserve]
    tops = bits([column[-1] for column in position.tableau if column], position.base)
    solver.add(theorems.are_equal(theorems.REAL, table), tops == theorems.UNCOVERED)
    solver.add(sum(facts(position).talon) == theorems.TALON, sum(reserve[-1:]) == theorems.TOP)
    solver.add(position.tableau.count(()) == theorems.SPACES)
    solver.add(theorems.FIRST_OF_RESERVE(len(reserve)) == sum(reserve))
    solver.add(theorems.FIRST_OF_RESERVE(len(reserve) - 1) == sum(reserve[:-1]))
    solver.add([term == getattr(rules, name) for name, term in vars(theorems.SWITCH).items()])
    fixed = bits(card for card in DECK if card[0] == "A" and rules.has_base)
    solver.add(theorems.RUNS[rules.run_moves], fixed == theorems.FIXED)
    solver.add(bits(run, position.base) == theorems.RUN)
    for side, term in theorems.MAY_GO.items():
        solver.add(term == bits(one for one in DECK if rules.may_go(side, one[1], height(one))))
    assert solver.check() == z3.sat
    return solver.model()


def test_the_model_has_the_plain_engines_positions_and_moves():
    sources = {"r": "reserve", "w": "talon", "t": "column", "u": "up", "d": "down"}
    rng, seen = random.Random(6), set()
    for position in positions(120):
        build, moves = (
            position.rules.build,
            [move for move in position.legal_moves() if move.target],
        )
        for move in rng.sample(moves, min(2, len(moves))):
            model = model_of(position, moved_cards(position, move))
            assert model.eval(theorems.must_list(theorems.REAL)) == facts(position).must_list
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
