"""The claims that a loss rests on, proved by z3 of the checker's own source.

    PYTHONPATH=tests python -m checker.theorems

proves them all. Each function yields claims. A position is modelled card by card, and its moves
are those of docs/rules.md, with every rule but the build and the draw left open.
"""

import operator
import sys
import time
from functools import cache, partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import z3
from z3 import And, BitVec, Bool, If, Implies, Int, Not, Or

from checker.meaning import SUITS, UNLIMITED, bits
from checker.symbolic import (
    Listing,
    Machine,
    any_set,
    as_set,
    bit_count,
    choice,
    has,
    is_term,
    one_if,
    truth,
)
from lafayette import checker
from lafayette._game.cards import BUILDS, DECK, builds_on, height

SOURCE = Path(checker.__file__).read_text(encoding="utf-8")
BIT = {card: bits([card]) for card in DECK}
ALL, SEVENS = bits(DECK), bits(card for card in DECK if card[0] == "7")


class Claim(NamedTuple):
    name: str
    premises: list
    conclusion: object

    def for_any(self, counts):
        """The stronger claim in which these terms may be any numbers."""
        unknowns = [(term, z3.FreshInt()) for term in counts]
        parts = And(self.premises), self.conclusion
        premise, conclusion = (z3.substitute(part, *unknowns) for part in parts)
        return Claim(self.name, [premise], conclusion)

    def outcome(self):
        """``proved``, ``false``, or ``empty`` if the premises contradict each other."""
        solver = z3.Then("simplify", "solve-eqs", "bit-blast", "smt").solver()
        solver.add(*self.premises)
        if solver.check() != z3.sat:
            return "empty"
        solver.add(Not(self.conclusion))
        return {"unsat": "proved", "sat": "false"}.get(str(solver.check()), "unknown")


def sets(names):
    return z3.BitVecs(names, 64)


def within(some, cards):
    return as_set(some) & ~as_set(cards) == 0


def count(cards, among):
    return z3.Sum([0, *(one_if(has(cards, BIT[card])) for card in among)])


# The model.

SWITCH = SimpleNamespace(**{name: Bool(name) for name in checker.SWITCHES})
COLUMNS, SPACES, RESERVE = z3.Ints("columns spaces reserve")
RUN_MOVES = Int("run_moves")
RUNS = {name: checker.RUN_MOVES[name] == RUN_MOVES for name in ("any", "whole", "none")}
FIXED = BitVec("fixed", 64)  # Any set of cards that never leave a foundation.
# Any two sets of cards, which is more than `--meet` and `--up-only` can ask for.
MAY_GO = {side: BitVec(f"may_go_{side}", 64) for side in ("up", "down")}


class Table(NamedTuple):
    """A real position, but for the order of its reserve and its talon."""

    reserve: object = RESERVE
    tableau: object = BitVec("tableau", 64)
    heads: object = BitVec("heads", 64)  # The first card of each column.
    on: tuple = tuple(sets("onC onD onS onH"))  # By suit, the cards that lie on one of that suit.
    up: object = BitVec("up", 64)
    down: object = BitVec("down", 64)


REAL = Table()
AFTER = Table(Int("r"), *sets("t h"), tuple(sets("on0 on1 on2 on3")), *sets("u d"))


def lies_on(card, parent):
    return has(REAL.on[SUITS.index(parent[1])], BIT[card])


@cache
def parents(card, build):
    return [parent for parent in DECK if builds_on(card, parent, "A", build, wrap=True)]


def may_build(card):
    """Whether the rules let this card lie on its parents."""
    return SWITCH.wrap if height(card) == 12 else z3.BoolVal(True)


@cache
def children(parent, build):
    return [card for card in DECK if parent in parents(card, build)]


@cache
def children_on(parent, build):
    return [lies_on(card, parent) for card in children(parent, build)]


@cache
def is_uncovered(card, build):
    return And(has(REAL.tableau, BIT[card]), *map(Not, children_on(card, build)))


