"""The claims that a loss rests on, proved by z3 of the checker's own source.

    PYTHONPATH=tests python -m checker.theorems

proves them all. Each function yields claims. A position is modelled card by card, and its moves
are those of docs/rules.md, with the switches, the columns and the meeting heights left open.
"""

import operator
import sys
import time
from functools import cache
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
    return [parent for parent in DECK if builds_on(card, parent, "A", build)]


@cache
def children_on(parent, build):
    return [lies_on(card, parent) for card in DECK if builds_on(card, parent, "A", build)]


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
        *(Not(has(REAL.on[SUITS.index(suit)], BIT[card])) for suit in sorted(suits)),
        *(Implies(child, has(REAL.tableau, BIT[card])) for child in children_on(card, build)),
        z3.AtMost(z3.BoolVal(False), *children_on(card, build), 1),
    )


UNCOVERED = BitVec("uncovered", 64)


def columns_lie_well(build, cards):
    """What holds of these cards. A claim that needs only some is easier, and no weaker."""
    tops = [has(UNCOVERED, BIT[card]) == is_uncovered(card, build) for card in cards]
    general = [within(REAL.heads, REAL.tableau), within(REAL.tableau, ALL)]
    general += [within(some, REAL.tableau) for some in (UNCOVERED, *REAL.on)]
    general += [SPACES >= 0, RESERVE >= 0]
    return [*general, *tops, *(card_lies_well(card, build) for card in cards)]


def lists_all(table):
    return Or(table.reserve > 0, SWITCH.whole_columns, Not(SWITCH.space_runs))


def listed(table):
    return If(lists_all(table), table.heads, If(SWITCH.any_space, as_set(0), table.heads & ~SEVENS))


def stands_for(s, table):
    """But for the talon, which has claims of its own."""
    known = [(s.tableau, table.tableau), (s.home, table.up | table.down), (s.up, table.up)]
    known += [(s.down, table.down), *zip(s.on, table.on, strict=True)]
    same = [s.reserve == table.reserve, as_set(s.bottoms) == listed(table)]
    return And(*same, *(within(said, true) for said, true in known))


def any_sketch(name, reserve=RESERVE):
    front, later, *piles = sets([f"{name}{n}" for n in range(11)])
    waste, redeals = z3.Ints(f"{name}_waste {name}_redeals")
    return checker.Sketch(reserve, front, later, waste, redeals, *piles[:5], tuple(piles[5:]))


def talon_of(s):
    return s.front, s.later, s.waste, s.redeals


def any_rules(machine, build):
    stated = vars(SWITCH) | {f"may_go_{side}": cards for side, cards in MAY_GO.items()}
    return checker.Rules(Int("draw"), COLUMNS, machine.module["CHAINS"][build], **stated)


# The tableau lemma.


def counting_applies(chain, cards, free, bottoms, bare, heads):
    """What `unlisted_columns` may assume, and the number that it must then not exceed."""
    unlisted = REAL.heads & ~bottoms
    real = count(unlisted, [card for card in DECK if BIT[card] & chain])
    premise = And(
        within(cards, REAL.tableau),
        within(REAL.tableau, cards | free),
        within(bottoms, REAL.heads),
        within(bare, UNCOVERED),
        Or(heads == -1, And(heads >= real, within(unlisted, SEVENS))),
    )
    return premise, If(heads == -1, real, heads)


def counting(machine, build):
    """`unlisted_columns` is a lower bound, by induction over the ranks of each chain."""
    for chain, any_head in product(filter(None, machine.module["CHAINS"][build]), (False, True)):
        yield from counting_in_chain(machine, build, chain, -1 if any_head else Int("sevens"))


