"""The exact kernel against the plain engine."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Position, Rules, testing
from lafayette._engine.packing import pack_positions
from lafayette._kernel.exact import state as exact
from lafayette._kernel.exact.moves import push_children
from soundness_checks import Deal
from successors import card_move_results

positions = st.one_of(
    testing.reachable_positions(testing.rules()), testing.end_games(testing.rules(), max_cards=24)
)


def state_of(deal, position):
    return exact.exact_state(deal.ctx, pack_positions([position])[0], deal.stock(position))


def key_of(deal, position):
    return exact.key_of(state_of(deal, position))


def futures(deal, position):
    return {key_of(deal, after) for after in card_move_results(position)}


@settings(max_examples=40)
@given(positions)
def test_packing_round_trips(position):
    state = state_of(Deal(position), position)
    back = exact.state_of(exact.key_of(state), state.stock)
    assert back == state._replace(columns=tuple(sorted(state.columns)))


@settings(max_examples=120)
@given(positions)
def test_successors_are_the_plain_engines(position):
    deal = Deal(position)
    push_children(deal.ctx, state_of(deal, position))
    itself = {key_of(deal, position)}
    assert set(deal.pushed()) - itself == futures(deal, position) - itself


@settings(max_examples=20)
@given(testing.end_games(testing.rules(), max_cards=10))
def test_equal_keys_have_equal_futures(position):
    deal, reached, futures_by_key = Deal(position), [position], {}
    for here in reached:
        key = key_of(deal, here)
        onward = futures(deal, here) - {key}
        assert futures_by_key.setdefault(key, onward) == onward
        if len(reached) < 20:
            reached += [
                after for after in map(here.play, here.legal_moves()) if after not in reached
            ]


def test_the_split_of_a_finished_suit_is_in_the_key_without_transfers():
    data = {"tableau": [["8S"], [], [], []], "up": {"C": 13, "D": 13, "H": 7, "S": 7}}
    position = Position.from_dict({**data, "down": {"H": 6, "S": 5}}, Rules(transfer=False))
    other_split = replace(position, up=(13, 13, 3, 7), down=(0, 0, 10, 5))
    deal = Deal(position)
    assert key_of(deal, position) != key_of(deal, other_split)