@cache
def card_lies_well(card, build):
    """In the tableau it heads a column or lies on one parent, and it bears at most one child."""
    places = [has(REAL.heads, BIT[card]), *(lies_on(card, one) for one in parents(card, build))]
    suits = set(SUITS) - {parent[1] for parent in parents(card, build)}
    return And(
        has(REAL.tableau, BIT[card]) == Or(places),
        z3.AtMost(*places, 1),
        Implies(Or(places[1:]), may_build(card)),
        *(Not(has(REAL.on[SUITS.index(suit)], BIT[card])) for suit in sorted(suits)),
        *(Implies(child, has(REAL.tableau, BIT[card])) for child in children_on(card, build)),
        z3.AtMost(z3.BoolVal(False), *children_on(card, build), 1),
    )


UNCOVERED = BitVec("uncovered", 64)
RUN = BitVec("run", 64)  # The cards that a move lifts.


def columns_lie_well(build, cards):
    """What holds of these cards. A claim that needs only some is easier, and no weaker."""
    tops = [has(UNCOVERED, BIT[card]) == is_uncovered(card, build) for card in cards]
    general = [within(REAL.heads, REAL.tableau), within(REAL.tableau, ALL)]
    general += [within(some, REAL.tableau) for some in (UNCOVERED, *REAL.on)]
    general += [SPACES >= 0, RESERVE >= 0, Or(*RUNS.values())]
    return [*general, *tops, *(card_lies_well(card, build) for card in cards)]


def lists_all(table):
    return Or(
        And(SWITCH.refill, table.reserve > 0),
        SWITCH.whole_columns,
        SWITCH.waste_spaces,
        Not(SWITCH.space_runs),
        And(Not(SWITCH.any_space), Or(SWITCH.wrap, Not(RUNS["any"]))),
    )


def must_list(table):
    return If(lists_all(table), table.heads, If(SWITCH.any_space, as_set(0), table.heads & ~SEVENS))


def has_bottoms(s, table):
    return And(within(must_list(table), s.bottoms), within(s.bottoms, table.heads))


def stands_for(s, table):
    """But for the talon, which has claims of its own."""
    known = [(s.tableau, table.tableau), (s.home, table.up | table.down), (s.up, table.up)]
    known += [(s.down, table.down), *zip(s.on, table.on, strict=True)]
    same = [s.reserve == table.reserve, has_bottoms(s, table)]
    return And(*same, *(within(said, true) for said, true in known))


def any_sketch(name, reserve=RESERVE):
    front, later, *piles = sets([f"{name}{n}" for n in range(11)])
    waste, redeals = z3.Ints(f"{name}_waste {name}_redeals")
    return checker.Sketch(reserve, front, later, waste, redeals, *piles[:5], tuple(piles[5:]))


def talon_of(s):
    return s.front, s.later, s.waste, s.redeals


def any_rules(machine, build):
    stated = vars(SWITCH) | {f"may_go_{side}": cards for side, cards in MAY_GO.items()}
    chains = machine.module["CHAINS"][build]
    return checker.Rules(chains, Int("draw"), COLUMNS, RUN_MOVES, FIXED, **stated)


# The tableau lemma.


def members(chain, rank=None):
    return [card for card in DECK if BIT[card] & chain and rank in (None, height(card))]


def lower_cards(chain, rank, build):
    """The cards that may lie on the chain's cards of this rank."""
    return children(members(chain, rank)[0], build)


def excess(orphans, cards):
    """By how much a count exceeds the number of these cards that really lie on a parent."""
    over = orphans - count(REAL.tableau & ~REAL.heads, cards)
    return If(over > 0, over, 0)


def counting_applies(s, free, bare):
    return And(
        within(s.tableau, REAL.tableau),
        within(REAL.tableau, s.tableau | free),
        within(bare, UNCOVERED),
    )


def tally_is_bounded(build, chain, heads, carried, result):
    """The columns counted are real, unless too many orphans were carried in.

    So with none carried in, or as many as come out after a whole ring, they are a lower bound.
    """
    (columns, orphans), real = result, count(REAL.heads & ~heads, members(chain))
    before, after = (
        excess(carried, lower_cards(chain, 0, build)),
        excess(orphans, members(chain, 12)),
    )
    return And(columns >= 0, orphans >= 0, columns + after <= real + before)


