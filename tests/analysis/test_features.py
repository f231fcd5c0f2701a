from dataclasses import replace

import pytest

import lafayette
from lafayette import Position, Rules, features
from lafayette._analysis.features import traits
from lafayette._game.games import GAMES


def test_the_counts_of_a_small_position():
    position = Position(
        reserve=("AH", "KH", "6S", "5H"),
        tableau=(("AS",), ("9C",), ("8D",), ("4C",)),
        stock=("KD", "3D", "QC", "2C", "JD", "KC", "AD"),
        waste=(),
        up=(0, 0, 0, 0),
        down=(0, 0, 0, 0),
    )
    assert traits(position) == {
        "aces_in_tableau": 1,
        "aces_in_reserve": 1,
        "aces_in_stock": 1,
        "aces_reserve_depth": 3,
        "aces_under_first_turn": 1,
        "kings_in_tableau": 0,
        "kings_in_reserve": 1,
        "kings_in_stock": 2,
        "kings_reserve_depth": 2,
        "kings_under_first_turn": 1,
        "first_pass_playable": 2,  # Of JD, 3D and KD.
        "first_pass_home": 1,
        "first_pass_wait": 1,
        "opening_plays": 2,  # AS and 8D.
        "tableau_colour_gap": 2,
        "tableau_distance": 0 + 4 + 5 + 3,
        "reserve_top_distance": 0 + 5 + 4,
        "first_turn_distance": 2,
        "reserve_blocks": 1,  # 5H, on AH and KH.
        "reserve_buried_parents": 1,  # 6S.
        "first_turn_blocks": 0,
        "two_turns_blocks": 2,  # QC on KC and 2C, and 3D on AD and JD.
        "two_turns_buried_parents": 0,
    }


@pytest.mark.parametrize(
    "rules",
    [
        Rules(),
        Rules(draw=1),
        Rules(draw=4),
        *(Rules(game=game) for game in GAMES),
        Rules(passes=1, build="same-suit", columns=7),
        Rules(reserve=0, build="any-suit", columns=1),
    ],
    ids=str,
)
def test_the_first_pass_is_what_the_rules_engine_shows(rules):
    for row in features(range(1, 30), rules).itertuples():
        position, playable = lafayette.deal(row.seed, rules), 0
        while position.stock:
            position = position.play("draw")
            playable += any(move.startswith("w-") for move in position.legal_moves())
        assert row.first_pass_playable == playable


@pytest.mark.parametrize("seeds", [range(32000, 32020), [5, "#ms3", 10**20 - 1]])
def test_features_join_with_a_run(seeds, tmp_path):
    run = lafayette.batch(seeds, out=tmp_path, max_nodes=100).to_pandas()
    joined = run.merge(features(seeds), on="seed")
    assert joined.seed.tolist() == run.seed.tolist()
    assert (joined.filter(regex="^aces_in").sum(axis=1) == 4).all()


def test_no_seeds_give_the_columns_alone():
    assert features([]).dtypes.equals(features([1]).dtypes)


@pytest.mark.parametrize("seeds", [32000, "32000", [0], [1.5]])
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(lafayette.InputError):
        features(seeds)


def test_positions_have_the_features_of_their_seeds_and_join_with_their_run(tmp_path):
    positions = [lafayette.deal(seed) for seed in (7, 32000)]
    assert (
        features(positions).drop(columns="line").equals(features([7, 32000]).drop(columns="seed"))
    )
    assert features(positions[0]).equals(features(positions[:1]))
    run = lafayette.batch(positions, out=tmp_path, max_nodes=100).to_pandas()
    assert len(run.merge(features(positions), on="line")) == 2


@pytest.mark.parametrize(
    "second", [5, replace(lafayette.deal(1), reserve=()), lafayette.deal(1, Rules(draw=1))]
)
def test_a_bad_position_is_named(second):
    with pytest.raises(lafayette.InputError, match="position 2"):
        features([lafayette.deal(1), second], Rules())


def test_the_last_pass_counts_only_what_is_still_to_show():
    position = lafayette.deal(32000, Rules(passes=1))
    while position.stock:
        position = position.play("draw")
    assert position.waste[-1] == "AS"
    assert traits(position)["first_pass_home"] == 1
    assert traits(replace(position, rules=Rules(), redeals=None))["first_pass_home"] > 1


@pytest.mark.parametrize(("build", "buried"), [("alternate", 1), ("same-suit", 0), ("any-suit", 2)])
def test_buried_parents_follow_the_way_of_building(build, buried):
    position = replace(
        lafayette.deal(1, Rules(build=build)), reserve=("AH", "KH", "6S", "6D", "5H")
    )
    assert traits(position)["reserve_buried_parents"] == buried


@pytest.mark.parametrize(("wrap", "plays"), [(True, 2), (False, 1)])
def test_a_card_may_play_on_the_base_rank_only_with_wrap(wrap, plays):
    position = lafayette.deal(1, Rules(wrap=wrap, up_only=True, columns=2, reserve=0))
    assert traits(replace(position, tableau=(("AS",), ("KH",))))["opening_plays"] == plays


def test_a_space_that_only_the_waste_fills_is_no_play_for_a_column():
    position = lafayette.deal(1, Rules(waste_spaces=True, any_space=True, columns=2, reserve=0))
    counts = traits(replace(position, tableau=(("5S",), ())))
    assert (counts["opening_plays"], counts["first_pass_playable"]) == (0, 17)
