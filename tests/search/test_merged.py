"""The merged state against the exact one, and its relaxed games against the real one."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Position, Rules, deal, testing
from lafayette._engine.packing import card_numbers, rows_of_positions
from lafayette._kernel import cardsets
from lafayette._kernel.exact import state as exact
from lafayette._kernel.exact.moves import push_children
from lafayette._kernel.exact.stack import FRAME, frame_key
from lafayette._kernel.merged.pool import on_rung
from lafayette._kernel.merged.state import REAL_GAME, Merged, game_of, listed, pack, unpack
from reference_cases import judged_positions
from soundness_checks import Deal, check_projection, random_rules, random_walk
from stored_lines import stored_lines

mergeable_rules = testing.rules().map(
    lambda r: Rules(
        game=r.game, draw=r.draw, worry_back=r.worry_back, any_space=r.any_space, up_only=r.up_only
    )
)
card_sets = st.integers(0, 2**55 - 1).map(lambda bits: bits & cardsets.ALL_CARDS)


def merge(ctx, state):
    bottoms = listed(ctx, state.bottoms, state.reserve)
    return Merged(state.built | state.bottoms, bottoms, state.stock, state.waste, state.reserve)


def exact_children(deal, state):
    push_children(deal.ctx, state)
    keys = [frame_key(deal.ctx, at) for at in range(0, deal.ctx.top, FRAME)]
    deal.ctx.top = 0
    return [exact.state_of(deal.ctx, key) for key in keys]


@settings(max_examples=200)
@given(
    testing.end_games(mergeable_rules, max_cards=22) | testing.reachable_positions(mergeable_rules)
)
def test_merged_successors_are_the_exact_kernels(position):
    deal = Deal(position)
    state, row = deal.merged(position), rows_of_positions([position])[0]
    arrangements, successors = [exact.exact_state(deal.ctx, row, state.stock)], set()
    for arrangement in arrangements:
        for child in exact_children(deal, arrangement):
            if merge(deal.ctx, child) != state:
                successors.add(merge(deal.ctx, child))
            elif child not in arrangements:
                arrangements.append(child)
    assert deal.children(state, REAL_GAME) == successors


@settings(max_examples=30)
@given(testing.end_games(max_cards=30), st.integers(0, 14))
def test_the_key_holds_the_whole_state_and_its_game(position, game):
    state = Deal(position).merged(position)
    assert (unpack(pack(state, game)), game_of(pack(state, game))) == (state, game)


@given(card_sets, card_sets)
def test_spreading_is_a_repeated_shift(cards, through):
    up = down = cards
    for _ in range(13):
        up, down = up | up << 1 & through, down | down >> 1 & through
    assert (cardsets.spread_up(cards, through), cardsets.spread_down(cards, through)) == (up, down)


def from_deals(rng):
    for seed in range(32000, 32030):
        yield list(random_walk(deal(seed, random_rules(rng)), rng, 30))


def from_tight_positions(rng):
    for position in rng.sample([position for position, _ in judged_positions()], 120):
        yield list(random_walk(position, rng, 12))


def wins_and_worry_backs(rng):
    for states in stored_lines():
        yield states[:-1] + list(random_walk(states[-1], rng, 12))


@pytest.mark.parametrize("games", [wins_and_worry_backs, from_deals, from_tight_positions])
def test_every_real_move_projects_into_each_relaxed_game(games):
    rng, moves = random.Random(1), 0
    for game in games(rng):
        talon = len(game[0].stock) + len(game[0].waste)
        moves += check_projection(game, rng.randint(0, talon), rng.randint(0, talon // 4))
    assert moves > 1000


def test_a_soft_ace_does_not_keep_the_king_of_a_finished_suit_at_home():
    # At the start the A♦ is in the stock, and so soft, and the K♦ is not.
    diamonds = [rank + "D" for rank in "Q98765432A"] + ["TD", "JD"]
    data = {"stock": ["KC", "JC", "QC", *diamonds], "tableau": [["KD"], ["KH"], ["KS"], ["QS"]]}
    start = Position.from_dict({**data, "up": {"C": 10, "H": 12, "S": 11}}, Rules(up_only=True))
    later = Position.from_dict(
        {"stock": ["KC", "JC", "QC"], "up": {"C": 10, "D": 13, "H": 13, "S": 13}},
        Rules(up_only=True, any_space=True),
    )
    deal = Deal(replace(start, rules=later.rules))
    state = unpack(on_rung(deal.ctx, deal.merged(later), 0))
    assert state.stock == deal.stock(later)
    king = 1 << card_numbers("A")["KD"]
    assert any(child.tableau == king for child in deal.children(state, 0))