def counting(machine, build):
    """`tally` and `unlisted_columns` are bounded, by induction over the ranks of each chain."""
    for chain in filter(None, machine.module["CHAINS"][build]):
        yield from counting_in_chain(machine, build, chain)


def counting_in_chain(machine, build, chain):
    s, (free, heads, bare), carried = any_sketch("s"), sets("free listed bare"), Int("carried")
    name, claims, known = f"counting, {build}, chain {chain:x}", [], [carried >= 0]
    allowed = z3.IntVector("allowed", 14)  # The bound so far, before each rank.
    here = [count(REAL.heads & ~heads, members(chain, rank)) for rank in range(13)]
    steps = [allowed[rank + 1] == allowed[rank] + here[rank] for rank in range(13)]
    first = allowed[0] == excess(carried, lower_cards(chain, 0, build))

    def invariant(rank, columns, orphans):
        total = columns + excess(orphans, members(chain, rank))
        return And(columns >= 0, orphans >= 0, total <= allowed[rank + 1])

    def after_turn(path):
        names, rank = path.names, path.names["rank"]
        near = columns_lie_well(build, members(chain, rank) + lower_cards(chain, rank, build))
        premises = [counting_applies(s, free, bare), *near, *known, steps[rank], first]
        holds = invariant(rank, names["columns"], names["orphans"])
        claims.append(Claim(f"{name}, rank {rank}", premises, holds))
        names["columns"], names["orphans"] = z3.Ints(f"columns{rank} orphans{rank}")
        known[:] = [invariant(rank, names["columns"], names["orphans"])]

    result = machine.using(after_turn).run("tally", chain, s, free, heads, bare, carried)
    bounded = tally_is_bounded(build, chain, heads, carried, result)
    return [*claims, Claim(name, [*known, *steps, first], bounded)]


def proved_tally(build, premises):
    """A stand-in for `tally`, which adds to the premises all that `counting` proves of it."""

    def tally(chain, s, free, heads, bare, carried):
        result = z3.FreshInt(), z3.FreshInt()
        applies = And(counting_applies(s, free, bare), carried >= 0)
        premises.append(Implies(applies, tally_is_bounded(build, chain, heads, carried, result)))
        return result

    return tally


def rings(machine, build):
    """Each chain, with the other whose cards lie on its base rank, or else with 0."""
    chains = list(filter(None, machine.module["CHAINS"][build]))
    for chain in chains:
        king = BIT[lower_cards(chain, 0, build)[0]]
        yield chain, 0 if king & chain else next(other for other in chains if king & other)


def unlisted_heads(s, chains):
    return [count(REAL.heads & ~s.bottoms, members(chain)) for chain in chains if chain]


def going_round(machine, build):
    """`columns_in_ring` is a lower bound, given what `counting` proves."""
    s, (free, bare) = any_sketch("s"), sets("free bare")
    for ring in rings(machine, build):
        premises, real = [counting_applies(s, free, bare)], unlisted_heads(s, ring)

        def invariant(names, real=real):
            is_last = names["orphans"] == names["carried"]
            return And(names["orphans"] >= 0, Implies(is_last, names["columns"] <= sum(real)))

        machine.using(invariant=invariant, tally=proved_tally(build, premises))
        [(reached, result)] = machine.returns("columns_in_ring", *ring, s, free, bare)
        holds = And(*machine.obligations, Implies(reached, result <= sum(real)))
        yield Claim(f"columns_in_ring, {build}, chain {ring[0]:x}", premises, holds).for_any(real)


def layout_exists(s, free, bare, empty):
    """The real tableau is one of those that `has_layout` is asked about."""
    return And(
        s.reserve == RESERVE,
        has_bottoms(s, REAL),
        within(s.tableau, REAL.tableau),
        within(REAL.tableau, s.tableau | free),
        within(bare, UNCOVERED),
        And(empty >= 0, empty <= SPACES),
    )


