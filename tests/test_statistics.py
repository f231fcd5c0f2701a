import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import lafayette
from lafayette._present.figures import from_to, observed
from lafayette._statistics import PairedEffort, tango_low

counts = st.integers(0, 10**7) | st.integers(0, 3)


def assert_agrees_with_scipy(won, lost, unknown):
    def wilson(hits):
        return stats.binomtest(hits, won + lost + unknown).proportion_ci(method="wilson")

    expected = wilson(won).low, wilson(won + unknown).high
    assert lafayette.interval(won, lost, unknown) == pytest.approx(expected, abs=1e-14)


@given(counts, counts, counts.filter(bool) | st.just(1))
def test_interval_is_scipys_wilson_interval(won, lost, more):
    assert_agrees_with_scipy(won, lost, more)
    assert_agrees_with_scipy(won + more, lost, 0)


@pytest.mark.parametrize("tally", [(0, 9, 0), (9, 0, 0), (0, 0, 9), (0, 5, 4), (5, 0, 4)])
def test_interval_at_the_extremes(tally):
    assert_agrees_with_scipy(*tally)
    low, high = lafayette.interval(*tally)
    assert (low == 0, high == 1) == (tally[0] == 0, tally[1] == 0)


def test_no_deals_say_nothing():
    assert lafayette.interval(0, 0, 0) == (0, 1)


@pytest.mark.parametrize("count", [-1, 1.5, "3", None])
def test_a_bad_count_is_refused(count):
    with pytest.raises(lafayette.InputError, match="whole number"):
        lafayette.interval(5, count, 0)


def test_the_published_canfield_counts():
    ends = lafayette.interval(7_124_239, 2_875_241, 520)
    assert observed(0.7124239, *ends) == "71.242 %"
    assert from_to(*ends) == "71.214 to 71.276 %"


def test_printing_rounds_outward():
    assert from_to(-0.000011, 0.123451) == "-1 to 13 %"
    assert from_to(0.5000099, 0.5000201, "points", "+") == "+50.0009 to +50.0021 points"


@pytest.mark.parametrize(
    ("won", "lost", "share", "ends"),
    [
        (3, 0, "100 %", "43 to 100 %"),
        (19, 1, "95 %", "76 to 100 %"),
        (0, 10, "0 %", "0 to 28 %"),
        (976, 24, "97.6 %", "96.4 to 98.4 %"),
        (9_999, 1, "99.990 %", "99.943 to 99.999 %"),
        (9_761_577, 238_423, "97.616 %", "97.606 to 97.626 %"),
    ],
)
def test_the_observed_share_has_the_digits_that_its_interval_supports(won, lost, share, ends):
    low, high = lafayette.interval(won, lost)
    assert (observed(won / (won + lost), low, high), from_to(low, high)) == (share, ends)


@pytest.mark.parametrize("confidence", [1e-9, 0.5, 0.99, 0.999999])
def test_any_confidence_gives_scipys_interval(confidence):
    expected = stats.binomtest(19, 20).proportion_ci(confidence, method="wilson")
    assert lafayette.interval(19, 1, confidence=confidence) == pytest.approx(tuple(expected))
    square = stats.norm.ppf((1 + confidence) / 2) ** 2
    end = square / (100 + square)
    assert tango_low(0, 0, 100, confidence) == pytest.approx(-end)


@pytest.mark.parametrize("confidence", [0, 1, 95, -0.5, math.nan, "0.9", None, True])
def test_a_bad_confidence_is_refused(confidence):
    with pytest.raises(lafayette.InputError, match="between 0 and 1"):
        lafayette.interval(0, 0, confidence=confidence)


@pytest.mark.parametrize(
    ("ahead", "behind", "pairs"), [(5, 1, 40), (0, 7, 50), (30, 0, 1000), (86, 150, 1600)]
)
def test_tango_inverts_the_score_test(ahead, behind, pairs):
    difference = tango_low(ahead, behind, pairs)

    def misfit(share):
        cells = (share + difference, share, 1 - 2 * share - difference)
        seen = (ahead, behind, pairs - ahead - behind)
        return -sum(count * math.log(cell) for count, cell in zip(seen, cells, strict=True))

    bounds = max(0, -difference), (1 - difference) / 2
    share = optimize.minimize_scalar(misfit, bounds=bounds, options={"xatol": 1e-12}).x
    variance = pairs * (2 * share + difference * (1 - difference))
    score = (ahead - behind - pairs * difference) / math.sqrt(variance)
    assert score == pytest.approx(stats.norm.ppf(0.975), abs=1e-5)


def test_tango_when_no_pair_or_every_pair_differs():
    square = stats.norm.ppf(0.975) ** 2
    assert tango_low(0, 0, 100) == pytest.approx(-square / (100 + square))
    assert tango_low(100, 0, 100) == pytest.approx((100 - square) / (100 + square))
    assert tango_low(0, 100, 100) == -1


def test_effort_has_the_normal_intervals_of_the_paired_figures():
    random = np.random.default_rng(1)
    a = random.integers(1, 10**10, 500)  # Their squares overflow 64 bits.
    b = a // 2 + random.integers(1, 10**9, 500)
    effort = PairedEffort()
    for block in (slice(100), slice(100, None)):
        effort.add(a[block], b[block])
    found, logs = effort.fields(0.9), np.log(a / b)
    assert (found["a"], found["b"]) == pytest.approx((a.mean(), b.mean()))
    expected = stats.norm.interval(0.9, (a - b).mean(), stats.sem(a - b))
    assert (found["low"], found["high"]) == pytest.approx(expected)
    expected = np.exp(stats.norm.interval(0.9, logs.mean(), stats.sem(logs)))
    assert (found["ratio_low"], found["ratio_high"]) == pytest.approx(expected)
    assert found["ratio"] == pytest.approx(stats.gmean(a / b))


def test_one_pair_gives_effort_no_interval():
    effort = PairedEffort()
    effort.add(np.array([6]), np.array([3]))
    found = effort.fields()
    assert (found["difference"], found["ratio"], found["low"]) == (3, 2, None)


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (-0.03, -0.000005, "-3.0 to -0.0005"),
        (0.0002, 0.03, "+0.02 to +3.0"),
        (0, 0.03, "+0.0 to +3.0"),
    ],
)
def test_an_end_near_zero_keeps_its_sign(low, high, text):
    assert from_to(low, high, "", "+") == text
