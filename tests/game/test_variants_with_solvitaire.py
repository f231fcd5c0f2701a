"""Canfield with other reserves, columns, builds and passes, against a solver that is not ours."""

import pytest

from lafayette import Rules, deal, solve
from reference_cases import read_cases


@pytest.mark.parametrize("row", read_cases("canfield_variants"), ids=lambda row: str(row["rules"]))
def test_verdicts_are_solvitaires(row):
    rules = Rules(game="canfield-solvitaire", **row["rules"])
    for verdict in ("winnable", "unwinnable"):
        ours = {seed: solve(deal(seed, rules), brief=True).verdict for seed in row[verdict]}
        assert ours == dict.fromkeys(row[verdict], verdict)