def with_heads_counted(claim, s, chains):
    """Adds that the heads and spaces make up the columns, and splits the claim in three.

    The solver would try each way to divide the heads into listed and unlisted. So it is first
    shown that they add up card by card, then in all, and the totals are then mere numbers.
    """
    parts = s.bottoms, REAL.heads & ~s.bottoms
    sums = [count(REAL.heads, [c]) == sum(count(part, [c]) for part in parts) for c in DECK]
    sums += [one_if(has(s.bottoms, 1 << i)) == 0 for i in range(64) if not ALL >> i & 1]
    sums += [Implies(lists_all(REAL), count(parts[1], [card]) <= 0) for card in DECK]
    ones = [one_if(has(cards, 1 << i)) for cards in (REAL.heads, *parts) for i in range(64)]
    sums += [one >= 0 for one in ones]
    yield Claim(f"{claim.name}, card by card", claim.premises[:1], And(sums))

    unlisted = unlisted_heads(s, chains)
    totals = [bit_count(s.bottoms) + sum(unlisted) + SPACES == COLUMNS, bit_count(s.bottoms) >= 0]
    totals += [And(one >= 0, Implies(lists_all(REAL), one == 0)) for one in unlisted]
    sums.append(count(REAL.heads, DECK) + SPACES == COLUMNS)
    yield Claim(f"{claim.name}, in all", sums, And(totals)).for_any(ones)
    known = [*claim.premises, *totals]
    yield claim._replace(premises=known).for_any([bit_count(s.bottoms), *unlisted])


def layouts(machine, build):
    """`has_layout` is true of every real tableau, given what the last two theorems prove."""
    for wrap in (False, True):
        yield from layouts_with(machine, build, wrap)


def layouts_with(machine, build, wrap):
    s, (free, bare), empty = any_sketch("s"), sets("free bare"), Int("empty")
    premises = [And(*columns_lie_well(build, []), layout_exists(s, free, bare, empty))]
    premises += [SWITCH.wrap == wrap, *(card_lies_well(king, build) for king in members(ALL, 12))]

    def columns_in_ring(chain, other, s, free, bare):
        result = z3.FreshInt()
        if (chain, other) in rings(machine, build):
            is_bounded = result <= sum(unlisted_heads(s, (chain, other)))
            premises.append(Implies(counting_applies(s, free, bare), is_bounded))
        return result

    rules = any_rules(machine, build)._replace(wrap=wrap)
    machine.using(tally=proved_tally(build, premises), columns_in_ring=columns_in_ring)
    result = machine.run("has_layout", rules, s, free, bare, empty)
    claim = Claim(f"has_layout, {build}, wrap {wrap}", premises, result)
    return with_heads_counted(claim, s, rules.chains)


def proved_layout(rules, s, free, bare, empty):
    """All that `layouts` proves of `has_layout`."""
    return Or(layout_exists(s, free, bare, empty), z3.FreshBool())


def showing(machine, build, cards=DECK):
    """`can_show` is true of every card that really tops a column."""
    s, free = any_sketch("s"), BitVec("free", 64)
    for card in cards:
        premises = [*columns_lie_well(build, neighbours(card)), is_uncovered(card, build)]
        premises += [stands_for(s, REAL), within(REAL.tableau, s.tableau | free)]
        machine.using(has_layout=proved_layout)
        result = machine.run("can_show", any_rules(machine, build), s, free, BIT[card])
        yield Claim(f"can_show, {build}, {card}", premises, result)


def is_one_of(card, cards):
    card = as_set(card)
    return And(card != 0, card & (card - 1) == 0, within(card, cards))


def proved_showing(rules, s, free, card):
    """All that `showing` proves of `can_show`."""
    applies = And(stands_for(s, REAL), within(REAL.tableau, s.tableau | free))
    return Or(And(applies, is_one_of(card, UNCOVERED)), z3.FreshBool())


def neighbours(card):
    return [other for other in DECK if (height(other) - height(card)) % 13 in (12, 0, 1)]


