"""The step from positions to sketches, against the plain engine."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product

import pytest

from checker.maker import TooLargeError, loss
from checker.meaning import UNLIMITED, bits, blurred, each, facts, opening, stands_for, turned
from checker.samples import positions, slow
from lafayette import Position, Rules, checker
from lafayette import deal as dealt
from lafayette._game.cards import DECK
from lafayette._game.piles import lies_on, talon
from lafayette._game.position import turnings
from reference_cases import judged_positions


@cache
def following(position):
    return [position.play(move) for move in position.legal_moves()]


def assert_followed(deal, sketch, position):
    assert stands_for(sketch, position)
    answers = [checker.refilled(deal, one) for one in (sketch, *checker.successors(deal, sketch))]
    for after in following(position):
        assert any(stands_for(answer, after) for answer in answers), f"{position}\n\n{after}"


def test_the_opening_sketch_stands_for_its_position_and_has_no_free_card():
    for position in positions(400):
        deal, sketch = opening(position)
        assert stands_for(sketch, position)
        assert checker.free_cards(deal, sketch) == 0


def test_what_turning_shows_is_what_the_plain_engine_shows():
    for position in positions(400):
        shows = [-1] * len(talon(position))
        for _, after in turnings(position):
            if after.waste:
                shows[len(after.waste) - 1] = facts(after).redeals
        real = facts(position)
        assert turned(len(shows), real.waste, real.redeals, position.rules.draw) == shows


def test_redeals_left_is_what_turning_gives():
    for draw, redeals, size in product(range(1, 8), (0, 1, 2, UNLIMITED), range(1, 17)):
        rules = opening(positions(400)[0])[0].rules._replace(draw=draw)
        for waste in range(size + 2):
            sketch = checker.Sketch(0, 2**size - 1, 0, waste, redeals, 0, 0, 0, 0, 0, (0, 0, 0, 0))
            found = [checker.redeals_left(rules, sketch, place + 1) for place in range(size)]
            assert found == turned(size, waste, redeals, draw)


@pytest.mark.parametrize("count", [400, slow(2000)])
def test_every_real_move_is_followed(count):
    rng = random.Random(1)
    for position in positions(count):
        deal, exact = opening(position)
        assert_followed(deal, exact, position)
        # A card of the talon is often played only after some turns.
        later = rng.choice([after for _, after in turnings(position)])
        assert_followed(deal, blurred(rng, exact, position), later)


def every_bottom_listed(position):
    return opening(position)[1]._replace(bottoms=facts(position).bottoms)


@pytest.mark.parametrize("count", [100, slow(1000)])
def test_a_sketch_covers_another_only_if_it_stands_for_its_positions(count):
    rng, covered = random.Random(2), 0
    for position in positions(count):
        deal = opening(position)[0]
        near = [position, *following(position)[:4], *following(position)[-2:]]
        sketches = [(opening(one)[1], one) for one in near]
        sketches += [(blurred(rng, sketch, one), one) for sketch, one in sketches]
        for (wide, _), (narrow, one) in product(sketches, repeat=2):
            if checker.covers(deal, wide, narrow):
                assert stands_for(wide, one)
                covered += wide != narrow
        # In the last pass, a sketch may set aside cards that have yet to be turned.
        ahead = [one for _, one in turnings(position)] if position.redeals == 0 else [position]
        full = [every_bottom_listed(one) for one in ahead]
        for wide, _ in sketches:
            if stands_for(wide, position):
                assert any(checker.covers(deal, wide, narrow) for narrow in full)
    assert covered > count


def long_runs(rng):
    """A column that goes round the ranks, so that its own top card would take part of it."""
    build, runs = rng.choice(["any-suit", "same-suit", "alternate"]), rng.choice(["any", "whole"])
    rules = Rules(wrap=True, any_space=True, reserve=0, columns=2, build=build, run_moves=runs)
    suits = {"any-suit": "C" * 13 + "D" * 13, "same-suit": "C" * 13}.get(build, "CD" * 13)
    ranks, size = "KQJT98765432A" * 3, min(rng.choice([13, 14, 26]), len(suits))
    column = list(map(str.__add__, ranks[rng.randrange(13) :], suits[:size]))
    stock = [card for card in DECK if card not in column and card[1] in "CD"]
    data = {"tableau": [column, []], "stock": stock, "up": {"H": 13, "S": 13}}
    return Position.from_dict(data, rules)


def test_a_run_does_not_move_onto_its_own_top_card():
    rng, refused = random.Random(4), 0
    for position in (long_runs(rng) for _ in range(20)):
        deal, exact = opening(position)
        column = [bits([card]) for card in position.tableau[0]]
        for depth, card in enumerate(column):
            assert checker.run_of(deal.rules, exact, card) == sum(column[depth:])
            refused += bool(checker.parents(deal.rules, card) & column[-1])
        piles = checker.read_position(position.to_dict())[1]
        with pytest.raises(ValueError, match="from there to there"):
            checker.play(deal.rules, piles, checker.COLUMN, checker.COLUMN, 13)
        assert all(one.bottoms & column[0] for one in checker.successors(deal, exact))
        assert_followed(deal, exact, position)
        assert_followed(deal, blurred(rng, exact, position), position)
    assert refused > 10


def test_a_run_ends_even_if_its_notes_are_impossible():
    """The clubs lie on each other in a circle, and the Two of hearts lies on the Three too."""
    table, exact = opening(dealt(1, Rules(wrap=True, build="any-suit")))
    clubs = bits(card for card in DECK if card[1] == "C")
    sketch = exact._replace(on=(clubs | bits(["2H"]), 0, 0, 0))
    assert checker.run_of(table.rules, sketch, bits(["5C"])) == clubs


def test_the_last_refill_lists_only_the_bottoms_that_an_opening_would():
    up = {"C": 6, "D": 13, "H": 13, "S": 13}
    data = {"reserve": ["7C"], "tableau": [["8C"]], "up": up, "down": {"C": 5}}
    position = Position.from_dict(data, Rules(columns=1, worry_back=False))
    deal, exact = opening(position)
    results = [checker.refilled(deal, one) for one in checker.successors(deal, exact)]
    assert results[-1] == opening(position.play("t1-down"))[1]


def test_only_a_card_that_may_be_in_the_talon_fills_a_space_that_is_kept_for_the_waste():
    up = {"C": 10, "D": 13, "H": 13, "S": 13}
    data = {"reserve": ["KC"], "tableau": [[]], "stock": ["JC", "QC"], "up": up}
    rules = Rules(columns=1, refill=False, any_space=True, waste_spaces=True, worry_back=False)
    deal, exact = opening(Position.from_dict(data, rules))
    jack, queen = bits(["JC"]), bits(["QC"])
    for front, later in (jack | queen, 0), (0, jack | queen), (0, 0):
        found = checker.successors(deal, exact._replace(front=front, later=later, waste=1))
        assert {one.bottoms for one in found} == {0, jack, queen}


def test_a_base_card_does_not_come_back():
    up = {"C": 1, "D": 13, "H": 13, "S": 13}
    data = {"tableau": [[]], "stock": [rank + "C" for rank in "23456789TJQK"], "up": up}
    rules = Rules(game="canfield-solvitaire", columns=1, worry_back=True)
    deal, exact = opening(Position.from_dict(data | {"base": "A"}, rules))
    lifted = {exact.home & ~one.home for one in checker.successors(deal, exact)}
    assert lifted == {0, *(bits(["K" + suit]) for suit in "DHS")}


def test_a_cover_is_refused_for_any_one_false_fact():
    rng = random.Random(3)
    for position in positions(400):
        deal, exact = opening(position)
        card = rng.choice(each(checker.DECK))
        piles = ("front", "later", "bottoms", "tableau", "home", "up", "down")
        changes = [{pile: getattr(exact, pile) ^ card} for pile in piles]
        changes += [{"on": checker.with_parent(exact.on, card, suit)} for suit in range(4)]
        changes += [{"reserve": exact.reserve + step} for step in (-1, 1)]
        changes += [{"waste": rng.randrange(36)}, {"redeals": rng.randrange(3)}]
        for change in changes:
            other = exact._replace(**change)
            if checker.covers(deal, other, exact):
                assert stands_for(other, position)


def real_exits(position, sketch, limit):
    """Where play can first leave the sketch, or None if it takes too long to find out."""
    seen, waiting, exits = {position}, [position], []
    while waiting:
        if len(seen) > limit:
            return None
        for after in following(waiting.pop()):
            after = replace(after, tableau=tuple(sorted(after.tableau)))
            if after not in seen:
                seen.add(after)
                (waiting if stands_for(sketch, after) else exits).append(after)
    return exits


@cache
def with_exits(count):
    found = [(one, real_exits(one, opening(one)[1], 60)) for one in positions(count)]
    return [(position, exits) for position, exits in found if exits is not None]


@pytest.mark.parametrize("count", [100, slow(1000)])
def test_without_free_cards_every_successor_is_real(count):
    assert len(with_exits(count)) > count / 2
    for position, exits in with_exits(count):
        deal, sketch = opening(position)
        real = [opening(after)[1] for after in (position, *exits)]
        for successor in checker.successors(deal, sketch):
            successor = checker.refilled(deal, successor)
            assert any(checker.covers(deal, one, successor) for one in real), str(position)


@pytest.mark.slow
def test_the_naive_maker_proves_the_reference_losses_and_no_others():
    verdicts = []
    for position, verdict in list(judged_positions())[::10]:
        with suppress(TooLargeError):
            certificate = loss(position, limit=100)
            assert (checker.check(certificate) if certificate else "winnable") == verdict
            verdicts.append(verdict)
    assert min(verdicts.count("winnable"), verdicts.count("unwinnable")) > 20


def arrangements(cards, rules):
    """Every position with just these cards left. A finished suit is split in the middle."""
    ranks = ["A23456789TJQK".index(card[0]) for card in cards]
    left = [[rank for rank, card in zip(ranks, cards, strict=True) if card[1] == s] for s in "CDHS"]
    middles = [7 if rules.height_of(suit) is None else rules.height_of(suit) for suit in "CDHS"]
    up = tuple(min(suit, default=middle) for suit, middle in zip(left, middles, strict=True))
    down = tuple(13 - below - len(suit) for below, suit in zip(up, left, strict=True))
    for order in permutations(cards):
        for cuts in product(range(len(cards) + 1), repeat=4):
            ends = zip((0, *cuts), (*cuts, None), strict=True)
            reserve, stock, waste, *columns = (order[start:end] for start, end in ends)
            if list(cuts) == sorted(cuts) and columns[0] >= columns[1]:
                position = Position(reserve, tuple(columns), stock, waste, up, down, "A", rules)
                pairs = [(one[i + 1], one[i]) for one in columns for i in range(len(one) - 1)]
                is_filled = columns[1] or not reserve or not rules.refill
                if is_filled and all(lies_on(position, *pair) for pair in pairs):
                    yield position


def vaguer_sketches(exact, position):
    """Each front, with each choice of tableau cards, with all or none of the other cards."""
    loose, cards = each(exact.tableau & ~facts(position).must_list), facts(position).talon
    choices = [sum(some) for size in range(len(loose) + 1) for some in combinations(loose, size)]
    for size, gone in product(range(len(cards) + 1), choices):
        on = tuple(lying & ~gone for lying in exact.on)
        sketch = exact._replace(front=sum(cards[:size]), tableau=exact.tableau & ~gone, on=on)
        sketch = sketch._replace(bottoms=exact.bottoms & ~gone)
        yield from (sketch._replace(later=sum(cards[size:])), sketch._replace(home=0, up=0, down=0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cards", "variant"),
    [
        ("6S 7H 7D 8C", {}),
        ("6S 7H 8C", {"whole_columns": True, "transfer": False}),
        ("6S 7H 8C", {"space_runs": False, "passes": 2}),
        ("6S 7S 8S", {"build": "same-suit", "worry_back": False, "passes": 1}),
        ("AS 2S 2C", {"build": "any-suit", "any_space": True, "space_runs": False}),
        ("QS KS KH", {"up_only": True, "any_space": True}),
        ("6S 7H 8C", {"meet": {"C": 7, "D": 7, "H": 7, "S": None}}),
        ("6S 7H 7D 8C", {"run_moves": "whole", "any_space": True, "refill": False}),
        ("6S 7H 8C", {"run_moves": "none"}),
        ("6S 7H 8C", {"run_moves": "whole", "waste_spaces": True, "any_space": True}),
        ("6S 7H 8C", {"refill": False}),
        ("QD KS AH", {"wrap": True, "any_space": True, "space_runs": False}),
        ("KH AS 2D", {"wrap": True, "any_space": True}),
    ],
)
def test_every_move_of_a_small_deck_is_followed(cards, variant):
    every = list(arrangements(cards.split(), Rules(columns=2, draw=2, **variant)))
    assert len(every) > 50
    for position in every:
        deal, exact = opening(position)
        for sketch in vaguer_sketches(exact, position):
            assert_followed(deal, sketch, position)
