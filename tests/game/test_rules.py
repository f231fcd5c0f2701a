import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings

from lafayette import InputError, Position, Rules, deal
from lafayette._cli.main import cli
from lafayette._formats.typed import typed_rules
from lafayette._game.rules import as_flags, rules_from
from lafayette.testing import rules


def run(command):
    return CliRunner().invoke(cli, command, catch_exceptions=False)


@settings(max_examples=50)
@given(rules())
def test_rules_come_back_from_their_words_and_their_flags(variant):
    assert rules_from(typed_rules(str(variant))) == variant
    assert rules_from(typed_rules(" ".join(as_flags(variant)))) == variant
    printed = run(["deal", "1", "--json", *as_flags(variant)]).stdout
    assert Position.from_dict(json.loads(printed)) == deal(1, variant)


@pytest.mark.parametrize(
    "bad",
    [
        *({"draw": 0}, {"draw": True}, {"game": "x"}, {"transfer": 1}, {"space_runs": None}),
        *({"passes": 0}, {"passes": 2.0}, {"reserve": 21}, {"reserve": None}, {"columns": 8}),
        *({"build": "any"}, {"build": ["any-suit"]}),
    ],
    ids=str,
)
def test_bad_rules_are_refused(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be"):
        Rules(**bad)


def test_numpys_values_become_plain_ones():
    given = Rules(game=np.str_("canfield"), draw=np.int64(1))
    assert repr(given) == repr(Rules(game="canfield-solvitaire", draw=1))


def test_unlimited_passes_are_a_setting_like_any_other(tmp_path):
    assert Rules(passes="unlimited") == Rules(passes=None) == Rules()
    assert run("deal 1 --passes unlimited").stdout == run("deal 1").stdout
    (path := tmp_path / "two.txt").write_text(str(deal(1, Rules(passes=2))))
    with pytest.raises(InputError, match="passes 2, which clashes"):
        run(["deal", "--position", str(path), "--passes", "unlimited"])


@pytest.mark.parametrize(
    "rule", [{"worry_back": True}, {"any_space": False}, {"up_only": False}, {"meet": 13}]
)
def test_a_setting_that_canfield_overrules_is_refused(rule):
    with pytest.raises(InputError, match=f"Canfield cannot be played with {next(iter(rule))}"):
        Rules(game="canfield-solvitaire", **rule)


def test_canfields_own_settings_are_accepted():
    assert Rules(**Rules(game="canfield-solvitaire").to_dict()).up_only