def running(machine, build, cards=DECK):
    """`run_of` gives only cards that are lifted with the card, by induction up the column."""
    s, first = any_sketch("s"), BitVec("first", 64)
    for card in cards:
        above = [Implies(lies_on(one, card), has(RUN, BIT[one])) for one in children(card, build)]
        premises = [*columns_lie_well(build, neighbours(card)), stands_for(s, REAL), *above]
        result = machine.using().run("lying_on", s, BIT[card])
        yield Claim(f"lying_on, {build}, {card}", premises, within(result, RUN))

    def invariant(names):
        card = as_set(names["card"])
        return And(within(names["run"], RUN), Or(card == 0, is_one_of(card, RUN)))

    def lying_on(s, card):
        return If(is_one_of(card, RUN), any_set() & RUN, any_set())

    machine.using(invariant=invariant, lying_on=lying_on)
    [(reached, result)] = machine.returns("run_of", any_rules(machine, build), s, first)
    holds = And(*machine.obligations, Implies(reached, within(result, RUN)))
    yield Claim(f"run_of, {build}", [is_one_of(first, RUN)], holds)


def proved_run(rules, s, card):
    """All that `running` proves of `run_of`."""
    return If(And(stands_for(s, REAL), has(RUN, card)), any_set() & RUN, any_set())


# The step from positions to sketches.

TALON, TOP = sets("talon top")
FIRST_OF_RESERVE = z3.Function("first_of_reserve", z3.IntSort(), z3.BitVecSort(64))
REDEALS_LEFT = z3.Function("redeals_left", z3.IntSort(), z3.IntSort())


class Reserve(NamedTuple):
    """Stands in for `Deal.reserve`. A slice is the set of its cards."""

    top: object

    def __getitem__(self, index):
        if isinstance(index, slice):
            return FIRST_OF_RESERVE(index.stop)
        assert z3.is_true(z3.simplify(index == RESERVE - 1))
        return self.top


@cache
def under(card, side):
    ranks = range(height(card)) if side == "up" else range(height(card) + 1, 13)
    return bits(other for other in DECK if other[1] == card[1] and height(other) in ranks)


def is_a_position(build, card):
    """As much as a move of this card depends on."""
    reserve, below = FIRST_OF_RESERVE(RESERVE), FIRST_OF_RESERVE(RESERVE - 1)
    piles = [reserve, TALON, REAL.tableau, REAL.up, REAL.down]
    facts = [one & other == 0 for n, one in enumerate(piles) for other in piles[:n]]
    facts += [reserve | TALON | REAL.tableau | REAL.up | REAL.down == ALL]
    facts += [If(RESERVE > 0, And(reserve == below | TOP, below & TOP == 0), reserve == 0)]
    facts += [within(REAL.up, MAY_GO["up"]), within(REAL.down, MAY_GO["down"])]
    facts += [Implies(And(SWITCH.refill, RESERVE > 0), SPACES == 0)]
    for side, other in product(("up", "down"), (one for one in DECK if one[1] == card[1])):
        pile = getattr(REAL, side)
        facts.append(Implies(has(pile, BIT[other]), within(under(other, side), pile)))
    return facts + columns_lie_well(build, neighbours(card))


def lifted(card, source):
    """When the card, or the run that it heads, may be taken from there, and what is left."""
    bit = BIT[card]
    if source == "reserve":
        return And(RESERVE > 0, bit == TOP), REAL._replace(reserve=RESERVE - 1)
    if source == "talon":
        return has(TALON, bit), REAL
    if source == "column":
        return has(REAL.tableau, bit), REAL._replace(
            tableau=REAL.tableau & ~bit,
            heads=REAL.heads & ~bit,
            on=tuple(cards & ~bit for cards in REAL.on),
        )
    pile, suit = getattr(REAL, source), under(card, "up") | under(card, "down") | bit
    is_top = pile & suit == under(card, source) | bit
    return And(SWITCH.worry_back, Not(has(FIXED, bit)), is_top), REAL._replace(
        **{source: pile & ~bit}
    )