def counting_in_chain(machine, build, chain, heads):
    cards, free, bottoms, bare = sets("cards free bottoms bare")
    premise, bound = counting_applies(chain, cards, free, bottoms, bare, heads)
    premises = [premise, heads >= 0] if is_term(heads) else [premise]
    members = [card for card in DECK if BIT[card] & chain]
    name, claims, known = f"counting, {build}, chain {chain:x}, heads {heads}", [], []

    below, steps = z3.IntVector("unlisted_below", 14), []
    for rank in range(14):
        here = count(REAL.heads & ~bottoms, [card for card in members if height(card) == rank - 1])
        steps.append(below[rank] == (below[rank - 1] + here if rank else 0))

    def invariant(rank, columns, orphans):
        twins = [card for card in members if height(card) == rank]
        if is_term(heads):
            return And(columns == heads, orphans <= count(REAL.tableau & ~REAL.heads, twins))
        lower = below[rank]
        here = count(REAL.tableau & ~bottoms, twins)
        return And(columns <= lower, columns + orphans <= lower + here)

    def after_turn(path):
        names, rank = path.names, path.names["rank"]
        near = columns_lie_well(build, [card for card in DECK if 0 <= rank - height(card) <= 1])
        holds = invariant(rank, names["columns"], names["orphans"])
        claims.append(Claim(f"{name}, rank {rank}", [*premises, *near, *known, steps[rank]], holds))
        names["columns"], names["orphans"] = z3.Ints(f"columns{rank} orphans{rank}")
        known[:] = [invariant(rank, names["columns"], names["orphans"])]

    arguments = chain, cards, free, bottoms, bare, heads
    result = machine.using(after_turn).run("unlisted_columns", *arguments)
    return [*claims, Claim(name, [*premises, *known, *steps], result <= bound)]


