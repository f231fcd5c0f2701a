import pytest

from lafayette import InputError, Rules, deal
from lafayette._game.deals import parse_seed, parse_seed_range
from reference_cases import read_cases


@pytest.mark.parametrize(
    ("cases", "game"),
    [("pysolfc_deals", "lafayette"), ("pysolfc_canfield_deals", "canfield-solvitaire")],
)
def test_deals_are_pysolfcs(cases, game):
    for row in read_cases(cases):
        assert deal(row["seed"], Rules(game=game)).to_dict() == row["position"]


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("#ms123", 123),
        (" MS31999 ", 31999),
        ("#00000000000000032000", 32000),
        ("9" * 20, 10**20 - 1),
    ],
)
def test_a_seed_may_be_pasted_from_pysolfc(typed, seed):
    assert parse_seed(typed) == seed


@pytest.mark.parametrize("seed", [0, -1, 10**20, "1" * 21, "", "1e3", "1_0", "٣", 1.0, True, None])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(InputError, match="bad seed"):
        deal(seed)


def test_a_large_ms_number_is_refused_by_name():
    with pytest.raises(InputError, match="ms numbers"):
        deal("#ms32000")


def test_a_range_holds_both_ends():
    assert parse_seed_range("5..7") == range(5, 8)
    for bad in ("7..5", "5", "5..", "0..3"):
        with pytest.raises(InputError, match="bad seed"):
            parse_seed_range(bad)


@pytest.mark.parametrize(("reserve", "columns"), [(0, 1), (7, 5), (20, 7)])
@pytest.mark.parametrize(("game", "way"), [("lafayette", 1), ("canfield-solvitaire", -1)])
def test_other_sizes_keep_the_order_of_dealing(game, way, reserve, columns):
    def as_dealt(position):
        return position.reserve + sum(position.tableau[::way], ()) + position.stock[::-1]

    position = deal(32000, Rules(game=game, reserve=reserve, columns=columns))
    assert (len(position.reserve), len(position.tableau)) == (reserve, columns)
    assert as_dealt(position) == as_dealt(deal(32000, Rules(game=game)))


@pytest.mark.parametrize(
    ("typed", "seed"),
    [
        ("32,000", 32000),
        ("1,234,567", 1234567),
        ("3750-0088-0409-3489-1520", 37500088040934891520),
        ("#3750 0088 0409 3489 1520", 37500088040934891520),
    ],
)
def test_a_seed_may_have_its_digits_in_groups(typed, seed):
    assert deal(typed) == deal(seed)


@pytest.mark.parametrize("typed", ["3200-3300", "32,00", "32000,32001", "1,2"])
def test_what_may_be_a_range_or_a_list_is_no_seed(typed):
    with pytest.raises(InputError, match="bad seed"):
        deal(typed)