def moves(build, card, source):
    """For each target, when the move is legal and the position after it, before any refill."""
    bit, (is_there, left) = BIT[card], lifted(card, source)
    is_single = is_uncovered(card, build) if source == "column" else True
    for side in ("up", "down"):
        takes = getattr(REAL, side) & (under(card, "up") | under(card, "down") | bit)
        is_legal = And(is_there, is_single, takes == under(card, side))
        is_legal = And(is_legal, SWITCH.transfer if source in ("up", "down") else True)
        is_legal = And(is_legal, has(MAY_GO[side], bit))
        yield is_legal, left._replace(**{side: getattr(left, side) | bit})
    if source == "column":
        is_whole = has(REAL.heads, bit)
        may_move = Or(is_single, RUNS["any"], And(RUNS["whole"], is_whole))
        is_there = And(is_there, may_move, Implies(SWITCH.whole_columns, is_whole))
    left = left._replace(tableau=left.tableau | bit)
    for parent in parents(card, build):
        on = [cards | bit * (suit == parent[1]) for suit, cards in zip(SUITS, left.on, strict=True)]
        is_elsewhere = And(has(RUN, bit), Not(has(RUN, BIT[parent])))
        takes = And(may_build(card), is_uncovered(parent, build), is_elsewhere)
        yield And(is_there, takes), left._replace(on=tuple(on))
    fits = And(SPACES > 0, Or(SWITCH.any_space, card[0] == "7"), Or(SWITCH.space_runs, is_single))
    is_allowed = Or(Not(SWITCH.waste_spaces), source == "talon")
    yield And(is_there, is_allowed, fits), left._replace(heads=left.heads | bit)


def well_formed(machine, deal, s):
    conditions = []
    machine.using(require=lambda holds, _: conditions.append(truth(holds)), len=lambda _: 20)
    machine.run("check_form", deal, s)
    return conditions


def answers_for(machine, deal, s, card):
    """The sketch, and those of its successors in which this card moves."""

    def to_any(*given):
        if not is_term(given[-1]):
            machine.run("to_any", *given)

    def cards_of(cards):
        if is_term(cards):
            return Listing([(has(cards, BIT[card]), BIT[card])])
        return machine.run("cards_of", cards)

    machine.using(
        has_layout=proved_layout,
        can_show=proved_showing,
        run_of=proved_run,
        redeals_left=lambda rules, s, place: REDEALS_LEFT(place),
        sum=lambda cards: cards,
        cards_of=cards_of,
        to_any=to_any,
    )
    return [(True, s), *machine.run("successors", deal, s)]


def talon_after(s, card, earlier):
    """The sketch's talon once the card has left the real one. `turning` proves it right."""
    bit, place = BIT[card], 0
    for other in earlier:
        place = If(other & s.front != 0, place + 1, place)
    played = s.front & ~bit, s.later, place, REDEALS_LEFT(place + 1)
    skipped = s.front, s.later & ~bit, bit_count(s.front), s.redeals
    is_allowed = Implies(has(s.front, bit), REDEALS_LEFT(place + 1) >= 0)
    talon = choice(has(s.front, bit), played, choice(has(s.later, bit), skipped, talon_of(s)))
    return is_allowed, talon


def following(machine, build, cards=DECK):
    """After any move of a card, the sketch or one of its successors stands for the position."""
    for card in cards:
        for sources in (["reserve"], ["talon"], ["column", "up", "down"]):
            yield from following_from(machine, build, card, sources)


def following_from(machine, build, card, sources):
    s, bit = any_sketch("s"), BIT[card]
    earlier = sets([f"earlier{n}" for n in range(50)]) if "talon" in sources else []
    reserve = Reserve(bit if "reserve" in sources else TOP)
    deal = checker.Deal(any_rules(machine, build), reserve, (*earlier, bit))
    is_allowed, talon = talon_after(s, card, earlier) if earlier else (True, talon_of(s))
    premises = [*is_a_position(build, card), *well_formed(machine, deal, s), is_allowed]
    premises += [stands_for(s, REAL), within(s.front | s.later, TALON), s.front & s.later == 0]
    answers = [
        And(there, stands_for(answer, AFTER), *map(operator.eq, talon_of(answer), talon))
        for there, answer in answers_for(machine, deal, s, card)
    ]
    for source in sources:
        is_move = Or(
            [And(legal, are_equal(AFTER, table)) for legal, table in moves(build, card, source)]
        )
        yield Claim(f"successors, {build}, {card} from {source}", [*premises, is_move], Or(answers))