def layout_exists(s, free, bare, empty):
    """The real tableau is one of those that `has_layout` is asked about."""
    return And(
        s.reserve == RESERVE,
        as_set(s.bottoms) == listed(REAL),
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

    unlisted = [count(parts[1], [card for card in DECK if BIT[card] & one]) for one in chains]
    totals = [bit_count(s.bottoms) + sum(unlisted) + SPACES == COLUMNS, bit_count(s.bottoms) >= 0]
    totals += [And(one >= 0, Implies(lists_all(REAL), one == 0)) for one in unlisted]
    sums.append(count(REAL.heads, DECK) + SPACES == COLUMNS)
    yield Claim(f"{claim.name}, in all", sums, And(totals)).for_any(ones)
    known = [*claim.premises, *totals]
    yield claim._replace(premises=known).for_any([bit_count(s.bottoms), *unlisted])


def layouts(machine, build):
    """`has_layout` is true of every real tableau, given what `counting` proves."""
    for any_space in (False, True):
        yield from layouts_with(machine, build, any_space)


def layouts_with(machine, build, any_space):
    s, (free, bare), empty = any_sketch("s"), sets("free bare"), Int("empty")
    premises = [And(*columns_lie_well(build, []), layout_exists(s, free, bare, empty))]
    premises += [COLUMNS >= 1, COLUMNS <= 7, SWITCH.any_space == any_space]
    name, short_enough = f"has_layout, {build}, any space {any_space}", []

    def unlisted_columns(*arguments):
        (premise, bound), result = counting_applies(*arguments), z3.FreshInt()
        premises.append(Implies(premise, result <= bound) if arguments[0] else True)
        return result

    def up_to(*ends):
        if not is_term(ends[0]):
            return range(*ends)
        short_enough.append(ends[0] <= 8)
        return Listing((number < ends[0], number) for number in range(8))

    rules = any_rules(machine, build)._replace(any_space=any_space)
    machine.using(unlisted_columns=unlisted_columns, range=up_to)
    result = machine.run("has_layout", rules, s, free, bare, empty)
    claim = Claim(name, premises, And(result, *short_enough))
    return with_heads_counted(claim, s, filter(None, rules.chains))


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


def neighbours(card):
    return [other for other in DECK if abs(height(other) - height(card)) <= 1]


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
    facts += [Implies(RESERVE > 0, SPACES == 0)]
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
    return And(SWITCH.worry_back, is_top), REAL._replace(**{source: pile & ~bit})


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
        is_there = And(is_there, Implies(SWITCH.whole_columns, has(REAL.heads, bit)))
    left = left._replace(tableau=left.tableau | bit)
    for parent in parents(card, build):
        on = [cards | bit * (suit == parent[1]) for suit, cards in zip(SUITS, left.on, strict=True)]
        yield And(is_there, is_uncovered(parent, build)), left._replace(on=tuple(on))
    fits = And(SPACES > 0, Or(SWITCH.any_space, card[0] == "7"), Or(SWITCH.space_runs, is_single))
    yield And(is_there, fits), left._replace(heads=left.heads | bit)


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


def turning(machine, draw):
    """For a talon of any length, turning and playing never do more than the sketch allows."""
    cards, waste, redeals, front, place = z3.Ints("cards waste redeals front place")
    rules, s = any_rules(machine, "alternate")._replace(draw=draw), any_sketch("s")
    real, said = (cards, waste, redeals), (front, s.waste, s.redeals)

    def left(talon, place):
        size = SimpleNamespace(bit_count=lambda: talon[0])
        sketch = s._replace(front=size, waste=talon[1], redeals=talon[2])
        return machine.using().run("redeals_left", rules, sketch, place)

    def allows(said, real, place):
        shows = Implies(And(place >= 1, place <= said[0]), left(real, place) <= left(said, place))
        return And(shows, real[2] <= said[2], said[2] <= UNLIMITED, said[0] <= real[0])

    premises = [waste >= 0, waste <= cards, redeals >= 0, front >= 0, s.waste >= 0]
    premises += [allows(said, real, place), allows(said, real, waste)]
    drawn = cards, If(waste + draw < cards, waste + draw, cards), redeals
    redealt = cards, z3.IntVal(0), If(redeals == UNLIMITED, redeals, redeals - 1)
    played, answer = (cards - 1, waste - 1, redeals), (front - 1, waste - 1, left(said, waste))
    in_front = And(waste >= 1, waste <= front)
    for name, condition, conclusion in (
        ("draw", waste < cards, allows(said, drawn, place)),
        ("redeal", And(waste == cards, redeals > 0), allows(said, redealt, place)),
        ("play beyond the front", waste > front, allows(said, played, place)),
        ("play a later card", waste > front, allows((front, front, s.redeals), played, place)),
        ("play from the front", in_front, And(answer[2] >= 0, allows(answer, played, place))),
    ):
        yield Claim(f"turning, draw {draw}, {name}", [*premises, condition], conclusion)


def refilling(machine):
    """`refilled` stands for the position after the refill, if the sketch did before it."""
    s, is_due = any_sketch("s"), And(RESERVE > 0, SPACES > 0)
    deal = checker.Deal(any_rules(machine, "alternate"), Reserve(TOP), None)
    refill = If(is_due, TOP, as_set(0))
    after = Table(RESERVE - one_if(is_due), REAL.tableau | refill, REAL.heads | refill)
    result = machine.using().run("refilled", deal, s)
    premise = And(*columns_lie_well("alternate", []), stands_for(s, REAL), within(TOP, ALL))
    same_talon = map(operator.eq, talon_of(result), talon_of(s))
    claim = Claim("refilled", [premise], And(stands_for(result, after), *same_talon))
    return with_heads_counted(claim, s, [ALL])


def covering(machine):
    """A cover stands for all that the covered sketch does, by induction along the talon.

    The cards' names play no part in `covers`, so one order of the talon serves for all.
    """
    a, x = any_sketch("a", Int("a_reserve")), any_sketch("x")
    left = {id(s): z3.FreshFunction(z3.IntSort(), z3.IntSort()) for s in (a, x)}
    deal = checker.Deal(any_rules(machine, "alternate"), None, tuple(BIT.values()))
    premises, claims = [stands_for(x, REAL)], []
    later = And(within(a.later, x.front | x.later), a.later & a.front == 0)
    shown, seen, place = And(stands_for(a, REAL), a.redeals >= x.redeals, later), 0, 0

    def after_turn(path):
        nonlocal shown, seen, place
        if "card" not in path.names:
            return
        card, before, place = path.names["card"], place, z3.FreshInt()
        counted = place == before + one_if(has(x.front, card))
        no_sooner = left[id(x)](place) <= left[id(a)](place)
        in_order = And(has(x.front, card), within(x.front & seen, a.front), no_sooner)
        goal, seen = And(shown, Implies(has(a.front, card), in_order)), seen | card

        def invariant(so_far):
            rest, its_place = path.names["rest"], path.names["place"]
            in_step = And(its_place == place, within(x.front & seen, a.front))
            is_right = And(so_far, rest == a.front & ~seen, Implies(rest != 0, in_step))
            return Or(rest & seen != 0, is_right)  # A card that was passed over stays in `rest`.

        known = [*premises, counted, path.reached]
        claims.append(Claim(f"covers, card {card.bit_length()}", known, invariant(goal)))
        shown = z3.FreshBool()  # The goal so far, which mentions nothing that changes.
        path.names |= {"rest": z3.FreshConst(a.front.sort()), "place": z3.FreshInt()}
        path.reached = invariant(shown)

    machine.using(after_turn, redeals_left=lambda rules, s, place: left[id(s)](place))
    is_true = Or([And(*result) for result in machine.returns("covers", deal, a, x)])
    return [*claims, Claim("covers", [*premises, is_true], And(shown, within(a.front, ALL)))]


THEOREMS = [
    *product((counting, layouts, showing, following), BUILDS),
    *product([turning], range(1, 8)),
    (refilling,),
    (covering,),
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
