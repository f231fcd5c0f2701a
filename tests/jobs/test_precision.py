import pytest

from lafayette import InputError, Rules
from lafayette._engine.flags import SearchFlags
from lafayette._jobs.precision import sample_size, seeds_for, shortfall
from lafayette._jobs.work import Work
from runs.support import forge


@pytest.mark.parametrize(
    ("rate", "half_width", "confidence", "deals"),
    [(0.5, 0.01, 0.95, 9600), (0.5, 0.01, 0.99, 16_581), (0.976, 0.0001, 0.95, 8_998_564)],
)
def test_the_size_is_the_textbooks(rate, half_width, confidence, deals):
    assert sample_size(rate, 0, half_width, confidence) == pytest.approx(deals, rel=1e-3)


def test_undecided_deals_use_up_part_of_the_width():
    assert sample_size(0.5, 0.01, 0.01, 0.95) == sample_size(0.5, 0, 0.005, 0.95)


@pytest.mark.parametrize("first", [32_000, 3 * 10**15 - 5])
def test_a_pilot_on_other_seeds_fixes_the_size(first, searched, capsys):
    seeds = seeds_for(first, 5, 0.95, Work(Rules()), workers=1)
    assert seeds.start == first
    assert sample_size(0.976, 0, 0.05, 0.95) <= len(seeds) < 200
    assert len(searched) > 100
    assert not set(searched) & set(seeds)
    assert f"{len(seeds)} deals, seeds {first}..{seeds[-1]}. Expected" in capsys.readouterr().err
    assert seeds_for(first, 5, 0.95, Work(Rules()), workers=2) == seeds


def test_a_budget_that_cannot_give_the_precision_is_refused():
    with pytest.raises(InputError, match="larger --max-nodes"):
        seeds_for(32_000, 5, 0.95, Work(Rules(), SearchFlags(max_nodes=5)))


def test_a_missed_precision_is_said(tmp_path):
    stats = forge(tmp_path / "a", "WL" * 50).stats()
    assert not shortfall(stats, 10)
    assert "9.62 points, not 9" in shortfall(stats, 9)[0]