def are_equal(*tables):
    parts = [(*one._replace(on=0), *one.on) for one in tables]
    return And(*map(operator.eq, *parts))


class Talon(NamedTuple):
    """The counts that decide what shows: of a real talon, or of a sketch's front."""

    size: object
    waste: object
    redeals: object


def left(machine, draw, talon, place):
    """`redeals_left`, which is exact for a real talon."""
    front = SimpleNamespace(bit_count=lambda: talon.size)
    sketch = any_sketch("s")._replace(front=front, waste=talon.waste, redeals=talon.redeals)
    return machine.using().run("redeals_left", SimpleNamespace(draw=draw), sketch, place)


def allows(machine, draw, said, real, place):
    """What a sketch says of the card at this place, of a talon from which cards were set aside."""
    no_sooner = left(machine, draw, real, place) <= left(machine, draw, said, place)
    shows = Implies(And(place >= 1, place <= said.size), no_sooner)
    return And(
        shows, real.redeals <= said.redeals, said.redeals <= UNLIMITED, said.size <= real.size
    )


def any_talons():
    real, said = (
        Talon(*z3.Ints("size waste redeals")),
        Talon(*z3.Ints("front its_waste its_redeals")),
    )
    return real, said, [real.waste <= real.size, *(number >= 0 for number in (*real, *said))]


def turning(machine, draw):
    """For a talon of any length, turning and playing never do more than the sketch allows."""
    (real, said, premises), place = any_talons(), Int("place")
    (size, waste, redeals), front, holds = real, said.size, partial(allows, machine, draw)
    premises += [holds(said, real, place), holds(said, real, waste)]
    drawn = real._replace(waste=If(waste + draw < size, waste + draw, size))
    redealt = Talon(size, z3.IntVal(0), If(redeals == UNLIMITED, redeals, redeals - 1))
    played = Talon(size - 1, waste - 1, redeals)
    answer = Talon(front - 1, waste - 1, left(machine, draw, said, waste))
    in_front = And(waste >= 1, waste <= front)
    for name, condition, conclusion in (
        ("draw", waste < size, holds(said, drawn, place)),
        ("redeal", And(waste == size, redeals > 0), holds(said, redealt, place)),
        ("play beyond the front", waste > front, holds(said, played, place)),
        ("play a later card", waste > front, holds(said._replace(waste=front), played, place)),
        ("play from the front", in_front, And(answer.redeals >= 0, holds(answer, played, place))),
    ):
        yield Claim(f"turning, draw {draw}, {name}", [*premises, condition], conclusion)


SIZE = z3.Function("size", z3.BitVecSort(64), z3.IntSort())
FIRST_CARDS = z3.Function("first_cards", z3.BitVecSort(64), z3.IntSort(), z3.BitVecSort(64))


def first_cards(deal, cards, size):
    return FIRST_CARDS(cards, size)


def setting_aside(machine, draw):
    """`set_aside` forgets only cards that may be set aside, and still allows all that shows."""
    s, cards = any_sketch("s"), BitVec("cards", 64)
    deal = checker.Deal(SimpleNamespace(draw=draw), None, None)
    result = machine.using(first_cards=first_cards, bit_count=SIZE).run("set_aside", deal, s, cards)
    gone, turned = s.front & ~result.front, FIRST_CARDS(s.front, s.waste)
    holds = [within(result.front, s.front), within(gone, cards)]
    holds += [result.waste == s.waste - SIZE(gone & turned)]
    holds += [Or(draw == 1, gone == 0, And(s.redeals == 0, within(gone, turned)))]
    holds += [result._replace(front=s.front, waste=s.waste) == s]
    premises = [within(turned, s.front), SIZE(as_set(0)) == 0, s.redeals >= 0]
    yield Claim(f"set_aside, draw {draw}, which cards", premises, And(holds))

    (real, said, premises), place = any_talons(), Int("place")
    before = z3.Function("gone_before", z3.IntSort(), z3.IntSort())  # Among so many first cards.
    ends = [z3.IntVal(0), said.waste, real.waste, said.size]
    premises += [before(0) == 0]
    for one, other in product(ends, repeat=2):
        most = If(other < said.size, other, said.size) - If(one < said.size, one, said.size)
        more = before(other) - before(one)
        premises.append(Implies(one <= other, And(more >= 0, more <= most)))
    total = before(said.size)
    if draw > 1:  # An empty waste has been turned first, which `turning` allows.
        premises += [said.redeals == 0, before(said.waste) == total, real.waste >= 1]
    for at in (z3.IntVal(1), real.waste, place + total):
        premises.append(allows(machine, draw, said, real, at))
    said_after, real_after = (
        Talon(size - total, waste - before(waste), redeals) for size, waste, redeals in (said, real)
    )
    in_waste = Or(draw == 1, And(real.redeals == 0, before(real.waste) == total))
    holds = And(in_waste, allows(machine, draw, said_after, real_after, place))
    yield Claim(f"set_aside, draw {draw}, what shows", premises, holds)


def refilling(machine):
    """`refilled` stands for the position after the refill, if the sketch did before it."""
    s, is_due = any_sketch("s"), And(SWITCH.refill, RESERVE > 0, SPACES > 0)
    deal = checker.Deal(any_rules(machine, "alternate"), Reserve(TOP), None)
    refill = If(is_due, TOP, as_set(0))
    after = Table(RESERVE - one_if(is_due), REAL.tableau | refill, REAL.heads | refill)
    result = machine.using().run("refilled", deal, s)
    premise = And(*columns_lie_well("alternate", []), stands_for(s, REAL), within(TOP, ALL))
    same_talon = map(operator.eq, talon_of(result), talon_of(s))
    claim = Claim("refilled", [premise], And(stands_for(result, after), *same_talon))
    return with_heads_counted(claim, s, [ALL])


def covering(machine, draw):
    """A cover stands for all that the covered sketch does, once that has set cards aside."""
    a, x, place, forgotten = any_sketch("a", Int("a_reserve")), any_sketch("x"), Int("place"), []
    deal = checker.Deal(any_rules(machine, "alternate")._replace(draw=draw), None, None)
    less = x._replace(front=BitVec("kept", 64), waste=Int("kept_waste"))

    def set_aside(deal, s, cards):
        assert s is x
        forgotten.append(cards)
        return less

    machine.using(set_aside=set_aside, first_cards=first_cards, bit_count=SIZE)
    is_true = machine.run("covers", deal, a, x)
    wide, narrow = (Talon(SIZE(s.front), s.waste, s.redeals) for s in (a, less))
    is_first_part = a.front == FIRST_CARDS(less.front, wide.size)
    premises = [is_true, stands_for(x, REAL), within(REAL.heads, ALL), Or(*RUNS.values())]
    premises += [Implies(is_first_part, wide.size <= narrow.size), a.redeals <= UNLIMITED]
    premises += [number >= 0 for number in (*wide, *narrow, RESERVE)]
    holds = [stands_for(a, REAL), is_first_part, allows(machine, draw, wide, narrow, place)]
    holds += [within(a.later, (x.front & ~forgotten[0] | x.later) & ~a.front)]
    yield Claim(f"covers, draw {draw}", premises, And(holds))


THEOREMS = [
    *product((counting, going_round, layouts, showing, running, following), BUILDS),
    *product((turning, setting_aside, covering), range(1, 8)),
    (refilling,),
]


def failures(claims):
    return ((claim.name, outcome) for claim in claims if (outcome := claim.outcome()) != "proved")


def main():
    machine, status = Machine(SOURCE), 0
    for theorem, *arguments in THEOREMS:
        start, claims = time.process_time(), list(theorem(machine, *arguments))
        failed = list(failures(claims))
        took = f"{len(claims)} claims, {time.process_time() - start:.1f} s"
        print(theorem.__name__, *arguments, f"({took}):", failed or "proved", flush=True)
        status |= bool(failed)
    return status


if __name__ == "__main__":
    sys.exit(main())
